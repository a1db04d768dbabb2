// Multiplication and division.

// d = a + n * m or d = a - n * m. `kind` is bits 23 to 21.
class MultiplyAdd<string name, Size s, RegClass factors, int kind, int subtracts, dag pattern>
  : Inst<(outs s.R:$d), (ins factors:$n, factors:$m, s.R:$a), name#" $d, $n, $m, $a",
         (cat s.Sf, 0b0011011, (u3 kind), (u5 $m), (u1 subtracts), (u5 $a), (u5 $n), (u5 $d)), pattern>;
class Multiply<string name, Size s, RegClass factors, int kind, dag pattern>
  : Inst<(outs s.R:$d), (ins factors:$n, factors:$m), name#" $d, $n, $m",
         (cat s.Sf, 0b0011011, (u3 kind), (u5 $m), 0b011111, (u5 $n), (u5 $d)), pattern>;

multiclass Products<list<string> names, Size s, RegClass factors, int kind, dag product> {
  def MUL#NAME : Multiply<names[0], s, factors, kind, product>;
  def MADD#NAME : MultiplyAdd<names[1], s, factors, kind, 0, (add product, $a)>;
  def MSUB#NAME : MultiplyAdd<names[2], s, factors, kind, 1, (sub $a, product)>;
}
defm W : Products<["mul", "madd", "msub"], W, GPR32, 0, (mul $n, $m)>;
defm X : Products<["mul", "madd", "msub"], X, GPR64, 0, (mul $n, $m)>;
defm _signed : Products<["smull", "smaddl", "smsubl"], X, GPR32, 1, (mul (sext $n), (sext $m))>;
defm _unsigned : Products<["umull", "umaddl", "umsubl"], X, GPR32, 5, (mul (zext $n), (zext $m))>;
def SMULH : Multiply<"smulh", X, GPR64, 2, (smulhi $n, $m)>;
def UMULH : Multiply<"umulh", X, GPR64, 6, (umulhi $n, $m)>;

multiclass ByConstant<Op extend, Imm factor, Inst multiply, Inst multiplyAdd> {
  def : Pat<(mul (extend GPR32:$n), factor:$m), (multiply $n, $m)>;
  def : Pat<(add (mul (extend GPR32:$n), factor:$m), GPR64:$a), (multiplyAdd $n, $m, $a)>;
}
defm : ByConstant<sext, simm32, MUL_signed, MADD_signed>;
defm : ByConstant<zext, uimm31, MUL_unsigned, MADD_unsigned>;

class TwoSources<string name, Size s, int opcode, RegClass second, Op op>
  : Inst<(outs s.R:$d), (ins s.R:$n, second:$m), name#" $d, $n, $m",
         (cat s.Sf, 0b0011010110, (u5 $m), (u6 opcode), (u5 $n), (u5 $d)), (op $n, $m)>;

foreach s = Sizes in {
  def UDIV#s : TwoSources<"udiv", s, 2, s.R, udiv>;
  def SDIV#s : TwoSources<"sdiv", s, 3, s.R, sdiv>;
  def : Pat<(mul s.R:$n, power_of_two_plus_one:$m), (Sized<"ADD", s, "_lsl">.I $n, $n, (highest_one $m))>;
}
