// Branches, calls and traps.

def JMP32 : Inst<(outs), (ins near32:$to), "{disp32} jmp $to", (seq 0xE9, (fixup), (u32 $to))>;
let Relaxed = JMP32 in def JMP8 : Inst<(outs), (ins pc8:$to), "jmp $to", (seq 0xEB, (fixup), (u8 $to))>;

let ReadsFlags = true in {
  def JCC32 : Inst<(outs), (ins Cond:$c, near32:$to), "{disp32} j$c $to",
                   (seq 0x0F, (cat 0b1000, (u4 $c)), (fixup), (u32 $to))>;
  let Relaxed = JCC32 in
  def JCC8 : Inst<(outs), (ins Cond:$c, pc8:$to), "j$c $to", (seq (cat 0b0111, (u4 $c)), (fixup), (u8 $to)),
                  (br_if $c, flags:$f, $to)>;
  def BRANCH_ON_TWO_FLAGS : Macro<(outs), (ins TwoFlagCond:$c, pc8:$to),
    (seq (when OrderedEqual:$c, (seq (JCC8 fone, $skip), (JCC8 ford, $to)), (seq (JCC8 fone, $to), (JCC8 funo, $to))),
         (label $skip)),
    (br_if $c, flags:$f, $to)>;
}

def JMPr : Inst<(outs), (ins GR64:$rm), "jmpq *$rm", M<S32, 0xFF, 4>.Body, (br_indirect $rm)>;
def JMPm : Inst<(outs), (ins Mem:$rm), "jmpq *$rm", M<S32, 0xFF, 4>.Body, (br_indirect S64.Loaded)>;

let IsCall = true in {
  def CALL : Inst<(outs), (ins plt32:$to), "callq $to", (seq 0xE8, (fixup), (u32 $to)), (call $to)>;
  def CALLr : Inst<(outs), (ins GR64:$rm), "callq *$rm", M<S32, 0xFF, 2>.Body, (call $rm)>;
  def CALLm : Inst<(outs), (ins Mem:$rm), "callq *$rm", M<S32, 0xFF, 2>.Body, (call S64.Loaded)>;
  def CALL_ADDRESS : Macro<(outs), (ins imm64:$address), (seq (MOVABS R11, $address), (CALLr R11))>;
}

def TailCallee : Only<GR64, R11>;
def TAIL_JMP : Inst<(outs), (ins plt32:$to), "{disp32} jmp $to", JMP32.Body, (tail_call $to)>;
def TAIL_JMPr : Macro<(outs), (ins TailCallee:$to), (JMPr $to), (tail_call $to)>;

def RET : Bare<"retq", (seq 0xC3)>;
def UD2 : Bare<"ud2", (seq 0x0F, 0x0B), (trap)>;
def INT3 : Bare<"int3", (seq 0xCC), (debug_trap)>;
