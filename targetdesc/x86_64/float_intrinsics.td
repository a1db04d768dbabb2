// The intrinsics on vectors of floats, and the instructions that nothing else asks for.

def RSQRTPS : Producing<"rsqrtps", VR, VR, Sse<0, 0x0F52>.Body>;
def RCPPS : Producing<"rcpps", VR, VR, Sse<0, 0x0F53>.Body>;
def RSQRTSS : Producing<"rsqrtss", VR, VR, Sse<0xF3, 0x0F52>.Body>;
def RCPSS : Producing<"rcpss", VR, VR, Sse<0xF3, 0x0F53>.Body>;
def CVTPS2DQ : Producing<"cvtps2dq", VR, VR, Sse<0x66, 0x0F5B>.Body>;
def CVTPD2DQ : Producing<"cvtpd2dq", VR, VR, Sse<0xF2, 0x0FE6>.Body>;

// These change only the first lane.
foreach name = ["RSQRTSS", "RCPSS"] in
  def name#_IN_PLACE : Macro<(outs VR:$d), (ins (tied $a, $d)), (!cast<Inst>(name) $d, $d)>;
def NARROW_FIRST_LANE : Macro<(outs VR:$d), (ins (tied $a, $d), VR:$b), (CVT_FROMSD $d, $b)>;

foreach v = [PS, PD] in {
  defvar prefix = !if(v.IsDouble, 0x66, 0xF2);
  let Needs = [SSE3] in {
    def HADD#v : Updating<"hadd"#v.Suffix, v, v, Sse<prefix, 0x0F7C>.Body>;
    def HSUB#v : Updating<"hsub"#v.Suffix, v, v, Sse<prefix, 0x0F7D>.Body>;
    def ADDSUB#v : Updating<"addsub"#v.Suffix, v, v, Sse<prefix, 0x0FD0>.Body>;
  }
  let Needs = [SSE41] in {
    def DP#v : UpdatingWithImmediate<"dp"#v.Suffix, v, v, Sse<0x66, !add(0x0F3A40, v.IsDouble)>.Body>;
    def BLENDV#v : WithXmm0<"blendv"#v.Suffix, 0x66, !add(0x0F3814, v.IsDouble)>;
  }
  let Needs = [AVX] in def VPERMIL#v : Untying<"vpermil"#v.Suffix, 0x66, 0, !add(0x0F380C, v.IsDouble)>;
}

// Comparisons by number. AVX has 32 of them, and SSE the first 8.
multiclass Comparing<string suffix, int prefix> {
  def CMP#NAME#_BY_NUMBER : UpdatingWithImmediate<"cmp"#suffix, VR, VR, Sse<prefix, 0x0FC2>.Body, Unsigned<3>>;
  let Needs = [AVX] in
  def VCMP#NAME : Inst<(outs VR:$r), (ins VR:$v, VR:$rm, uimm5:$i), "{vex3} vcmp"#suffix#" $$$i, $rm, $v, $r",
                       (seq Vex<prefix, 0, 0x0FC2>.Body, (u8 $i))>;
}
defm PS : Comparing<"ps", PS.Prefix>;
defm PD : Comparing<"pd", PD.Prefix>;
defm SS : Comparing<"ss", SS.Prefix>;
defm SD : Comparing<"sd", SD.Prefix>;

class ScalarTest<string name, dag operands, dag reads> {
  string Name = name;
  dag Operands = operands;
  dag Reads = reads;
}
defvar ScalarTests = [
  ScalarTest<"eq", (seq $a, $b), (SET_ON_TWO_FLAGS $d, $spare, foeq)>,
  ScalarTest<"neq", (seq $a, $b), (SET_ON_TWO_FLAGS $d, $spare, fune)>,
  ScalarTest<"gt", (seq $a, $b), (SET $d, fogt)>,
  ScalarTest<"ge", (seq $a, $b), (SET $d, foge)>,
  ScalarTest<"lt", (seq $b, $a), (SET $d, fogt)>,
  ScalarTest<"le", (seq $b, $a), (SET $d, foge)>,
];
foreach p = Precisions in {
  let Needs = [SSE41] in
  def ROUND_FIRST_LANE#p : Macro<(outs VR:$d), (ins (tied $a, $d), VR:$b, rounding:$i), (In<"ROUND", p>.I $d, $b, $i)>;
  let WritesFlags = true in {
    def COMI#p#rr : Inst<(outs), (ins VR:$r, VR:$rm), "comi"#p.Suffix#" $rm, $r",
                         Sse<!if(p.Bits.RexW, 0x66, 0), 0x0F2F>.Body>;
    foreach family = ["COMI", "UCOMI"] in foreach test = ScalarTests in
      def family#p#_#test.Name : Macro<(outs GR32:$d, GR32:$spare), (ins VR:$a, VR:$b),
                                       (seq !setdagop(test.Operands, In<family, p, "rr">.I), test.Reads)>;
  }
}

let Needs = [F16C] in {
  def VCVTPS2PH : Inst<(outs VR:$rm), (ins VR:$r, uimm8:$i), "vcvtps2ph $$$i, $r, $rm",
                       (seq Vex<0x66, 0, 0x0F3A1D, (u4 15)>.Body, (u8 $i))>;
  def TO_HALF_FLOATS : Macro<(outs (early VR:$d), (early VR:$t)), (ins VR:$low, VR:$high, uimm8:$i),
    (seq (VCVTPS2PH $d, $low, $i), (VCVTPS2PH $t, $high, $i), (PUNPCKLQDQ $d, $d, $t))>;
}

defvar PackedFloatIntrinsics = !listflatten(!foreach(v, [PS, PD], !listconcat(
  !listflatten(!foreach(pair, [[!if(v.IsDouble, "sse2", "sse"), "min"], [!if(v.IsDouble, "sse2", "sse"), "max"],
                               ["sse3", "hadd"], ["sse3", "hsub"], ["sse3", "addsub"], ["sse41", "round"]],
    [X86<pair[0] # "." # pair[1] # "." # v.Suffix, !cast<Inst>(!toupper(pair[1]) # v)>,
     X86<"avx." # pair[1] # "." # v.Suffix # ".256", !cast<Inst>(!toupper(pair[1]) # v)>])),
  [X86<"sse41.dp" # v.Suffix, !cast<Inst>("DP" # v)>,
   X86<"sse41.blendv" # v.Suffix, !cast<Inst>("BLENDV" # v)>,
   X86<"avx.blendv." # v.Suffix # ".256", !cast<Inst>("BLENDV" # v)>,
   X86<"avx.vpermilvar." # v.Suffix, !cast<Inst>("VPERMIL" # v)>,
   X86<"avx.vpermilvar." # v.Suffix # ".256", !cast<Inst>("VPERMIL" # v)>,
   X86<"avx.cmp." # v.Suffix # ".256", !cast<Inst>("VCMP" # v)>])));

class OnFirstLanes<string extension, Precision p> {
  list<Intrinsic> All = !listconcat(
    !listflatten(!foreach(family, ["comi", "ucomi"], !foreach(test, ScalarTests,
      X86<extension # family # test.Name # "." # p.Suffix, In<!toupper(family), p, "_" # test.Name>.I>))),
    [X86<extension # "min." # p.Suffix, In<"MIN", p>.I>,
     X86<extension # "max." # p.Suffix, In<"MAX", p>.I>,
     X86<extension # "cvt" # p.Suffix # "2si", In<"CVT", p, "32">.I>,
     X86<extension # "cvt" # p.Suffix # "2si64", In<"CVT", p, "64">.I>,
     X86<extension # "cvtt" # p.Suffix # "2si", In<"CVTT", p, "32">.I>,
     X86<extension # "cvtt" # p.Suffix # "2si64", In<"CVTT", p, "64">.I>,
     X86<"sse41.round." # p.Suffix, In<"ROUND_FIRST_LANE", p>.I>]);
}

defvar FloatIntrinsics = !listconcat(PackedFloatIntrinsics, OnFirstLanes<"sse.", SS>.All, OnFirstLanes<"sse2.", SD>.All,
  !listflatten(!foreach(pair, [["sse", "ps"], ["sse", "ss"], ["sse2", "pd"], ["sse2", "sd"]],
    !foreach(name, ["VCMP" # !toupper(pair[1]), "CMP" # !toupper(pair[1]) # "_BY_NUMBER"],
             X86<pair[0] # ".cmp." # pair[1], !cast<Inst>(name)>))), [
  X86<"sse.movmsk.ps", MOVMSKPS>,
  X86<"sse.rcp.ps", RCPPS>,
  X86<"sse.rcp.ss", RCPSS_IN_PLACE>,
  X86<"sse.rsqrt.ps", RSQRTPS>,
  X86<"sse.rsqrt.ss", RSQRTSS_IN_PLACE>,
  X86<"sse2.movmsk.pd", MOVMSKPD>,
  X86<"sse2.cvtps2dq", CVTPS2DQ>,
  X86<"sse2.cvttps2dq", CVTTPS2DQ>,
  X86<"sse2.cvtpd2dq", CVTPD2DQ>,
  X86<"sse2.cvttpd2dq", CVTTPD2DQ>,
  X86<"sse2.cvtpd2ps", CVTPD2PS>,
  X86<"sse2.cvtsd2ss", NARROW_FIRST_LANE>,
  X86<"sse41.insertps", INSERTPS>,
  X86<"avx.rcp.ps.256", RCPPS>,
  X86<"avx.rsqrt.ps.256", RSQRTPS>,
  X86<"avx.dp.ps.256", DPPS>,
  X86<"avx.cvt.ps2dq.256", CVTPS2DQ>,
  X86<"avx.cvtt.ps2dq.256", CVTTPS2DQ>,
  X86<"vcvtps2ph.128", VCVTPS2PH>,
  X86<"vcvtps2ph.256", TO_HALF_FLOATS>,
]);
