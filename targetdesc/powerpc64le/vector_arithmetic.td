// Vector instructions that work on each lane.

def VAND : VmxBinary<"vand", 1028, AnyVector, (and $a, $b)>;
def VANDC : VmxBinary<"vandc", 1092, AnyVector, (and $a, (xor $b, (fconst -1)))>;
def VOR : VmxBinary<"vor", 1156, AnyVector, (or $a, $b)>;
def VXOR : VmxBinary<"vxor", 1220, AnyVector, (xor $a, $b)>;
def : Pat<(xor AnyVector:$a, (fconst -1)), (VNOR $a, $a)>;

// Opcodes go up by 64 from one size of lane to the next, but some for doublewords lie elsewhere.
class EachSize<string stem, string ending, Lanes l, int forBytes, Op op, int forDoublewords = !add(forBytes, 192)>
  : VmxBinary<stem # l.Letter # ending, !if(!eq(l, D2), forDoublewords, !add(forBytes, !mul(l.Size, 64))), l.R,
              (op $a, $b)>;

// Each lane takes its distance from its own low bits, so the same byte everywhere will do.
multiclass VectorShift<string stem, Lanes l, int forBytes, int forDoublewords, Op byLane, Op all> {
  def _#l : EachSize<stem, "", l, forBytes, byLane, forDoublewords>;
  def : Pat<(all l.R:$a, Between<0, !if(!eq(l, D2), 15, 31)>:$k), (On<NAME, l>.I $a, (VSPLTIS_B16 (low_five_bits $k)))>;
  def : Pat<(all l.R:$a, GPR32:$k), (On<NAME, l>.I $a, (VSPLT_B16 (MTVSRD_vector $k), 7))>;
}

foreach l = IntegerLanes in {
  def VADD_#l : EachSize<"vaddu", "m", l, 0, add>;
  def VSUB_#l : EachSize<"vsubu", "m", l, 1024, sub>;
  def VMAXU_#l : EachSize<"vmaxu", "", l, 2, umax>;
  def VMAXS_#l : EachSize<"vmaxs", "", l, 258, smax>;
  def VMINU_#l : EachSize<"vminu", "", l, 514, umin>;
  def VMINS_#l : EachSize<"vmins", "", l, 770, smin>;
  def VCMPEQ_#l : EachSize<"vcmpequ", "", l, 6, lanes_equal, 199>;
  def VCMPGTU_#l : EachSize<"vcmpgtu", "", l, 518, lanes_above, 711>;
  def VCMPGTS_#l : EachSize<"vcmpgts", "", l, 774, lanes_greater, 967>;
  def VRL_#l : EachSize<"vrl", "", l, 4, rotl>;
  defm VSL : VectorShift<"vsl", l, 260, 1476, shl, shl_all>;
  defm VSR : VectorShift<"vsr", l, 516, 1732, lshr, lshr_all>;
  defm VSRA : VectorShift<"vsra", l, 772, 964, ashr, ashr_all>;
  def VCLZ_#l : VmxUnary<"vclz"#l.Letter, !add(1794, !mul(l.Size, 64)), l.R, l.R, clz>;
  def VPOPCNT_#l : VmxUnary<"vpopcnt"#l.Letter, !add(1795, !mul(l.Size, 64)), l.R, l.R, popcount>;
}

foreach l = NarrowLanes in {
  def VADDUS_#l : EachSize<"vaddu", "s", l, 512, uadd_sat>;
  def VADDSS_#l : EachSize<"vadds", "s", l, 768, sadd_sat>;
  def VSUBUS_#l : EachSize<"vsubu", "s", l, 1536, usub_sat>;
  def VSUBSS_#l : EachSize<"vsubs", "s", l, 1792, ssub_sat>;

  defvar Wide = IntegerLanes[!add(l.Size, 1)];
  defvar Unpack = [526, 590, 1614][l.Size];
  def VUPKH_#l : VmxUnary<"vupkhs"#l.Letter, Unpack, Wide.R, l.R, sext_high>;
  def VUPKL_#l : VmxUnary<"vupkls"#l.Letter, !add(Unpack, 128), Wide.R, l.R, sext_low>;
}

def VMULUWM : VmxBinary<"vmuluwm", 137, W4.R, (mul $a, $b)>;
def VMULOSW : VmxBinary<"vmulosw", 392, D2.R, (smul_halves $a, $b)>;
def VMULOUW : VmxBinary<"vmulouw", 136, D2.R, (umul_halves $a, $b)>;
def VMLADDUHM : VmxTernary<"vmladduhm", 34, AnyVector, (v8i16 (add (mul $a, $b), $c))>;
def : Pat<(v8i16 (mul H8.R:$a, H8.R:$b)), (VMLADDUHM $a, $b, (VSPLTIS_B16 0))>;

// The opcodes given are those for single precision.
class FloatsBinary<string stem, Lanes l, int extended, dag pattern>
  : VsxBinary<"xv" # stem # l.Letter, !add(extended, !if(!eq(l, DP2), 32, 0)), l.Vsx, pattern>;
class FloatsUnary<string name, Lanes l, int extended, Op op>
  : VsxUnary<"xv" # name, !add(extended, !if(!eq(l, DP2), 64, 0)), l.Vsx, l.Vsx, (op $b)>;

foreach l = [SP4, DP2] in {
  def XVADD_#l : FloatsBinary<"add", l, 64, (fadd $a, $b)>;
  def XVSUB_#l : FloatsBinary<"sub", l, 72, (fsub $a, $b)>;
  def XVMUL_#l : FloatsBinary<"mul", l, 80, (fmul $a, $b)>;
  def XVDIV_#l : FloatsBinary<"div", l, 88, (fdiv $a, $b)>;
  def XVCMPEQ_#l : FloatsBinary<"cmpeq", l, 67, (lanes_equal $a, $b)>;
  def XVCMPGT_#l : FloatsBinary<"cmpgt", l, 75, (lanes_greater $a, $b)>;
  def XVCMPGE_#l : FloatsBinary<"cmpge", l, 83, (lanes_at_least $a, $b)>;
  def XVMAX_#l : FloatsBinary<"max", l, 192, (fmaxnum $a, $b)>;
  def XVMIN_#l : FloatsBinary<"min", l, 200, (fminnum $a, $b)>;
  def XVCPSGN_#l : FloatsBinary<"cpsgn", l, 208, (fcopysign $b, $a)>;
  let Ins = (ins l.Vsx:$a, l.Vsx:$b, (tied $c, $d)) in
    def XVMADDA_#l : FloatsBinary<"madda", l, 65, (fma $a, $b, $c)>;

  def XVSQRT_#l : FloatsUnary<"sqrt"#l.Letter, l, 139, fsqrt>;
  def XVABS_#l : FloatsUnary<"abs"#l.Letter, l, 409, fabs>;
  def XVNEG_#l : FloatsUnary<"neg"#l.Letter, l, 441, fneg>;
  def XVRI_#l : FloatsUnary<"r"#l.Letter#"i", l, 137, fround>;
  def XVRIZ_#l : FloatsUnary<"r"#l.Letter#"iz", l, 153, ftrunc>;
  def XVRIP_#l : FloatsUnary<"r"#l.Letter#"ip", l, 169, fceil>;
  def XVRIM_#l : FloatsUnary<"r"#l.Letter#"im", l, 185, ffloor>;
  def XVRIC_#l : FloatsUnary<"r"#l.Letter#"ic", l, 171, frint>;
}

multiclass VectorConversions<Lanes floats, Lanes integers, int extended> {
  defvar F = floats.Letter;
  defvar I = "x" # integers.Letter;
  def _TO_UNSIGNED : VsxUnary<"xvcv"#F#"u"#I#"s", extended, integers.Vsx, floats.Vsx, (fptoui $b)>;
  def _TO_SIGNED : VsxUnary<"xvcv"#F#"s"#I#"s", !add(extended, 16), integers.Vsx, floats.Vsx, (fptosi $b)>;
  def _FROM_UNSIGNED : VsxUnary<"xvcvu"#I#F, !add(extended, 32), floats.Vsx, integers.Vsx, (uitofp $b)>;
  def _FROM_SIGNED : VsxUnary<"xvcvs"#I#F, !add(extended, 48), floats.Vsx, integers.Vsx, (sitofp $b)>;
}
defm SINGLES : VectorConversions<SP4, W4, 136>;
defm DOUBLES : VectorConversions<DP2, D2, 456>;
