// NEON instructions that work on each lane.

class Bitwise<string name, int variant, int kind, dag pattern, dag kept = (ins)>
  : ThreeSame<name, B16, variant, 3, pattern, kind, kept, AnyVector>;
def ANDV : Bitwise<"and", 0, 0, (and $n, $m)>;
def BICV : Bitwise<"bic", 0, 1, (and $n, (xor $m, (fconst -1)))>;
def ORRV : Bitwise<"orr", 0, 2, (or $n, $m)>;
def ORNV : Bitwise<"orn", 0, 3, (or $n, (xor $m, (fconst -1)))>;
def EORV : Bitwise<"eor", 1, 0, (xor $n, $m)>;
def BSL : Bitwise<"bsl", 1, 1, (select_lanes $a, $n, $m), Accumulator>;
def MVNV : TwoSame<"mvn", B16, 1, 5, (xor $n, (fconst -1)), 0, AnyVector, AnyVector>;
def : Pat<(lookup_either B16.R:$a, B16.R:$b, B16.R:$m), (TBX (TBL $a, $m), $b, (EORV $m, (MOVI_B16 16)))>;

multiclass BothSigns<string name, Lanes l, int opcode, Op signed, Op unsigned> {
  def S#NAME#_#l : ThreeSame<"s"#name, l, 0, opcode, (signed $n, $m)>;
  def U#NAME#_#l : ThreeSame<"u"#name, l, 1, opcode, (unsigned $n, $m)>;
}

multiclass RightShifts<string sign, Lanes l, int variant, Op byLane, Op all> {
  defvar Operands = Text<"", l.Whole, l.Whole>.Asm # ", #$k";
  defvar Amount = (difference !mul(l.Bits, 2), $k);
  def SHR_#l : ShiftByConstant<sign#"shr"#Operands, l.R, (ins l.R:$n, l.Shift:$k), variant, 0, Amount, (all $n, $k)>;
  def SRA_#l : ShiftByConstant<sign#"sra"#Operands, l.R, (ins (tied $a, $d), l.R:$n, l.Shift:$k), variant, 2, Amount,
                               (add $a, (all $n, $k))>;
  // A register gives a distance to the left.
  def SHL_#l : ThreeSame<sign#"shl", l, variant, 8, (none)>;
  def : Pat<(byLane l.R:$n, l.R:$m), (On<NAME#"SHL", l>.I $n, (On<"NEG", l>.I $m))>;
  def : Pat<(all l.R:$n, GPR32:$m), (On<NAME#"SHL", l>.I $n, (DUP_B16 (SUBW XZR, $m)))>;
}

foreach l = IntegerLanes in {
  def ADD_#l : ThreeSame<"add", l, 0, 16, (add $n, $m)>;
  def SUB_#l : ThreeSame<"sub", l, 1, 16, (sub $n, $m)>;
  def NEG_#l : TwoSame<"neg", l, 1, 11, (sub (fconst 0), $n)>;
  def ABS_#l : TwoSame<"abs", l, 0, 11, (abs $n)>;
  defm QADD : BothSigns<"qadd", l, 1, sadd_sat, uadd_sat>;
  defm QSUB : BothSigns<"qsub", l, 5, ssub_sat, usub_sat>;

  def CMEQ_#l : ThreeSame<"cmeq", l, 1, 17, (lanes_equal $n, $m)>;
  def CMGT_#l : ThreeSame<"cmgt", l, 0, 6, (lanes_greater $n, $m)>;
  def CMHI_#l : ThreeSame<"cmhi", l, 1, 6, (lanes_above $n, $m)>;
  def CMGE_#l : ThreeSame<"cmge", l, 0, 7, (xor (lanes_greater $m, $n), (fconst -1))>;
  def CMHS_#l : ThreeSame<"cmhs", l, 1, 7, (xor (lanes_above $m, $n), (fconst -1))>;

  defm S : RightShifts<"s", l, 0, ashr, ashr_all>;
  defm U : RightShifts<"u", l, 1, lshr, lshr_all>;
  def SHL_#l : ShiftByConstant<Text<"shl", l.Whole, l.Whole>.Asm#", #$k", l.R, (ins l.R:$n, l.Shift:$k), 0, 10,
                               (sum l.Bits, $k), (shl_all $n, $k)>;
  def : Pat<(shl l.R:$n, l.R:$m), (On<"USHL", l>.I $n, $m)>;
  def : Pat<(shl_all l.R:$n, GPR32:$m), (On<"USHL", l>.I $n, (DUP_B16 $m))>;
}

foreach l = NarrowLanes in {
  def MUL_#l : ThreeSame<"mul", l, 0, 19, (mul $n, $m)>;
  def MLA_#l : ThreeSame<"mla", l, 0, 18, (add (mul $n, $m), $a), l.Size, Accumulator>;
  def MLS_#l : ThreeSame<"mls", l, 1, 18, (sub $a, (mul $n, $m)), l.Size, Accumulator>;
  defm MAX : BothSigns<"max", l, 12, smax, umax>;
  defm MIN : BothSigns<"min", l, 13, smin, umin>;
  def CLZ_#l : TwoSame<"clz", l, 1, 4, (clz $n)>;
  def ADDV_#l : Neon<(outs RegClass<[f32], l.Size, VectorOrder>:$d), (ins l.R:$n), Text<"addv", "", l.Whole>.Asm, 0,
                     (cat (u2 l.Size), 0b110001101110), (none)>;
  def : Pat<(sum_lanes l.R:$n), (FMOV_fromS (On<"ADDV", l>.I $n))>;
}
def ADDP_scalar : Neon<(outs FPR64:$d), (ins D2.R:$n), "addp $d, $n.2d", 0, (cat 0b11110001101110), (none), 1, 0b11110>;
def : Pat<(sum_lanes D2.R:$n), (FMOV_fromD (ADDP_scalar $n))>;
def CNT : TwoSame<"cnt", B16, 0, 5, (popcount $n)>;
def RBITV : TwoSame<"rbit", B16, 1, 5, (bitreverse $n), 1>;

class Form<string name, int opcode, dag inputs, dag pattern> {
  string Name = name;
  int Opcode = opcode;
  dag Ins = inputs;
  dag Pattern = pattern;
}

// Operations on half of the lanes, whose results are twice as wide. `upper` is 1 for the upper half.
multiclass Widening<string sign, int variant, Lanes l, Lanes wide, int upper, Op extend> {
  defvar Two = !if(upper, "2", "");
  defvar Source = !if(upper, l.Whole, l.Half);
  defvar Product = (mul (extend $n), (extend $m));
  defvar Sources = (ins l.R:$n, l.R:$m);
  def XTL#upper#_#l : ShiftByConstant<Text<sign#"xtl"#Two, wide.Whole, Source>.Asm, wide.R, (ins l.R:$n), variant, 20,
                                      (same l.Bits), (extend $n), upper>;
  foreach form = [Form<"addl", 0, Sources, (add (extend $n), (extend $m))>,
                  Form<"addw", 1, (ins wide.R:$n, l.R:$m), (add $n, (extend $m))>,
                  Form<"subl", 2, Sources, (sub (extend $n), (extend $m))>,
                  Form<"mlal", 8, !con(Accumulator, Sources), (add Product, $a)>,
                  Form<"mull", 12, Sources, Product>] in
    def !toupper(form.Name)#upper#_#l
      : Neon<(outs wide.R:$d), form.Ins,
             Text<sign#form.Name#Two, wide.Whole, !if(!eq(form.Name, "addw"), wide.Whole, Source), Source>.Asm, variant,
             (cat (u2 l.Size), 0b1, (u5 $m), (u4 form.Opcode), 0b00), form.Pattern, upper>;
}
foreach l = NarrowLanes in {
  defvar Wide = IntegerLanes[!add(l.Size, 1)];
  defm S : Widening<"s", 0, l, Wide, 0, sext_low>;
  defm S : Widening<"s", 0, l, Wide, 1, sext_high>;
  defm U : Widening<"u", 1, l, Wide, 0, zext_low>;
  defm U : Widening<"u", 1, l, Wide, 1, zext_high>;
}

// The low halves of both lanes, in each half of the result.
def LOW_HALVES : Macro<(outs S4.R:$d), (ins D2.R:$n), (UZP1_S4 $d, $n, $n)>;
multiclass HalfProducts<Op op, Op low, Op high, Inst ofLow, Inst ofHigh> {
  def : Pat<(op D2.R:$n, D2.R:$m), (ofLow (LOW_HALVES $n), (LOW_HALVES $m))>;
  def : Pat<(op (low S4.R:$n), D2.R:$m), (ofLow $n, (LOW_HALVES $m))>;
  def : Pat<(op (high S4.R:$n), D2.R:$m), (ofHigh $n, (LOW_HALVES $m))>;
  def : Pat<(op (low S4.R:$n), (low S4.R:$m)), (ofLow $n, $m)>;
  def : Pat<(op (high S4.R:$n), (high S4.R:$m)), (ofHigh $n, $m)>;
}
defm : HalfProducts<smul_halves, sext_low, sext_high, SMULL0_S4, SMULL1_S4>;
defm : HalfProducts<umul_halves, zext_low, zext_high, UMULL0_S4, UMULL1_S4>;

// The upper bit of the size field is part of a floating-point opcode.
class FloatSame<string name, Lanes l, int variant, int upper, int opcode, dag pattern, dag kept = (ins)>
  : ThreeSame<name, l, variant, opcode, pattern, !or(!shl(upper, 1), !and(l.Size, 1)), kept>;
class FloatTwo<string name, Lanes l, int variant, int upper, int opcode, Op op, Lanes source = l>
  : TwoSame<name, l, variant, opcode, (op $n), !or(!shl(upper, 1), !and(l.Size, 1)), source.R>;
class ByScalar<string name, Lanes l, int opcode, dag pattern, dag kept = (ins)>
  : Neon<(outs l.R:$d), !con(kept, (ins l.R:$n, AsVector<l>:$m)), Text<name, l.Whole, l.Whole, "."#l.Letter#"[0]">.Asm,
         0, (cat (u2 l.Size), 0b0, (u5 $m), (u4 opcode), 0b00), pattern, 1, 0b01111>;

foreach l = FloatLanes in {
  def FADD_#l : FloatSame<"fadd", l, 0, 0, 26, (fadd $n, $m)>;
  def FSUB_#l : FloatSame<"fsub", l, 0, 1, 26, (fsub $n, $m)>;
  def FMUL_#l : FloatSame<"fmul", l, 1, 0, 27, (fmul $n, $m)>;
  def FDIV_#l : FloatSame<"fdiv", l, 1, 0, 31, (fdiv $n, $m)>;
  def FMAXNM_#l : FloatSame<"fmaxnm", l, 0, 0, 24, (fmaxnum $n, $m)>;
  def FMINNM_#l : FloatSame<"fminnm", l, 0, 1, 24, (fminnum $n, $m)>;
  def FMLA_#l : FloatSame<"fmla", l, 0, 0, 25, (fma $n, $m, $a), Accumulator>;
  def FMLS_#l : FloatSame<"fmls", l, 0, 1, 25, (fma (fneg $n), $m, $a), Accumulator>;
  def FMUL_scalar_#l : ByScalar<"fmul", l, 9, (fmul $n, (splat $m))>;
  def FMLA_scalar_#l : ByScalar<"fmla", l, 1, (fma $n, (splat $m), $a), Accumulator>;
  def FCMEQ_#l : FloatSame<"fcmeq", l, 0, 0, 28, (lanes_equal $n, $m)>;
  def FCMGE_#l : FloatSame<"fcmge", l, 1, 0, 28, (lanes_at_least $n, $m)>;
  def FCMGT_#l : FloatSame<"fcmgt", l, 1, 1, 28, (lanes_greater $n, $m)>;

  def FABS_#l : FloatTwo<"fabs", l, 0, 1, 15, fabs>;
  def FNEG_#l : FloatTwo<"fneg", l, 1, 1, 15, fneg>;
  def FSQRT_#l : FloatTwo<"fsqrt", l, 1, 1, 31, fsqrt>;
  def FRINTN_#l : FloatTwo<"frintn", l, 0, 0, 24, froundeven>;
  def FRINTM_#l : FloatTwo<"frintm", l, 0, 0, 25, ffloor>;
  def FRINTP_#l : FloatTwo<"frintp", l, 0, 1, 24, fceil>;
  def FRINTZ_#l : FloatTwo<"frintz", l, 0, 1, 25, ftrunc>;
  def FRINTA_#l : FloatTwo<"frinta", l, 1, 0, 24, fround>;
  def FRINTX_#l : FloatTwo<"frintx", l, 1, 0, 25, frint>;
  def FRINTI_#l : FloatTwo<"frinti", l, 1, 1, 25, fnearbyint>;

  defvar Integers = IntegerLanes[l.Size];
  def SCVTF_#l : FloatTwo<"scvtf", l, 0, 0, 29, sitofp, Integers>;
  def UCVTF_#l : FloatTwo<"ucvtf", l, 1, 0, 29, uitofp, Integers>;
  def FCVTZS_#l : FloatTwo<"fcvtzs", Integers, 0, 1, 27, fptosi, l>;
  def FCVTZU_#l : FloatTwo<"fcvtzu", Integers, 1, 1, 27, fptoui, l>;
}
def FCVTN : Neon<(outs F4.R:$d), (ins F2.R:$n), "fcvtn $d.2s, $n.2d", 0, TwoRegisterFields<1, 22>.Bits, (fptrunc $n),
                 0>;
def FCVTL : Neon<(outs F2.R:$d), (ins F4.R:$n), "fcvtl $d.2d, $n.2s", 0, TwoRegisterFields<1, 23>.Bits, (fpext $n), 0>;
def FCVTL2 : Neon<(outs F2.R:$d), (ins F2.R:$n), "fcvtl2 $d.2d, $n.4s", 0, TwoRegisterFields<1, 23>.Bits,
                  (fpext (v4f32 (bitcast (v2f64 (permute $n, 0x11)))))>;
def : Pat<(sitofp S4.R:$n), (SCVTF_F2 (SXTL0_S4 $n))>;
def : Pat<(uitofp S4.R:$n), (UCVTF_F2 (UXTL0_S4 $n))>;
