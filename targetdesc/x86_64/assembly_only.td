// Instructions that only assembly asks for.

class Plain<string name, int opcode> : Bare<name, Bytes<opcode>.Body>;
def CLC : Plain<"clc", 0xF8>;
def STC : Plain<"stc", 0xF9>;
def CLI : Plain<"cli", 0xFA>;
def STI : Plain<"sti", 0xFB>;
def CLD : Plain<"cld", 0xFC>;
def STD : Plain<"std", 0xFD>;
def HLT : Plain<"hlt", 0xF4>;
def CLTQ : Plain<"cltq", 0x4898>;
def LEAVE : Plain<"leave", 0xC9>;
def PUSHF : Plain<"pushfq", 0x9C>;
def POPF : Plain<"popfq", 0x9D>;
def EMMS : Plain<"emms", 0x0F77>;
def VZEROUPPER : Plain<"vzeroupper", 0xC5F877> { let Needs = [AVX]; }
def REPEAT : Plain<"rep", 0xF3>;
def REPEAT_WHILE_UNEQUAL : Plain<"repne", 0xF2>;
def INTERRUPT : Inst<(outs), (ins Between<4, 255>:$i), "int $$$i", (seq 0xCD, (u8 $i))>;
def PUSH_NUMBER : Inst<(outs), (ins simm32:$i), "pushq $$$i",
                       (when simm8:$i, (seq 0x6A, (u8 $i)), (seq 0x68, (u32 $i)))>;
def PUSH_MEMORY : OnMemory<"pushq", 0, 0xFF, 6>;
def POP_MEMORY : OnMemory<"popq", 0, 0x8F, 0>;
def FXSAVE : OnMemory<"fxsave", 0, 0x0FAE, 0>;
def FXRSTOR : OnMemory<"fxrstor", 0, 0x0FAE, 1>;
def PREFETCH_NTA : OnMemory<"prefetchnta", 0, 0x0F18, 0>;
def PREFETCH_W : OnMemory<"prefetchw", 0, 0x0F0D, 1>;

class OnString<string name, Size s, int opcode>
    : Bare<name#s.Suffix, (seq Bytes<!if(s.RexW, 0x48, s.Prefix)>.Unless0, !add(opcode, s.OpcodeBit))>;
foreach s = AllSizes in {
  def MOVE_STRING#s.Width : OnString<"movs", s, 0xA4>;
  def COMPARE_STRING#s.Width : OnString<"cmps", s, 0xA6>;
  def STORE_STRING#s.Width : OnString<"stos", s, 0xAA>;
  def LOAD_STRING#s.Width : OnString<"lods", s, 0xAC>;
  def SCAN_STRING#s.Width : OnString<"scas", s, 0xAE>;
}

class Rotating<string name, Size s, int digit>
    : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), shift_amount:$i), name#s.Suffix#" $$$i, $rm",
           (when one:$i, M<s, 0xD1, digit>.Body, (seq M<s, 0xC1, digit>.Body, (u8 $i)))>;
def ROTATE_WORD_LEFT : Rotating<"rol", S16, 0>;
def ROTATE_WORD_RIGHT : Rotating<"ror", S16, 1>;
multiclass DoubleShift<string name, Size s, int opcode> {
  def _BY_NUMBER : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r, uimm8:$i), name#s.Suffix#" $$$i, $r, $rm",
                        (seq RM<s, opcode>.Body, (u8 $i))>;
  def _BY_REGISTER : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r, CL:$n), name#s.Suffix#" $n, $r, $rm",
                          RM<s, !add(opcode, 1)>.Body>;
}
multiclass OnBitInMemory<string name, Size s, int digit> {
  def _IN_MEMORY : Storing<name#s.Suffix, s.Regs, RM<s, !add(0x0F83, !shl(digit, 3))>.Body>;
  def _NUMBERED : Inst<(outs), (ins Mem:$rm, uimm8:$i), name#s.Suffix#" $$$i, $rm",
                       (seq M<s, 0x0FBA, digit>.Body, (u8 $i))>;
}
foreach s = ValueSizes in {
  def SCAN_FORWARD#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm), "bsf"#s.Suffix#" $rm, $r", RM<s, 0x0FBC>.Body>;
  def ROTATE_CARRY_LEFT#s.Width : Rotating<"rcl", s, 2>;
  def ROTATE_CARRY_RIGHT#s.Width : Rotating<"rcr", s, 3>;
  defm SHLD#s.Width : DoubleShift<"shld", s, 0x0FA4>;
  defm SHRD#s.Width : DoubleShift<"shrd", s, 0x0FAC>;
  defm BT#s.Width : OnBitInMemory<"bt", s, 4>;
  defm BTS#s.Width : OnBitInMemory<"bts", s, 5>;
  defm BTR#s.Width : OnBitInMemory<"btr", s, 6>;
  defm BTC#s.Width : OnBitInMemory<"btc", s, 7>;
  def MOVNTI#s.Width : Storing<"movnti"#s.Suffix, s.Regs, RM<s, 0x0FC3>.Body>;
  foreach source = [s.Regs, Mem] in {
    defvar form = s.Width # !if(!eq(source, Mem), "rm", "rr");
    let Needs = [BMI2] in def MULX#form : Inst<(outs s.Regs:$r, s.Regs:$v), (ins source:$rm),
                                               "mulx"#s.Suffix#" $rm, $v, $r", Vex<0xF2, s.RexW, 0x0F38F6>.Body>;
    let Needs = [ADX] in {
      def ADCX#form : Updating<"adcx"#s.Suffix, s.Regs, source, SlashR<0x66, s.RexW, 0x0F38F6>.Body>;
      def ADOX#form : Updating<"adox"#s.Suffix, s.Regs, source, SlashR<0xF3, s.RexW, 0x0F38F6>.Body>;
    }
  }
  foreach digit = [2, 3] in {
    defvar name = !if(!eq(digit, 2), "adc", "sbb");
    defvar forms = AluEncodings<s, digit>;
    def !toupper(name)#s.Width#rm : Updating<name#s.Suffix, s.Regs, Mem, forms.FromRM>;
    def !toupper(name)#s.Width#mr : Storing<name#s.Suffix, s.Regs, forms.ToRM>;
    def !toupper(name)#s.Width#mi : Inst<(outs), (ins Mem:$rm, simm32:$i), name#s.Suffix#" $$$i, $rm",
                                         forms.MemoryImmediate>;
  }
}

// The compiler loads such an operand first, since it would have to be aligned.
foreach inst = [PAND, POR, PXOR, PADDB, PADDW, PADDD, PADDQ, PSHUFB, AESENC, AESENCLAST, AESDEC, AESDECLAST, CRC32_8,
                CRC32_32, CRC32_64] in
  def inst#_FROM_MEMORY : Inst<inst.Outs, (ins (tied $a, $r), Mem:$rm), inst.Asm, inst.Body> { let Needs = inst.Needs; }
foreach name = ["BSR32", "BSR64", "SCAN_FORWARD32", "SCAN_FORWARD64"] in {
  defvar inst = !cast<Inst>(name);
  def name#_FROM_MEMORY : Inst<inst.Outs, (ins Mem:$rm), inst.Asm, inst.Body>;
}

def MOVD_load : Producing<"movd", VR, Mem, Sse<0x66, 0x0F6E>.Body>;
def MOVD_store : Storing<"movd", VR, Sse<0x66, 0x0F7E>.Body>;
def MOVQ_load : Producing<"movq", VR, Mem, Sse<0xF3, 0x0F7E>.Body>;
def MOVQ_store : Storing<"movq", VR, Sse<0x66, 0x0FD6>.Body>;
def MOVAPS_load : Producing<"movaps", VR, Mem, Sse<0, 0x0F28>.Body>;
def MOVAPS_store : Storing<"movaps", VR, Sse<0, 0x0F29>.Body>;
def MOVNTDQ : Storing<"movntdq", VR, Sse<0x66, 0x0FE7>.Body>;
foreach name = ["a", "u"] in {
  defvar prefix = !if(!eq(name, "a"), 0x66, 0xF3);
  def MOVDQ#name#_load : Producing<"movdq"#name, VR, Mem, Sse<prefix, 0x0F6F>.Body>;
  def MOVDQ#name#_copy : Producing<"movdq"#name, VR, VR, Sse<prefix, 0x0F6F>.Body>;
  def MOVDQ#name#_store : Storing<"movdq"#name, VR, Sse<prefix, 0x0F7F>.Body>;
  let Needs = [AVX] in {
    def VMOVDQ#name#_load : Producing<"{vex3} vmovdq"#name, VR, Mem, Vex<prefix, 0, 0x0F6F, (u4 15)>.Body>;
    def VMOVDQ#name#_store : Storing<"{vex3} vmovdq"#name, VR, Vex<prefix, 0, 0x0F7F, (u4 15)>.Body>;
  }
}

foreach p = Precisions in {
  let Needs = [FMA] in {
    def VFMADD132#p : Untying<"vfmadd132"#p.Suffix, 0x66, p.Bits.RexW, 0x0F3899>;
    def VFMADD213#p : Untying<"vfmadd213"#p.Suffix, 0x66, p.Bits.RexW, 0x0F38A9>;
  }
  let Needs = [FMA4] in
  def VFMADD4#p : Inst<(outs VR:$r), (ins VR:$v, VR:$b, VR:$rm), "vfmadd"#p.Suffix#" $rm, $b, $v, $r",
                       (seq Vex<0x66, 1, !add(0x0F3A6A, p.Bits.RexW)>.Body, (cat (u4 $b), 0b0000))>;
}

def FLD1 : Plain<"fld1", 0xD9E8>;
def FLDZ : Plain<"fldz", 0xD9EE>;
def FXAM : Plain<"fxam", 0xD9E5>;
def FXCH : Plain<"fxch", 0xD9C9>;
def F2XM1 : Plain<"f2xm1", 0xD9F0>;
def FYL2X : Plain<"fyl2x", 0xD9F1>;
def FPTAN : Plain<"fptan", 0xD9F2>;
def FPATAN : Plain<"fpatan", 0xD9F3>;
def FXTRACT : Plain<"fxtract", 0xD9F4>;
def FPREM1 : Plain<"fprem1", 0xD9F5>;
def FPREM : Plain<"fprem", 0xD9F8>;
def FYL2XP1 : Plain<"fyl2xp1", 0xD9F9>;
def FSINCOS : Plain<"fsincos", 0xD9FB>;
def FRNDINT : Plain<"frndint", 0xD9FC>;
def FSCALE : Plain<"fscale", 0xD9FD>;
def FSIN : Plain<"fsin", 0xD9FE>;
def FCOS : Plain<"fcos", 0xD9FF>;
def FDUP : Plain<"fld %st(0)", 0xD9C0>;
def FSTP_SECOND : Plain<"fstp %st(1)", 0xDDD9>;
def FNCLEX : Plain<"fnclex", 0xDBE2>;
def FNINIT : Plain<"fninit", 0xDBE3>;
def FNSTSW_AX : Plain<"fnstsw %ax", 0xDFE0>;
def FWAIT : Plain<"fwait", 0x9B>;
def FLDENV : X87Memory<"fldenv", 0xD9, 4>;
def FNSTENV : X87Memory<"fnstenv", 0xD9, 6>;
def FNSTSW : X87Memory<"fnstsw", 0xDD, 7>;

// The compiler never asks for the sign flag alone.
def Sign : Choices<[Choice<slt, "s", 8>, Choice<sge, "ns", 9>]>;
def JUMP_ON_SIGN32 : Inst<(outs), (ins Sign:$c, near32:$to), JCC32.Asm, JCC32.Body>;
let Relaxed = JUMP_ON_SIGN32 in def JUMP_ON_SIGN8 : Inst<(outs), (ins Sign:$c, pc8:$to), JCC8.Asm, JCC8.Body>;
def SET_ON_SIGN : Inst<(outs GR8:$rm), (ins Sign:$c), SETCCr.Asm, SetBody>;
foreach s = ValueSizes in
  def MOVE_ON_SIGN#s.Width : Inst<(outs s.Regs:$r), (ins Sign:$c, (tied $a, $r), s.Regs:$rm),
                                  Of<"CMOV", s, "rr">.I.Asm, Of<"CMOV", s, "rr">.I.Body>;
