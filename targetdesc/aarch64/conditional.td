// Values that depend on the flags, and tests for overflow.

// $n if the condition holds, and otherwise something made from $m.
class ConditionalSelect<string name, Size s, int inverts, int increments, dag otherwise>
  : Inst<(outs s.R:$d), (ins Cond:$c, s.R:$n, s.R:$m), name#" $d, $n, $m, $c",
         (cat s.Sf, (u1 inverts), 0b011010100, (u5 $m), (u4 $c), 0b0, (u1 increments), (u5 $n), (u5 $d)),
         (select $c, flags:$f, $n, otherwise)> {
  let ReadsFlags = true;
}

// `changed` is what the instruction makes of $m, and `ofZero` what it makes of zero.
multiclass ChangingSelect<string name, Size s, int inverts, int increments, dag changed, int ofZero> {
  def "" : ConditionalSelect<name, s, inverts, increments, changed>;
  defvar Select = !cast<Inst>(NAME);
  def : Pat<(select Cond:$c, flags:$f, changed, s.R:$n), (Select (opposite $c), $n, $m, $f)>;
  if ofZero then {
    def : Pat<(select Cond:$c, flags:$f, s.R:$n, ofZero), (Select $c, $n, XZR, $f)>;
    def : Pat<(select Cond:$c, flags:$f, ofZero, s.R:$n), (Select (opposite $c), $n, XZR, $f)>;
  }
}

// Compares if the condition holds, and otherwise sets the flags to $nzcv.
class ConditionalCompare<string name, Size s, int subtracts, Kind second, string prefix, int isImmediate>
  : Inst<(outs), (ins s.R:$n, second:$m, uimm4:$nzcv, Cond:$c), name#" $n, "#prefix#"$m, #$nzcv, $c",
         (cat s.Sf, (u1 subtracts), 0b111010010, (u5 $m), (u4 $c), (u1 isImmediate), 0b0, (u5 $n), 0b0, (u4 $nzcv))> {
  let ReadsFlags = true;
  let WritesFlags = true;
}

foreach s = Sizes in {
  def CSEL#s : ConditionalSelect<"csel", s, 0, 0, (same $m)>;
  defm CSINC#s : ChangingSelect<"csinc", s, 0, 1, (add s.R:$m, 1), 1>;
  defm CSINV#s : ChangingSelect<"csinv", s, 1, 0, (xor s.R:$m, -1), -1>;
  defm CSNEG#s : ChangingSelect<"csneg", s, 1, 1, (sub 0, s.R:$m), 0>;
  def CCMP#s : ConditionalCompare<"ccmp", s, 1, s.R, "", 0>;
  def CCMP#s#i : ConditionalCompare<"ccmp", s, 1, uimm5, "#", 1>;

  defvar Set = (set Cond:$c, flags:$f);
  defvar Truth = !if(!eq(s.Bits, 64), (zext Set), Set);
  def : Pat<Truth, (Sized<"CSINC", s>.I (opposite $c), XZR, XZR, $f)>;
  def : Pat<(sub 0, Truth), (Sized<"CSINV", s>.I (opposite $c), XZR, XZR, $f)>;
  def : Pat<(add s.R:$n, Truth), (Sized<"CSINC", s>.I (opposite $c), $n, $n, $f)>;
}

// Two comparisons in a row: the second is made only if the first leaves the answer open.
def IntegerCond : Choices<!filter(choice, Cond.Members, !le(choice.Name.Value, ule.Value))>;
// Flags under which a condition holds. Each digit is for one, from `eq` on the right to `ule` on the left.
def satisfying : Calc<[{ 0x02_2040_0804_i64.wrapping_shr(4 * v as u32) & 15 }]>;
multiclass Chained<dag joined, dag compared> {
  def : Pat<(i32 joined), (CSINCW (opposite $c), XZR, XZR, compared)>;
  foreach s = Sizes in
    def : Pat<(select ne, (cmp_equal joined, 0), s.R:$a, s.R:$b), (Sized<"CSEL", s>.I $c, $a, $b, compared)>;
}
multiclass Junctions<RegClass regs, Kind second, Inst compare> {
  defvar First = (set Cond:$first, flags:$f);
  defvar Next = (set IntegerCond:$c, (cmp regs:$n, second:$m));
  defm : Chained<(and First, Next), (compare $n, $m, (satisfying (opposite $c)), $first, $f)>;
  defm : Chained<(or First, Next), (compare $n, $m, (satisfying $c), (opposite $first), $f)>;
}
foreach s = Sizes in {
  defm : Junctions<s.R, s.R, Sized<"CCMP", s>.I>;
  defm : Junctions<s.R, uimm5, Sized<"CCMP", s, "i">.I>;
}

// A product overflows if `test` finds its upper half wrong. The `ccmp` turns "not equal" into the overflow flag.
class ProductOverflows<Op op, RegClass regs, dag test, dag temporaries = (outs)>
  : Macro<temporaries, (ins regs:$n, regs:$m), !con(test, (seq (CCMPWi XZR, 0, 1, eq))), (op $n, $m)> {
  let WritesFlags = true;
}
def SMULO_W : ProductOverflows<smul_overflows, GPR32, (seq (MUL_signed X16, $n, $m), (CMPX_sxtw X16, X16))>;
def UMULO_W : ProductOverflows<umul_overflows, GPR32, (seq (MUL_unsigned X16, $n, $m), (CMPX_uxtw X16, X16))>;
def UMULO_X : ProductOverflows<umul_overflows, GPR64, (seq (UMULH X16, $n, $m), (CMPXi X16, 0))>;
def SMULO_X : ProductOverflows<smul_overflows, GPR64,
                               (seq (SMULH X16, $n, $m), (MULX $low, $n, $m), (CMPX_asr X16, $low, 63)),
                               (outs GPR64:$low)>;
