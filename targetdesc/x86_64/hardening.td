// Stack probes, the stack protector's secret, and the marks of Intel's control-flow enforcement.

defvar TouchStack = (CMP8mi (Based RSP, 0), 0);
let WritesFlags = true in
def DESCEND : Macro<(outs), (ins GR64:$limit),
  (seq (label $next), (SUB64ri RSP, RSP, 4096), (CMP64rr RSP, $limit), (JCC8 ule, $there), TouchStack, (JMP8 $next),
       (label $there), (MOV64rr RSP, $limit), TouchStack),
  (probe_stack $limit)>;

def STACK_GUARD : Inst<(outs GR64:$r), (ins), "movq %fs:40, $r",
  (seq 0x64, (cat 0b01001, (rex_b $r), 0b00), 0x8B, (cat 0b00, (r_m $r), 0b100), 0x25, (u32 40)), (stack_guard)>;

def ENDBR64 : Bare<"endbr64", (seq 0xF3, 0x0F, 0x1E, 0xFA)>;

def Protections : Hardening<Probing<DESCEND, R11>> {
  let Marks = BranchMarks<"cf-protection-branch", ENDBR64, ENDBR64>;
  let Properties = [Property<"cf-protection-branch", 2, 1>, Property<"cf-protection-return", 2, 2>];
}
