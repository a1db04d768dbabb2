// Adding and subtracting the outcome of an unsigned comparison, which is in the carry flag already.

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
