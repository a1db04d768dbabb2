// Scalar floating point, in SSE registers. What lies above a scalar in its register is undefined.

class Precision<string suffix, Type type, RegClass regs, int prefix, Size integer> {
  string Suffix = suffix;
  Type Ty = type;
  RegClass Regs = regs;
  int Prefix = prefix;
  Size Bits = integer;
  dag Loaded = (type (load $rm));
  int SignBit = !shl(-1, !sub(integer.Width, 1));
}
def SS : Precision<"ss", f32, FR32, 0xF3, S32>;
def SD : Precision<"sd", f64, FR64, 0xF2, S64>;
defvar Precisions = [SS, SD];
// `In<"ADD", SS, "rr">.I` is ADDSSrr.
class In<string family, Precision p, string form = ""> { Inst I = !cast<Inst>(family # p # form); }

class Sse<int prefix, int opcode> : SlashR<prefix, 0, opcode>;
class Updating<string name, RegClass regs, Kind source, dag body, dag pattern = (none)>
    : Inst<(outs regs:$r), (ins (tied $a, $r), source:$rm), name#" $rm, $r", body, pattern>;
class Producing<string name, RegClass regs, Kind source, dag body, dag pattern = (none)>
    : Inst<(outs regs:$r), (ins source:$rm), name#" $rm, $r", body, pattern>;
class Storing<string name, RegClass regs, dag body, dag pattern = (none)>
    : Inst<(outs), (ins Mem:$rm, regs:$r), name#" $r, $rm", body, pattern>;

def MOVAPSrr : Producing<"movaps", XR, XR, Sse<0, 0x0F28>.Body>;
def MOVUPSrm : Producing<"movups", VR, Mem, Sse<0, 0x0F10>.Body, (load $rm)>;
def MOVUPSmr : Storing<"movups", VR, Sse<0, 0x0F11>.Body, (store $r, $rm)>;

let Remat = true in
def CONSTANT128 : Macro<(outs VR:$d), (ins pc32:$s), (MOVUPSrm $d, (RipRelative $s)), (load (local_symbol $s))>;

def FloatBits : Direct<[f64, f32], 0, Xmms>;
def ANDPSrr : Updating<"andps", XR, XR, Sse<0, 0x0F54>.Body>;
def ANDNPSrr : Updating<"andnps", XR, XR, Sse<0, 0x0F55>.Body>;
def ORPSrr : Updating<"orps", XR, XR, Sse<0, 0x0F56>.Body>;
def XORPSrr : Updating<"xorps", XR, XR, Sse<0, 0x0F57>.Body>;
let Remat = true in def ZERO_XMM : Macro<(outs XR:$d), (ins), (XORPSrr $d, $d, $d)>;

multiclass ScalarArithmetic<string name, int opcode, Op op> {
  foreach p = Precisions in {
    def NAME#p#rr : Updating<name # p.Suffix, p.Regs, p.Regs, Sse<p.Prefix, opcode>.Body, (op $a, $rm)>;
    def NAME#p#rm : Updating<name # p.Suffix, p.Regs, Mem, Sse<p.Prefix, opcode>.Body, (op $a, p.Loaded)>;
  }
}
defm ADD : ScalarArithmetic<"add", 0x0F58, fadd>;
defm MUL : ScalarArithmetic<"mul", 0x0F59, fmul>;
defm SUB : ScalarArithmetic<"sub", 0x0F5C, fsub>;
defm DIV : ScalarArithmetic<"div", 0x0F5E, fdiv>;

// The forms that accumulate into the addend. `negate` has one bit for the addend, and a higher one for the product.
multiclass Fused<string name, int negate> {
  let Needs = [FMA] in foreach p = Precisions in {
    defvar asm = name # "231" # p.Suffix # " $rm, $v, $r";
    defvar body = Vex<0x66, p.Bits.RexW, !add(0x0F38B9, !shl(negate, 1))>.Body;
    defvar factor = !if(!and(negate, 2), (fma (fneg $v)), (fma $v));
    defvar addend = !if(!and(negate, 1), (fma (fneg $a)), (fma $a));
    let Cost = negate in {
      def NAME#p#rr : Inst<(outs p.Regs:$r), (ins (tied $a, $r), p.Regs:$v, p.Regs:$rm), asm, body,
                           !con(factor, (fma $rm), addend)>;
      def NAME#p#rm : Inst<(outs p.Regs:$r), (ins (tied $a, $r), p.Regs:$v, Mem:$rm), asm, body,
                           !con(factor, (fma p.Loaded), addend)>;
    }
  }
}
defm VFMADD : Fused<"vfmadd", 0>;
defm VFMSUB : Fused<"vfmsub", 1>;
defm VFNMADD : Fused<"vfnmadd", 2>;
defm VFNMSUB : Fused<"vfnmsub", 3>;

let Needs = [FMA] in foreach p = Precisions in {
  defvar asm = "vfmadd213" # p.Suffix # " $rm, $v, $r";
  defvar body = Vex<0x66, p.Bits.RexW, 0x0F38A9>.Body;
  def VFMADD213#p#rr : Inst<(outs p.Regs:$r), (ins (tied $a, $r), p.Regs:$v, p.Regs:$rm), asm, body,
                            (fma_over_factor $a, $v, $rm)>;
  def VFMADD213#p#rm : Inst<(outs p.Regs:$r), (ins (tied $a, $r), p.Regs:$v, Mem:$rm), asm, body,
                            (fma_over_factor $a, $v, p.Loaded)>;
}

// What `cmpss` and `cmpps` can ask.
def MaskCond : Choices<[
  Choice<foeq, "eq", 0>, Choice<folt, "lt", 1>, Choice<fole, "le", 2>, Choice<funo, "unord", 3>,
  Choice<fune, "neq", 4>, Choice<fuge, "nlt", 5>, Choice<fugt, "nle", 6>, Choice<ford, "ord", 7>,
]>;
def rounding : Unsigned<4>;

foreach p = Precisions in {
  defvar s = p.Bits;
  defvar isDouble = s.RexW;
  def MOV#p#rm : Producing<"mov"#p.Suffix, p.Regs, Mem, Sse<p.Prefix, 0x0F10>.Body, (load $rm)>;
  def MOV#p#mr : Storing<"mov"#p.Suffix, p.Regs, Sse<p.Prefix, 0x0F11>.Body, (store $r, $rm)>;
  let Remat = true in
  def CONSTANT#p : Macro<(outs p.Regs:$d), (ins pc32:$s), (In<"MOV", p, "rm">.I $d, (RipRelative $s)),
                         (load (local_symbol $s))>;
  def : Storage<[p.Ty], p.Regs, MOVAPSrr, In<"MOV", p, "rm">.I, In<"MOV", p, "mr">.I>;

  defvar transfer = !if(isDouble, "movq", "movd");
  def TO_XMM#s.Width : Producing<transfer, p.Regs, s.Regs, SlashR<0x66, s.RexW, 0x0F6E>.Body, (bitcast $rm)>;
  def FROM_XMM#s.Width : Inst<(outs s.Regs:$rm), (ins p.Regs:$r), transfer#" $r, $rm",
                              SlashR<0x66, s.RexW, 0x0F7E>.Body, (bitcast $r)>;
  def : Pat<(p.Ty (bitcast s.LoadedInPat)), (In<"MOV", p, "rm">.I $rm)>;
  def : Pat<(s.Ty (bitcast (p.Ty (load Mem:$rm)))), (Of<"MOV", s, "rm">.I $rm)>;
  def : Pat<(store (p.Ty (bitcast s.Ty:$a)), Mem:$rm), (Of<"MOV", s, "mr">.I $rm, $a)>;
  def : Pat<(store (s.Ty (bitcast p.Ty:$a)), Mem:$rm), (In<"MOV", p, "mr">.I $rm, $a)>;
  def : Pat<(p.Ty (fconst 0)), (ZERO_XMM)>;
  def : Pat<(store (p.Ty (fconst !if(isDouble, simm32, imm64):$i)), Mem:$rm),
            (Of<"MOV", s, "mi">.I $rm, (low_long $i))>;

  def MIN#p : Updating<"min"#p.Suffix, p.Regs, p.Regs, Sse<p.Prefix, 0x0F5D>.Body>;
  def MAX#p : Updating<"max"#p.Suffix, p.Regs, p.Regs, Sse<p.Prefix, 0x0F5F>.Body>;
  def CMP#p : Inst<(outs p.Regs:$r), (ins MaskCond:$c, (tied $a, $r), p.Regs:$rm), "cmp${c}"#p.Suffix#" $rm, $r",
                   (seq Sse<p.Prefix, 0x0FC2>.Body, (u8 $c))>;
  let WritesFlags = true in {
    defvar asm = "ucomi" # p.Suffix # " $rm, $r";
    defvar body = Sse<!if(isDouble, 0x66, 0), 0x0F2E>.Body;
    def UCOMI#p#rr : Inst<(outs), (ins p.Regs:$r, p.Regs:$rm), asm, body, (fcmp $r, $rm)>;
    def UCOMI#p#rm : Inst<(outs), (ins p.Regs:$r, Mem:$rm), asm, body, (fcmp $r, p.Loaded)>;
  }

  // These keep the upper part of their destination, and so wait for it. Working in place avoids that.
  def SQRT#p : Producing<"sqrt"#p.Suffix, p.Regs, p.Regs, Sse<p.Prefix, 0x0F51>.Body>;
  def SQUARE_ROOT#p : Macro<(outs p.Regs:$d), (ins (tied $a, $d)), (In<"SQRT", p>.I $d, $d), (fsqrt $a)>;
  def CVT_FROM#p : Producing<!if(isDouble, "cvtsd2ss", "cvtss2sd"), FloatBits, FloatBits, Sse<p.Prefix, 0x0F5A>.Body>;
  def CONVERT#p : Macro<(outs FloatBits:$d), (ins (tied $a, $d)), (In<"CVT_FROM", p>.I $d, $d)>;
  let Needs = [SSE41] in {
    def ROUND#p : Inst<(outs p.Regs:$r), (ins p.Regs:$rm, rounding:$i), "round"#p.Suffix#" $$$i, $rm, $r",
                       (seq Sse<0x66, !add(0x0F3A0A, isDouble)>.Body, (u8 $i))>;
    def ROUND_IN_PLACE#p : Macro<(outs p.Regs:$d), (ins (tied $a, $d), rounding:$i), (In<"ROUND", p>.I $d, $d, $i)>;
  }

  foreach integer = ValueSizes in {
    defvar toFloat = "cvtsi2" # p.Suffix # integer.Suffix;
    defvar name = "CVTSI" # integer.Width;
    def name#p : Producing<toFloat, p.Regs, integer.Regs, SlashR<p.Prefix, integer.RexW, 0x0F2A>.Body>;
    def FROM_INTEGER#integer.Width#p : Macro<(outs p.Regs:$d), (ins integer.Regs:$a),
                                             (seq (ZERO_XMM $d), (In<name, p>.I $d, $a)), (sitofp $a)>;
    def CVTT#p#integer.Width : Producing<"cvtt"#p.Suffix#"2si", integer.Regs, p.Regs,
                                         SlashR<p.Prefix, integer.RexW, 0x0F2C>.Body, (fptosi $rm)>;
    def CVT#p#integer.Width : Producing<"cvt"#p.Suffix#"2si", integer.Regs, p.Regs,
                                        SlashR<p.Prefix, integer.RexW, 0x0F2D>.Body>;
  }
}
def : Pat<(f64 (fpext f32:$a)), (CONVERTSS $a)>;
def : Pat<(f32 (fptrunc f64:$a)), (CONVERTSD $a)>;

// The operand of `roundss` and `roundps`. Bit 3 keeps an inexact result quiet, and bit 2 takes the current mode.
class Rounding<Op op, int mode> {
  Op Operation = op;
  int Mode = mode;
}
defvar Roundings = [Rounding<froundeven, 8>, Rounding<ffloor, 9>, Rounding<fceil, 10>, Rounding<ftrunc, 11>,
                    Rounding<frint, 4>, Rounding<fnearbyint, 12>];

// There is no conditional move of SSE registers.
let ReadsFlags = true in
def SELECT_XMM : Macro<(outs XR:$d), (ins AnyCond:$c, (tied $yes, $d), XR:$no),
  (seq (when Cond:$c, (JCC8 $c, $done), (BRANCH_ON_TWO_FLAGS $c, $done)), (MOVAPSrr $d, $no), (label $done)),
  (select $c, flags:$f, $yes, $no)>;

// A choice on a comparison of the same type needs no branch.
multiclass SelectByMask<Precision p, Condition asked, dag mask> {
  def : Pat<(p.Ty (select asked, (fcmp p.Ty:$a, $b), $yes, $no)), (ORPSrr (ANDPSrr $yes, mask:$m), (ANDNPSrr $m, $no))>;
}

foreach p = Precisions in {
  foreach how = Roundings in
    def : Pat<(p.Ty (how.Operation $a)), (In<"ROUND_IN_PLACE", p>.I $a, how.Mode)> { let Needs = [SSE41]; }

  defvar compare = In<"CMP", p>.I;
  defm : SelectByMask<p, foeq, (compare foeq, $a, $b)>;
  defm : SelectByMask<p, fune, (compare fune, $a, $b)>;
  defm : SelectByMask<p, fogt, (compare folt, $b, $a)>;
  defm : SelectByMask<p, foge, (compare fole, $b, $a)>;
  defm : SelectByMask<p, fule, (compare fuge, $b, $a)>;
  defm : SelectByMask<p, fult, (compare fugt, $b, $a)>;

  // `minss` and `maxss` give their second operand unless the first is strictly less, or greater.
  defvar least = In<"MIN", p>.I;
  defvar greatest = In<"MAX", p>.I;
  let Cost = 0 in {
    def : Pat<(p.Ty (select fogt, (fcmp $a, $b), $a, $b)), (greatest $a, $b)>;
    def : Pat<(p.Ty (select fogt, (fcmp $a, $b), $b, $a)), (least $b, $a)>;
    def : Pat<(p.Ty (select fule, (fcmp $a, $b), $b, $a)), (greatest $a, $b)>;
    def : Pat<(p.Ty (select fule, (fcmp $a, $b), $a, $b)), (least $b, $a)>;
  }
  defvar ifNaN = (ANDPSrr $b, (compare funo, $a, $a):$m);
  def : Pat<(p.Ty (fminnum $a, $b)), (ORPSrr ifNaN, (ANDNPSrr $m, (least $b, $a)))>;
  def : Pat<(p.Ty (fmaxnum $a, $b)), (ORPSrr ifNaN, (ANDNPSrr $m, (greatest $b, $a)))>;

  // Signs are changed with masks, which as constants can be shared and kept in registers.
  def : Pat<(p.Ty (and $a, $b)), (ANDPSrr $a, $b)>;
  def : Pat<(p.Ty (or $a, $b)), (ORPSrr $a, $b)>;
  def : Pat<(p.Ty (xor $a, $b)), (XORPSrr $a, $b)>;
  defvar sign = (fconst p.SignBit);
  defvar magnitude = (fconst !xor(p.SignBit, -1));
  let Types = [p.Ty] in {
    def : Expand<(fneg $a), (xor $a, sign)>;
    def : Expand<(fabs $a), (and $a, magnitude)>;
    def : Expand<(fcopysign $a, $b), (or (and $a, magnitude), (and $b, sign))>;
  }
}
