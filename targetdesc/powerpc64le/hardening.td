// Stack probes and the stack protector's secret.

// Each step touches the stack by storing the back chain there. R12 holds the distance that is left.
let WritesFlags = true in
def DESCEND : Macro<(outs), (ins GPR64:$limit),
  (seq (SUBF R12, R1, $limit), (LD_near R0, (Based4 R1, 0)),
       (label $next), (CMPDI R12, -4096), (BC_near sge, $there),
       (STDU_near (Based4 R1, -4096), R0), (ADDI R12, R12, 4096), (B $next),
       (label $there), (STDUX (Indexed R1, R12), R0)),
  (probe_stack $limit)>;

def STACK_GUARD : Macro<(outs GPR64:$d), (ins), (LD_near $d, (Based4 R13, (negated 0x7010))), (stack_guard)>;

def Protections : Hardening<Probing<DESCEND, R12>>;
