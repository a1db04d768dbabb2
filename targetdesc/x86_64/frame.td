// The steps of prologues and epilogues.

def PUSH : Inst<(outs), (ins GR64:$r), "pushq $r", PlusR<0, 0, 0x50>.Body>;
def POP : Inst<(outs GR64:$r), (ins), "popq $r", PlusR<0, 0, 0x58>.Body>;

def one_word : Between<8, 8>;
class MoveStackPointer<string family> {
  dag Body = (when simm32:$bytes, (Of<family, S64, "ri">.I RSP, RSP, $bytes),
                                  (seq (MOVABS R11, $bytes), (Of<family, S64, "rr">.I RSP, RSP, R11)));
}
let WritesFlags = true in {
  def GROW : Macro<(outs), (ins imm64:$bytes), (when one_word:$bytes, (PUSH RAX), MoveStackPointer<"SUB">.Body)>;
  def SHRINK : Macro<(outs), (ins imm64:$bytes), MoveStackPointer<"ADD">.Body>;
  def REALIGN : Macro<(outs), (ins imm64:$alignment), (AND64ri RSP, RSP, (low_long (negated $alignment)))>;
}

def READ_STACK_POINTER : Macro<(outs GR64:$d), (ins), (MOV64rr $d, RSP), (stack_pointer)>;
def WRITE_STACK_POINTER : Macro<(outs), (ins GR64:$a), (MOV64rr RSP, $a), (set_stack_pointer $a)>;

def StackFrame : Frame<RSP, RBP, RBX, RIP> {
  let RedZone = 128;
  let PushedByCall = 8;
  let AddOffset = LEA64;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Realign = REALIGN;
  let Hardened = Protections;
  let Return = RET;
  let Push = PUSH;
  let Pop = POP;
}
