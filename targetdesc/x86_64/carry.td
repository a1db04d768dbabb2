// Arithmetic with the carry flag: on two words, and on the outcome of an unsigned comparison.

multiclass WithCarry<string name, int digit> {
  let ReadsFlags = true, WritesFlags = true in foreach s = ValueSizes in {
    defvar forms = AluEncodings<s, digit>;
    def NAME#s.Width#rr : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r), name#s.Suffix#" $r, $rm",
                               forms.ToRM>;
    def NAME#s.Width#ri : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), simm32:$i), name#s.Suffix#" $$$i, $rm",
                               forms.RegisterImmediate>;
  }
}
defm ADC : WithCarry<"adc", 2>;
defm SBB : WithCarry<"sbb", 3>;

multiclass Carrying<Size s, dag carry, dag noCarry> {
  def : Pat<(s.Ty (add $a, carry)), (Of<"ADC", s, "ri">.I $a, 0, $f)>;
  def : Pat<(s.Ty (sub $a, carry)), (Of<"SBB", s, "ri">.I $a, 0, $f)>;
  def : Pat<(s.Ty (add $a, noCarry)), (Of<"SBB", s, "ri">.I $a, -1, $f)>;
  def : Pat<(s.Ty (sub $a, noCarry)), (Of<"ADC", s, "ri">.I $a, -1, $f)>;
  def : Pat<(s.Ty (add (add $a, $b), carry)), (Of<"ADC", s, "rr">.I $a, $b, $f)>;
  def : Pat<(s.Ty (sub (sub $a, $b), carry)), (Of<"SBB", s, "rr">.I $a, $b, $f)>;
}
defvar Carry = (set ult, flags:$f);
defvar NoCarry = (set uge, flags:$f);
defm : Carrying<S32, Carry, NoCarry>;
defm : Carrying<S64, (zext Carry), (zext NoCarry)>;

// Only zero is below one.
multiclass CountingZeros<Size s, Size tested> {
  defvar Compared = (cmp_equal tested.Ty:$x, 0);
  defvar BelowOne = (Of<"CMP", tested, "ri">.I $x, 1);
  def : Pat<(s.Ty (add $a, !if(!eq(s, S64), (zext (set eq, Compared)), (set eq, Compared)))),
            (Of<"ADC", s, "ri">.I $a, 0, BelowOne)>;
  def : Pat<(s.Ty (add $a, !if(!eq(s, S64), (zext (set ne, Compared)), (set ne, Compared)))),
            (Of<"SBB", s, "ri">.I $a, -1, BelowOne)>;
}
foreach s = ValueSizes in
  foreach tested = ValueSizes in
    defm : CountingZeros<s, tested>;

class TwoWords<Op op, Inst first, Kind otherHigh, Inst second>
  : Macro<(outs GR64:$h, (early GR64:$l)), (ins (tied $ah, $h), (tied $al, $l), otherHigh:$bh, GR64:$bl),
          (seq (first $l, $l, $bl), (second $h, $h, $bh)), (op $ah, $al, $bh, $bl)> {
  let WritesFlags = true;
}
def ADD_WIDErr : TwoWords<add_wide, ADD64rr, GR64, ADC64rr>;
def ADD_WIDEri : TwoWords<add_wide, ADD64rr, simm32, ADC64ri>;
def SUB_WIDErr : TwoWords<sub_wide, SUB64rr, GR64, SBB64rr>;
def SUB_WIDEri : TwoWords<sub_wide, SUB64rr, simm32, SBB64ri>;
