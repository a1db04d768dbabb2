// LLVM's x86 intrinsics, and the instructions that nothing else asks for. An AVX2 one is listed if it treats the two
// halves of its operands alike, so that it can be done as two SSE instructions.

def PMADDWD : Packed<"pmaddwd", VR, 0x0FF5>;
def PSADBW : Packed<"psadbw", VR, 0x0FF6>;
def PAVGB : Packed<"pavgb", VR, 0x0FE0>;
def PAVGW : Packed<"pavgw", VR, 0x0FE3>;
def PHADDW : Packed<"phaddw", VR, 0x0F3801, needs = [SSSE3]>;
def PHADDD : Packed<"phaddd", VR, 0x0F3802, needs = [SSSE3]>;
def PMADDUBSW : Packed<"pmaddubsw", VR, 0x0F3804, needs = [SSSE3]>;
def PSIGNB : Packed<"psignb", VR, 0x0F3808, needs = [SSSE3]>;
def PSIGNW : Packed<"psignw", VR, 0x0F3809, needs = [SSSE3]>;
def PSIGND : Packed<"psignd", VR, 0x0F380A, needs = [SSSE3]>;
def PMULHRSW : Packed<"pmulhrsw", VR, 0x0F380B, needs = [SSSE3]>;
def AESENC : Packed<"aesenc", VR, 0x0F38DC, needs = [AES]>;
def AESENCLAST : Packed<"aesenclast", VR, 0x0F38DD, needs = [AES]>;
def AESDEC : Packed<"aesdec", VR, 0x0F38DE, needs = [AES]>;
def AESDECLAST : Packed<"aesdeclast", VR, 0x0F38DF, needs = [AES]>;
let Needs = [PCLMUL] in def PCLMULQDQ : UpdatingWithImmediate<"pclmulqdq", VR, VR, Sse<0x66, 0x0F3A44>.Body>;
def RSQRTPS : Producing<"rsqrtps", VR, VR, Sse<0, 0x0F52>.Body>;
def RCPPS : Producing<"rcpps", VR, VR, Sse<0, 0x0F53>.Body>;
def CVTPS2DQ : Producing<"cvtps2dq", VR, VR, Sse<0x66, 0x0F5B>.Body>;

def BlendMask : Only<VR, XMM0>;
class Blend<string name, int opcode> : Inst<(outs VR:$r), (ins (tied $a, $r), VR:$rm, BlendMask:$mask),
                                            name#" $mask, $rm, $r", Sse<0x66, opcode>.Body>;
let Needs = [SSE41] in {
  def PBLENDVB : Blend<"pblendvb", 0x0F3810>;
  def BLENDVPS : Blend<"blendvps", 0x0F3814>;
  def BLENDVPD : Blend<"blendvpd", 0x0F3815>;
  let WritesFlags = true in {
    def PTEST : Inst<(outs), (ins VR:$r, VR:$rm), "ptest $rm, $r", Sse<0x66, 0x0F3817>.Body>;
    def TEST_ALL_ZERO : Macro<(outs GR32:$d), (ins VR:$a, VR:$b), (seq (PTEST $a, $b), (SET $d, eq))>;
  }
}

let Needs = [CRC32] in foreach s = [S8, S32, S64] in {
  defvar sum = !if(s.RexW, GR64, GR32);
  def CRC32_#s.Width : Updating<"crc32"#s.Suffix, sum, s.Regs, SlashR<0xF2, s.RexW, !add(0x0F38F0, s.OpcodeBit)>.Body>;
}
let Needs = [BMI2] in foreach s = ValueSizes in {
  defvar inputs = (ins s.Regs:$v, s.Regs:$rm);
  def PDEP#s.Width : Inst<(outs s.Regs:$r), inputs, "pdep"#s.Suffix#" $rm, $v, $r", Vex<0xF2, s.RexW, 0x0F38F5>.Body>;
  def PEXT#s.Width : Inst<(outs s.Regs:$r), inputs, "pext"#s.Suffix#" $rm, $v, $r", Vex<0xF3, s.RexW, 0x0F38F5>.Body>;
}

def ECX : Only<GR32, RCX>;
defvar JoinHalves = (seq (SHL64ri RDX, RDX, 32), (OR64rr RAX, RAX, RDX));
let WritesFlags = true, Clobbers = [RDX] in {
  def READ_CONTROL_REGISTER : Macro<(outs RAX64:$d), (ins ECX:$number), (seq (XGETBV), JoinHalves)>;
  def READ_TIME_STAMP : Macro<(outs RAX64:$d), (ins), (seq (RDTSC), JoinHalves)>;
}

// These take their amount as an i32, which may exceed a lane's width.
defvar LaneShifts = ["psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad"];
foreach name = LaneShifts in
  def !toupper(name)#"_BY_INTEGER" : Macro<(outs VR:$d, (early VR:$amount)), (ins (tied $a, $d), GR32:$n),
    (seq (MOVD_TO_VECTOR $amount, $n), (!cast<Inst>(!toupper(name)#"rr") $d, $d, $amount))>;

class X86<string name, Inst inst> : Intrinsic<"x86."#name, inst>;
// For 128 bits under the name of the extension that brought it, and for 256 under that of AVX2.
class Both<string extension, string name, Inst inst, string suffix = ""> {
  list<Intrinsic> Widths = [X86<extension#"."#name#suffix, inst>, X86<"avx2."#name, inst>];
}

defvar IntegerIntrinsics = [
  Both<"sse2", "packsswb", PACKSSWB, ".128">,
  Both<"sse2", "packssdw", PACKSSDW, ".128">,
  Both<"sse2", "packuswb", PACKUSWB, ".128">,
  Both<"sse2", "pavg.b", PAVGB>,
  Both<"sse2", "pavg.w", PAVGW>,
  Both<"sse2", "pmadd.wd", PMADDWD>,
  Both<"sse2", "pmulh.w", PMULHW>,
  Both<"sse2", "pmulhu.w", PMULHUW>,
  Both<"sse2", "psad.bw", PSADBW>,
  Both<"ssse3", "pshuf.b", PSHUFB, ".128">,
  Both<"ssse3", "phadd.w", PHADDW, ".128">,
  Both<"ssse3", "phadd.d", PHADDD, ".128">,
  Both<"ssse3", "pmadd.ub.sw", PMADDUBSW, ".128">,
  Both<"ssse3", "pmul.hr.sw", PMULHRSW, ".128">,
  Both<"ssse3", "psign.b", PSIGNB, ".128">,
  Both<"ssse3", "psign.w", PSIGNW, ".128">,
  Both<"ssse3", "psign.d", PSIGND, ".128">,
  Both<"sse41", "packusdw", PACKUSDW>,
  Both<"sse41", "pblendvb", PBLENDVB>,
];

class ShiftIntrinsic<string name, string infix, string form>
    : Both<"sse2", !substr(name, 0, 4) # infix # !substr(name, 4), !cast<Inst>(!toupper(name) # form)>;
defvar ShiftIntrinsics = !listconcat(!foreach(name, LaneShifts, ShiftIntrinsic<name, ".", "rr">.Widths),
                                     !foreach(name, LaneShifts, ShiftIntrinsic<name, "i.", "_BY_INTEGER">.Widths));

defvar OtherIntrinsics = [
  X86<"sse.min.ps", MINPS>,
  X86<"sse.max.ps", MAXPS>,
  X86<"sse.movmsk.ps", MOVMSKPS>,
  X86<"sse.rcp.ps", RCPPS>,
  X86<"sse.rsqrt.ps", RSQRTPS>,
  X86<"sse.cvtss2si", CVTSS32>,
  X86<"sse.cvtss2si64", CVTSS64>,
  X86<"sse.cvttss2si", CVTTSS32>,
  X86<"sse.cvttss2si64", CVTTSS64>,
  X86<"sse.sfence", SFENCE>,
  X86<"sse2.movmsk.pd", MOVMSKPD>,
  X86<"sse2.pmovmskb.128", PMOVMSKB>,
  X86<"sse2.min.pd", MINPD>,
  X86<"sse2.max.pd", MAXPD>,
  X86<"sse2.cvtps2dq", CVTPS2DQ>,
  X86<"sse2.cvttps2dq", CVTTPS2DQ>,
  X86<"sse2.cvtsd2si", CVTSD32>,
  X86<"sse2.cvtsd2si64", CVTSD64>,
  X86<"sse2.cvttsd2si", CVTTSD32>,
  X86<"sse2.cvttsd2si64", CVTTSD64>,
  X86<"sse2.lfence", LFENCE>,
  X86<"sse2.mfence", MFENCE>,
  X86<"sse2.pause", PAUSE>,
  X86<"sse41.blendvps", BLENDVPS>,
  X86<"sse41.blendvpd", BLENDVPD>,
  X86<"sse41.round.ps", ROUNDPS>,
  X86<"sse41.round.pd", ROUNDPD>,
  X86<"sse41.ptestz", TEST_ALL_ZERO>,
  X86<"sse42.crc32.32.8", CRC32_8>,
  X86<"sse42.crc32.32.32", CRC32_32>,
  X86<"sse42.crc32.64.64", CRC32_64>,
  X86<"avx.min.ps.256", MINPS>,
  X86<"avx.max.ps.256", MAXPS>,
  X86<"avx.min.pd.256", MINPD>,
  X86<"avx.max.pd.256", MAXPD>,
  X86<"aesni.aesenc", AESENC>,
  X86<"aesni.aesenclast", AESENCLAST>,
  X86<"aesni.aesdec", AESDEC>,
  X86<"aesni.aesdeclast", AESDECLAST>,
  X86<"pclmulqdq", PCLMULQDQ>,
  X86<"bmi.bzhi.32", BZHI32>,
  X86<"bmi.bzhi.64", BZHI64>,
  X86<"bmi.pdep.32", PDEP32>,
  X86<"bmi.pdep.64", PDEP64>,
  X86<"bmi.pext.32", PEXT32>,
  X86<"bmi.pext.64", PEXT64>,
  X86<"rdtsc", READ_TIME_STAMP>,
  X86<"xgetbv", READ_CONTROL_REGISTER>,
];

defvar AllIntrinsics = !listconcat(!listflatten(!foreach(both, IntegerIntrinsics, both.Widths)),
                                   !listflatten(ShiftIntrinsics), OtherIntrinsics);
