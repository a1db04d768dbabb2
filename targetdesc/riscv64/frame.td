// The steps that build and take down a stack frame. S0 points just above the saved RA and S0.

def FarAddress : Mode<(ins GPR64:$base, simm32:$disp), "$disp($base)">;
def ADD_OFFSET : Macro<(outs GPR64:$d), (ins FarAddress:$m),
                       (ADD_CONSTANT $d, (inside $m, "base"), (inside $m, "disp"))>;

def GROW : Macro<(outs), (ins uimm31:$bytes), (ADD_CONSTANT SP, SP, (negated $bytes))>;
def SHRINK : Macro<(outs), (ins uimm31:$bytes), (ADD_CONSTANT SP, SP, $bytes)>;
def REALIGN : Macro<(outs), (ins single_bit:$alignment), (when Between<1, 2048>:$alignment,
  (ANDI SP, SP, (negated $alignment)), (seq (LI64 T1, (negated $alignment)), (AND SP, SP, T1)))>;

def READ_SP : Macro<(outs GPR64:$d), (ins), (MV $d, SP), (stack_pointer)>;
def WRITE_SP : Macro<(outs), (ins GPR64:$a), (MV SP, $a), (set_stack_pointer $a)>;

def TOUCH_STACK : BareWord<"ld zero, 0(sp)", 0x00013003>;
def DESCEND : Macro<(outs), (ins GPR64:$limit), (seq
    (label $next),
    (ADDI SP, SP, -2048),
    (ADDI SP, SP, -2048),
    (B_near ule, SP, $limit, $there),
    (TOUCH_STACK),
    (J_short $next),
    (label $there),
    (MV SP, $limit),
    (TOUCH_STACK)),
  (probe_stack $limit)>;

def StackFrame : Frame<SP, S0, S1, RA> {
  let Scratch = T1;
  let FramePointerAt = 0;
  let AddOffset = ADD_OFFSET;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Realign = REALIGN;
  let Return = RET;
  let Hardened = Hardening<Probing<DESCEND, T1>>;
}
