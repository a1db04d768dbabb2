// LLVM's x86 intrinsics, and the instructions that nothing else asks for. Those here are on vectors of integers. One of
// AVX2 or AVX-512 is listed if it treats every 128 bits of its operands alike, so that an SSE instruction can do it.

class X86<string name, Inst inst> : Intrinsic<"x86."#name, inst>;
class WithXmm0<string name, int prefix, int opcode>
    : Inst<(outs VR:$r), (ins (tied $a, $r), VR:$rm, Only<VR, XMM0>:$implied), name#" $implied, $rm, $r",
           Sse<prefix, opcode>.Body>;
class Untying<string name, int prefix, int w, int opcode>
    : Inst<(outs VR:$r), (ins VR:$v, VR:$rm), name#" $rm, $v, $r", Vex<prefix, w, opcode>.Body>;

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
def PHADDSW : Packed<"phaddsw", VR, 0x0F3803, needs = [SSSE3]>;
def PHSUBW : Packed<"phsubw", VR, 0x0F3805, needs = [SSSE3]>;
def PHSUBD : Packed<"phsubd", VR, 0x0F3806, needs = [SSSE3]>;
def PHSUBSW : Packed<"phsubsw", VR, 0x0F3807, needs = [SSSE3]>;
def LOAD_UNALIGNED : Macro<(outs VR:$d), (ins GR64:$p), (MOVUPSrm $d, (Based $p, 0))>;

let Needs = [SSE41] in {
  def PBLENDVB : WithXmm0<"pblendvb", 0x66, 0x0F3810>;
  def PHMINPOSUW : Producing<"phminposuw", VR, VR, Sse<0x66, 0x0F3841>.Body>;
  def MPSADBW : UpdatingWithImmediate<"mpsadbw", VR, VR, Sse<0x66, 0x0F3A42>.Body>;
  let WritesFlags = true in {
    def PTEST : Inst<(outs), (ins VR:$r, VR:$rm), "ptest $rm, $r", Sse<0x66, 0x0F3817>.Body>;
    def TEST_ALL_ZERO : Macro<(outs GR32:$d), (ins VR:$a, VR:$b), (seq (PTEST $a, $b), (SET $d, eq))>;
    def TEST_ALL_COVERED : Macro<(outs GR32:$d), (ins VR:$a, VR:$b), (seq (PTEST $a, $b), (SET $d, ult))>;
    def TEST_MIXED : Macro<(outs GR32:$d), (ins VR:$a, VR:$b), (seq (PTEST $a, $b), (SET $d, ugt))>;
  }
}

// Searches in strings whose length is given, or that end at a zero. They give a mask or an index.
class Search<string name, dag outputs, dag inputs, int opcode>
    : Inst<outputs, inputs, name#" $$$i, $rm, $r", (seq Sse<0x66, opcode>.Body, (u8 $i))>;
defvar WithLengths = (ins VR:$r, EAX:$length, VR:$rm, EDX:$other_length, uimm8:$i);
let Needs = [SSE42], WritesFlags = true in {
  def PCMPESTRM : Search<"pcmpestrm", (outs Only<VR, XMM0>:$d), WithLengths, 0x0F3A60>;
  def PCMPESTRI : Search<"pcmpestri", (outs Only<GR32, RCX>:$d), WithLengths, 0x0F3A61>;
  def PCMPISTRM : Search<"pcmpistrm", (outs Only<VR, XMM0>:$d), (ins VR:$r, VR:$rm, uimm8:$i), 0x0F3A62>;
  def PCMPISTRI : Search<"pcmpistri", (outs Only<GR32, RCX>:$d), (ins VR:$r, VR:$rm, uimm8:$i), 0x0F3A63>;
}

// These take their amount as an i32, which may exceed a lane's width.
defvar LaneShifts = ["psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad"];
foreach name = LaneShifts in
  def !toupper(name)#"_BY_INTEGER" : Macro<(outs VR:$d, (early VR:$amount)), (ins (tied $a, $d), GR32:$n),
    (seq (MOVD_TO_VECTOR $amount, $n), (!cast<Inst>(!toupper(name)#"rr") $d, $d, $amount))>;

// For 128 bits under the name of the extension that brought it, and for more under those of AVX2 and AVX-512.
class Widened<string extension, string name, Inst inst, string suffix = ""> {
  list<Intrinsic> Widths = [X86<extension#"."#name#suffix, inst>, X86<"avx2."#name, inst>,
                            X86<"avx512."#name#".512", inst>];
}

defvar IntegerIntrinsics = [
  Widened<"sse2", "packsswb", PACKSSWB, ".128">,
  Widened<"sse2", "packssdw", PACKSSDW, ".128">,
  Widened<"sse2", "packuswb", PACKUSWB, ".128">,
  Widened<"sse2", "pavg.b", PAVGB>,
  Widened<"sse2", "pavg.w", PAVGW>,
  Widened<"sse2", "pmadd.wd", PMADDWD>,
  Widened<"sse2", "pmulh.w", PMULHW>,
  Widened<"sse2", "pmulhu.w", PMULHUW>,
  Widened<"sse2", "psad.bw", PSADBW>,
  Widened<"ssse3", "pshuf.b", PSHUFB, ".128">,
  Widened<"ssse3", "phadd.w", PHADDW, ".128">,
  Widened<"ssse3", "phadd.d", PHADDD, ".128">,
  Widened<"ssse3", "phadd.sw", PHADDSW, ".128">,
  Widened<"ssse3", "phsub.w", PHSUBW, ".128">,
  Widened<"ssse3", "phsub.d", PHSUBD, ".128">,
  Widened<"ssse3", "phsub.sw", PHSUBSW, ".128">,
  Widened<"ssse3", "pmadd.ub.sw", PMADDUBSW, ".128">,
  Widened<"ssse3", "pmul.hr.sw", PMULHRSW, ".128">,
  Widened<"ssse3", "psign.b", PSIGNB, ".128">,
  Widened<"ssse3", "psign.w", PSIGNW, ".128">,
  Widened<"ssse3", "psign.d", PSIGND, ".128">,
  Widened<"sse41", "packusdw", PACKUSDW>,
  Widened<"sse41", "pblendvb", PBLENDVB>,
];

class ShiftIntrinsic<string name, string infix, string form>
    : Widened<"sse2", !substr(name, 0, 4) # infix # !substr(name, 4), !cast<Inst>(!toupper(name) # form)>;
defvar ShiftIntrinsics = !listconcat(!foreach(name, LaneShifts, ShiftIntrinsic<name, ".", "rr">.Widths),
                                     !foreach(name, LaneShifts, ShiftIntrinsic<name, "i.", "_BY_INTEGER">.Widths));

defvar OtherIntrinsics = [
  X86<"sse2.pmovmskb.128", PMOVMSKB>,
  X86<"sse3.ldu.dq", LOAD_UNALIGNED>,
  X86<"sse41.mpsadbw", MPSADBW>,
  X86<"sse41.phminposuw", PHMINPOSUW>,
  X86<"sse41.ptestc", TEST_ALL_COVERED>,
  X86<"sse41.ptestnzc", TEST_MIXED>,
  X86<"sse41.ptestz", TEST_ALL_ZERO>,
  X86<"sse42.pcmpestri128", PCMPESTRI>,
  X86<"sse42.pcmpestrm128", PCMPESTRM>,
  X86<"sse42.pcmpistri128", PCMPISTRI>,
  X86<"sse42.pcmpistrm128", PCMPISTRM>,
];

include "x86_64/scalar_intrinsics.td"
include "x86_64/float_intrinsics.td"
include "x86_64/wide_intrinsics.td"
include "x86_64/cryptography.td"

defvar AllIntrinsics = !listconcat(!listflatten(!foreach(each, IntegerIntrinsics, each.Widths)),
                                   !listflatten(ShiftIntrinsics), OtherIntrinsics, ScalarIntrinsics, FloatIntrinsics,
                                   WideIntrinsics, CryptographicIntrinsics);
