// Stack probes, branch target identification and pointer authentication. Older processors take the hints for nops.

def CMPX_uxtx : Compare<"cmp", 0x6b, X, GPR64sp,
                        Second<"", (ins GPR64:$m), "$m, uxtx", (cat 0b001, (u5 $m), 0b011000), (same $m)>, (none)>;
defvar TouchStack = (LDRX XZR, (Based8 SP, 0));
let WritesFlags = true in
def DESCEND : Macro<(outs), (ins GPR64:$limit),
  (seq (label $next), (SUBXi SP, SP, 4096), (CMPX_uxtx SP, $limit), (BCOND_near ule, $there), TouchStack, (B $next),
       (label $there), (ADDXi SP, $limit, 0), TouchStack),
  (probe_stack $limit)>;

class Hint<int number> : BareWord<"hint #"#number, !or(0xd503201f, !shl(number, 5))>;
def PACIASP : Hint<25>;
def AUTIASP : Hint<29>;
def BTI_C : Hint<34>;
def BTI_J : Hint<36>;

def Protections : Hardening<Probing<DESCEND, X16>> {
  let Marks = BranchMarks<"branch-target-enforcement", BTI_C, BTI_J>;
  let Signing = ReturnSigning<PACIASP, AUTIASP, 0x2d, ".cfi_negate_ra_state">;
  let Properties = [Property<"branch-target-enforcement", 0, 1>, Property<"sign-return-address", 0, 2>,
                    Property<"guarded-control-stack", 0, 4>];
}
