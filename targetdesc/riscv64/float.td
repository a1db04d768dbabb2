// Floating point. An f128 has no register: it is two words, and the compiler's runtime library does its arithmetic.

class Precision<string suffix, RegClass regs, int format> {
  string Suffix = suffix;
  RegClass R = regs;
  int Format = format;
}
def S : Precision<"s", FPR32, 0>;
def D : Precision<"d", FPR64, 1>;

// Rounding modes. An exact conversion needs none.
defvar Exact = 0;
defvar TowardZero = 1;
defvar Dynamic = 7;

class FloatFormat<Precision p, int funct5, int funct3, dag second = (u5 $b)>
  : RFormat<OP_FP, funct3, !or(!shl(funct5, 2), p.Format), second>;
class FloatBinary<string name, Precision p, int funct5, int funct3, dag pattern, RegClass result = p.R>
  : Binary<name#"."#p.Suffix, result, p.R, FloatFormat<p, funct5, funct3>.Bits, pattern>;
class FloatUnary<string name, RegClass result, RegClass source, FloatFormat format, dag pattern, string mode = "">
  : Inst<(outs result:$d), (ins source:$a), name#" $d, $a"#mode, format.Bits, pattern>;
// Takes the sign from the value itself.
class OwnSign<string name, Precision p, int funct3, dag pattern>
  : FloatUnary<name#"."#p.Suffix, p.R, p.R, FloatFormat<p, 4, funct3, (u5 $a)>, pattern>;
class Fused<string name, Precision p, int kind, dag pattern>
  : Inst<(outs p.R:$d), (ins p.R:$a, p.R:$b, p.R:$c), name#"."#p.Suffix#" $d, $a, $b, $c",
         (cat (u5 $c), (u2 p.Format), (u5 $b), (u5 $a), (u3 Dynamic), (u5 $d), 0b100, (u2 kind), 0b11), pattern>;

// `kind` is 0 to 3 for w, wu, l and lu.
multiclass Conversions<Precision p, string name, int kind, RegClass result, RegClass source, Op toInteger, Op toFloat> {
  defvar Rounding = !if(!and(!eq(p, D), !lt(kind, 2)), Exact, Dynamic);
  def _to_#name : FloatUnary<"fcvt."#name#"."#p.Suffix, result, p.R, FloatFormat<p, 24, TowardZero, (u5 kind)>,
                             (toInteger $a), ", rtz">;
  def _from_#name : FloatUnary<"fcvt."#p.Suffix#"."#name, p.R, source, FloatFormat<p, 26, Rounding, (u5 kind)>,
                               (toFloat $a)>;
}

foreach p = [S, D] in {
  def FADD#p : FloatBinary<"fadd", p, 0, Dynamic, (fadd $a, $b)>;
  def FSUB#p : FloatBinary<"fsub", p, 1, Dynamic, (fsub $a, $b)>;
  def FMUL#p : FloatBinary<"fmul", p, 2, Dynamic, (fmul $a, $b)>;
  def FDIV#p : FloatBinary<"fdiv", p, 3, Dynamic, (fdiv $a, $b)>;
  def FSGNJ#p : FloatBinary<"fsgnj", p, 4, 0, (fcopysign $a, $b)>;
  def FMIN#p : FloatBinary<"fmin", p, 5, 0, (fminnum $a, $b)>;
  def FMAX#p : FloatBinary<"fmax", p, 5, 1, (fmaxnum $a, $b)>;
  def FSQRT#p : FloatUnary<"fsqrt."#p.Suffix, p.R, p.R, FloatFormat<p, 11, Dynamic, (u5 0)>, (fsqrt $a)>;
  def FMV#p : OwnSign<"fmv", p, 0, (none)>;
  def FNEG#p : OwnSign<"fneg", p, 1, (fneg $a)>;
  def FABS#p : OwnSign<"fabs", p, 2, (fabs $a)>;

  def FMADD#p : Fused<"fmadd", p, 0, (fma $a, $b, $c)>;
  def FMSUB#p : Fused<"fmsub", p, 1, (fma $a, $b, (fneg $c))>;
  def FNMSUB#p : Fused<"fnmsub", p, 2, (fma (fneg $a), $b, $c)>;
  def FNMADD#p : Fused<"fnmadd", p, 3, (fma (fneg $a), $b, (fneg $c))>;

  def FLE#p : FloatBinary<"fle", p, 20, 0, (none), Extended>;
  def FLT#p : FloatBinary<"flt", p, 20, 1, (none), Extended>;
  def FEQ#p : FloatBinary<"feq", p, 20, 2, (none), Extended>;
  def SELECT#p : SelectRegister<p.R, !cast<Inst>("FMV"#p)>;

  defm FCVT#p : Conversions<p, "w", 0, Extended32, GPR32, fptosi, sitofp>;
  defm FCVT#p : Conversions<p, "wu", 1, Extended32, GPR32, fptoui, uitofp>;
  defm FCVT#p : Conversions<p, "l", 2, GPR64, GPR64, fptosi, sitofp>;
  defm FCVT#p : Conversions<p, "lu", 3, GPR64, GPR64, fptoui, uitofp>;
}
def FCVTSD : FloatUnary<"fcvt.s.d", FPR32, FPR64, FloatFormat<S, 8, Dynamic, (u5 D.Format)>, (fptrunc $a)>;
def FCVTDS : FloatUnary<"fcvt.d.s", FPR64, FPR32, FloatFormat<D, 8, Exact, (u5 S.Format)>, (fpext $a)>;
def FMVXW : FloatUnary<"fmv.x.w", Extended32, FPR32, FloatFormat<S, 28, 0, (u5 0)>, (bitcast $a)>;
def FMVXD : FloatUnary<"fmv.x.d", GPR64, FPR64, FloatFormat<D, 28, 0, (u5 0)>, (bitcast $a)>;
def FMVWX : FloatUnary<"fmv.w.x", FPR32, GPR32z, FloatFormat<S, 30, 0, (u5 0)>, (bitcast $a)>;
def FMVDX : FloatUnary<"fmv.d.x", FPR64, GPR64z, FloatFormat<D, 30, 0, (u5 0)>, (bitcast $a)>;

def : Storage<[f32], FPR32, FMVS, FLW, FSW>;
def : Storage<[f64], FPR64, FMVD, FLD, FSD>;

// A comparison leaves 1 or 0 in an integer register, which is then tested like any other.
multiclass Tests<Precision p, string name, Condition holds, Condition fails> {
  defvar Comparison = (fcmp p.R:$a, p.R:$b);
  defvar Truth = (!cast<Inst>(name#p) $a, $b);
  defm : Sets<holds, fails, Comparison, Truth>;
  foreach c = [[holds, ne], [fails, eq]] in {
    def : Pat<(br_if c[0], Comparison, branch9:$target), (BRANCH c[1], Truth, ZERO, $target)>;
    def : Pat<(select c[0], Comparison, GPR:$x, GPR:$y), (SELECT c[1], Truth, ZERO, $x, $y)>;
    def : Pat<(select c[0], Comparison, FPR32:$x, FPR32:$y), (SELECTS c[1], Truth, ZERO, $x, $y)>;
    def : Pat<(select c[0], Comparison, FPR64:$x, FPR64:$y), (SELECTD c[1], Truth, ZERO, $x, $y)>;
  }
}
foreach p = [S, D] in {
  defm : Tests<p, "FEQ", foeq, fune>;
  defm : Tests<p, "FLT", folt, fuge>;
  defm : Tests<p, "FLE", fole, fugt>;
}

// Constants that take less to build in an integer register than to load.
class FloatConstant<RegClass regs, Imm cheap, Inst move>
  : Macro<(outs regs:$d), (ins cheap:$i), (when $i, (seq (LI64 T1, $i), (move $d, T1)), (move $d, ZERO)), (fconst $i)> {
  let Remat = true;
}
def CONSTANTS : FloatConstant<FPR32, Imm<simm32.Fits # " && v << 52 == 0">, FMVWX>;
def CONSTANTD : FloatConstant<FPR64, zero_immediate, FMVDX>;
