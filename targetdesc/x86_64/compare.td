// Integer comparisons.

let WritesFlags = true in foreach s = AllSizes in {
  defvar isValue = !ge(s.Width, 32);
  defvar forms = AluEncodings<s, 7>;
  defvar compare = "cmp" # s.Suffix;
  def CMP#s.Width#rr : Inst<(outs), (ins s.Regs:$rm, s.Regs:$r), compare#" $r, $rm", forms.ToRM,
                            !if(isValue, (cmp $rm, $r), (none))>;
  def CMP#s.Width#ri : Inst<(outs), (ins s.Regs:$rm, s.Immediate:$i), compare#" $$$i, $rm", forms.RegisterImmediate,
                            !if(isValue, (cmp $rm, $i), (none))>;
  def CMP#s.Width#rm : Inst<(outs), (ins s.Regs:$r, Mem:$rm), compare#" $rm, $r", forms.FromRM,
                            !if(isValue, (cmp $r, s.Loaded), (none))>;
  let Cost = 0 in
  def CMP#s.Width#mr : Inst<(outs), (ins Mem:$rm, s.Regs:$r), compare#" $r, $rm", forms.ToRM,
                            !if(isValue, (cmp s.Loaded, $r), (none))>;
  def CMP#s.Width#mi : Inst<(outs), (ins Mem:$rm, s.Immediate:$i), compare#" $$$i, $rm", forms.MemoryImmediate,
                            !if(isValue, (cmp s.Loaded, $i), (none))>;

  defvar test = "test" # s.Suffix;
  defvar byImmediate = (seq SizedM<s, 0xF6, 0>.Body, s.ImmediateField);
  def TEST#s.Width#rr : Inst<(outs), (ins s.Regs:$rm, s.Regs:$r), test#" $r, $rm", SizedRM<s, 0x84>.Body,
                             !if(isValue, (cmp (and $rm, $r), 0), (none))>;
  def TEST#s.Width#mr : Inst<(outs), (ins Mem:$rm, s.Regs:$r), test#" $r, $rm", SizedRM<s, 0x84>.Body,
                             !if(isValue, (cmp (and s.Loaded, $r), 0), (none))>;
  def TEST#s.Width#ri : Inst<(outs), (ins s.Regs:$rm, s.Immediate:$i), test#" $$$i, $rm",
                             AccumulatorForm<s, 0xA8, byImmediate>.Body, !if(isValue, (cmp (and $rm, $i), 0), (none))>;
  def TEST#s.Width#mi : Inst<(outs), (ins Mem:$rm, s.Immediate:$i), test#" $$$i, $rm", byImmediate,
                             !if(isValue, (cmp (and s.Loaded, $i), 0), (none))>;
}

// `test` leaves the same flags as a comparison with zero. As one operand, the value can still be read from its slot.
foreach s = ValueSizes in {
  let WritesFlags = true, Cost = 0 in {
    def SIGN#s.Width#r : Macro<(outs), (ins s.Regs:$a), (Of<"TEST", s, "rr">.I $a, $a), (cmp $a, 0)>;
    def SIGN#s.Width#m : Macro<(outs), (ins Mem:$rm), (Of<"CMP", s, "mi">.I $rm, 0), (cmp s.Loaded, 0)>;
  }
  def : Pat<(ssub_overflows s.Ty:$a, $b), (Of<"CMP", s, "rr">.I $a, $b)>;
  def : Pat<(ssub_overflows s.Ty:$a, simm32:$i), (Of<"CMP", s, "ri">.I $a, $i)>;
}

// Extended bytes and words are compared as they are. `a` and `b` are two such registers, and `loads` loads one.
multiclass Narrow<Size s, AnyOf compare, Imm range, Op loads, dag a, dag b> {
  defvar loaded = (loads Mem:$rm);
  def : Pat<(compare a, b), (Of<"CMP", s, "rr">.I $a, $b)>;
  def : Pat<(compare loaded, b), (Of<"CMP", s, "mr">.I $rm, $b)> { let Cost = 0; }
  def : Pat<(compare a, loaded), (Of<"CMP", s, "rm">.I $a, $rm)>;
  def : Pat<(compare loaded, range:$i), (Of<"CMP", s, "mi">.I $rm, (s.Wrap $i))>;
  let Cost = -2 in def : Pat<(compare a, 0), (Of<"TEST", s, "rr">.I $a, $a)>;
  let Cost = -1 in def : Pat<(compare a, range:$i), (Of<"CMP", s, "ri">.I $a, (s.Wrap $i))>;
}
def cmp_zero_extended : AnyOf<[cmp_equal, cmp_unsigned]>;
defm : Narrow<S8, cmp_zero_extended, uimm8, zload8, (and $a, 0xFF), (and $b, 0xFF)>;
defm : Narrow<S16, cmp_zero_extended, uimm16, zload16, (and $a, 0xFFFF), (and $b, 0xFFFF)>;
// Sign extension keeps the unsigned order too.
defm : Narrow<S8, cmp, simm8, sload8, (sext8 $a), (sext8 $b)>;
defm : Narrow<S16, cmp, simm16, sload16, (sext16 $a), (sext16 $b)>;

// A mask is tested in the fewest bytes that hold it.
def any_load : AnyOf<[load, zload8, zload16, zload32, sload8, sload16]>;
let Cost = 0 in {
  def : Pat<(cmp_equal (and $a, uimm8:$i), 0), (TEST8ri $a, (low_byte $i))>;
  def : Pat<(cmp_equal (and (any_load Mem:$rm), uimm8:$i), 0), (TEST8mi $rm, (low_byte $i))>;
  def : Pat<(cmp_equal (and (zload16 Mem:$rm), uimm16:$i), 0), (TEST16mi $rm, (low_word $i))>;
  def : Pat<(cmp_equal (i64 (and $a, uimm32:$i)), 0), (TEST32ri $a, (low_long $i))>;
}
