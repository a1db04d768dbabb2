// The steps that build and take down a stack frame. X29 points at the saved X29 and X30.

def FarAddress : Mode<(ins GPR64sp:$base, simm32:$disp), "[$base, #$disp]">;
def ADD_OFFSET : Macro<(outs GPR64sp:$d), (ins FarAddress:$address),
                       (ADD_CONSTANT $d, (inside $address, "base"), (inside $address, "disp"))>;
def GROW : Macro<(outs), (ins imm64:$bytes), (ADD_CONSTANT SP, SP, (negated $bytes))>;
def SHRINK : Macro<(outs), (ins imm64:$bytes), (ADD_CONSTANT SP, SP, $bytes)>;
def alignment : Imm<[{ v > 1 && v.count_ones() == 1 }]>;
def REALIGN : Macro<(outs), (ins alignment:$alignment),
                    (seq (ADDXi X16, SP, 0), (ANDXi SP, X16, (negated $alignment)))>;

def pair_distance : Imm<[{ (16..512).contains(&v) && v % 16 == 0 }]>;
def PUSH_PAIR : Inst<(outs), (ins GPR64:$t, GPR64:$u, pair_distance:$bytes), "stp $t, $u, [sp, #-$bytes]!",
                     (cat 0b1010100110, (cut (negated $bytes), 9, 3), (u5 $u), 0b11111, (u5 $t))>;
def POP_PAIR : Inst<(outs GPR64:$t, GPR64:$u), (ins pair_distance:$bytes), "ldp $t, $u, [sp], #$bytes",
                    (cat 0b1010100011, (cut $bytes, 9, 3), (u5 $u), 0b11111, (u5 $t))>;

def READ_SP : Macro<(outs GPR64sp:$d), (ins), (ADDXi $d, SP, 0), (stack_pointer)>;
def WRITE_SP : Macro<(outs), (ins GPR64sp:$n), (ADDXi SP, $n, 0), (set_stack_pointer $n)>;

def StackFrame : Frame<SP, X29, X19, X30> {
  let Scratch = X16;
  let AddOffset = ADD_OFFSET;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Realign = REALIGN;
  let Hardened = Protections;
  let Return = RET;
  let PushPair = PUSH_PAIR;
  let PopPair = POP_PAIR;
}
