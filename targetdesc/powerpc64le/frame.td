// The steps that build and take down a stack frame. The word at the stack pointer always holds the caller's stack
// pointer, so the two change in one instruction.

def FarAddress : Mode<(ins Base:$base, simm32:$disp), "$disp($base)">;
def ADD_CONSTANT : Macro<(outs GPR64:$d), (ins Base:$a, imm64:$k),
  (when simm16:$k, (ADDI $d, $a, $k), (seq (CONSTANT R0, $k), (ADD $d, $a, R0)))>;
def ADD_OFFSET : Macro<(outs GPR64:$d), (ins FarAddress:$address),
                       (ADD_CONSTANT $d, (inside $address, "base"), (inside $address, "disp"))>;

def GROW : Macro<(outs), (ins imm64:$bytes),
  (when multiple_of_4:$bytes, (STDU_near (Based4 R1, (negated $bytes)), R1),
    (seq (CONSTANT R0, (negated $bytes)), (STDUX (Indexed R1, R0), R1)))>;
def SHRINK : Macro<(outs), (ins imm64:$bytes), (ADD_CONSTANT R1, R1, $bytes)>;

def READ_SP : Macro<(outs GPR64:$d), (ins), (MR $d, R1), (stack_pointer)>;
def WRITE_SP : Macro<(outs), (ins GPR64:$a),
  (seq (SUBF R12, R1, $a), (LD_near R0, (Based4 R1, 0)), (STDUX (Indexed R1, R12), R0)), (set_stack_pointer $a)>;
def REALIGN : Macro<(outs), (ins single_bit:$alignment),
  (seq (RLDICR R12, R1, 0, (difference 63, (lowest_one $alignment))), (WRITE_SP R12))>;

def SAVE_LR : Macro<(outs), (ins), (seq (MFLR R0), (STD_near (Based4 R1, 16), R0))>;
def RESTORE_LR : Macro<(outs), (ins), (seq (LD_near R0, (Based4 R1, 16)), (MTLR R0))>;

// The global entry point, where R12 holds the function's address.
def FIND_TOC : Macro<(outs), (ins rel24:$function),
  (seq (ADDIS R2, R12, (relative_high Sym<".TOC.">)), (ADDI R2, R2, (relative_low Sym<".TOC.", 4>)))>;

def StackFrame : Frame<R1, R31, R30, LR> {
  let Scratch = R12;
  let RedZone = 288;
  let Linkage = 32;
  let ReturnAddressAt = 16;
  let SavedFramePointerAt = -8;
  let FramePointerAt = 0;

  let AddOffset = ADD_OFFSET;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Realign = REALIGN;
  let Hardened = Protections;
  let Return = BLR;
  let SaveReturnAddress = SAVE_LR;
  let RestoreReturnAddress = RESTORE_LR;

  let EntryStub = FIND_TOC;
  let GlobalPointer = R2;
  let EntryStubSymbolBits = 0x60;
  let EntryStubDirective = ".localentry $sym, 8";
}
