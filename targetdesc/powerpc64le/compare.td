// Comparisons, which all go to CR0, and the values that depend on them.

// A condition is one bit of CR0, set or clear. Its field is that bit's number, plus 4 if it has to be set.
defvar SetNames = ["lt", "gt", "eq", "un"];
defvar ClearNames = ["ge", "le", "ne", "nu"];
defvar Meanings = [[slt, ult, folt], [sgt, ugt, fogt, overflow], [eq, foeq], [funo]];
defvar Opposites = [[sge, uge, fuge], [sle, ule, fule, no_overflow], [ne, fune], [ford]];
class Conditions<list<list<Condition>> byBit, list<string> names, int plus> {
  list<Choice> Members = !listflatten(!foreach(n, [0, 1, 2, 3],
                                               !foreach(c, byBit[n], Choice<c, names[n], !add(n, plus)>)));
}
def Cond : Choices<!listconcat(Conditions<Meanings, SetNames, 4>.Members,
                               Conditions<Opposites, ClearNames, 0>.Members)>;
def BitSet : Choices<Conditions<Meanings, ["0", "1", "2", "3"], 0>.Members>;
def BitClear : Choices<Conditions<Opposites, ClearNames, 0>.Members>;

def signed_or_equal : AnyOf<[cmp_signed, cmp_equal]>;
def unsigned_or_equal : AnyOf<[cmp_unsigned, cmp_equal]>;

let WritesFlags = true in {
  multiclass Comparisons<string size, int isWide, RegClass regs> {
    defvar Size = (same isWide);
    def CMP#NAME : Inst<(outs), (ins regs:$a, regs:$b), "cmp"#size#" $a, $b", XForm<31, Size, RA, RB, 0>.Bits,
                        (signed_or_equal $a, $b)>;
    def CMPL#NAME : Inst<(outs), (ins regs:$a, regs:$b), "cmpl"#size#" $a, $b", XForm<31, Size, RA, RB, 32>.Bits,
                         (cmp_unsigned $a, $b)>;
    def CMP#NAME#I : Inst<(outs), (ins regs:$a, simm16:$k), "cmp"#size#"i $a, $k", DForm<11, Size, RA, IMM>.Bits,
                          (signed_or_equal $a, $k)>;
    def CMPL#NAME#I : Inst<(outs), (ins regs:$a, uimm16:$k), "cmpl"#size#"i $a, $k", DForm<10, Size, RA, IMM>.Bits,
                           (unsigned_or_equal $a, $k)>;
  }
  defm W : Comparisons<"w", 0, GPR32>;
  defm D : Comparisons<"d", 1, GPR64>;

  def TEST_LOW : Macro<(outs), (ins GPR:$a, uimm16:$k), (ANDI R0, $a, $k), (cmp_equal (and $a, $k), 0)>;
  def TEST_HIGH : Macro<(outs), (ins GPR:$a, unsigned_high:$k), (ANDIS R0, $a, (cut $k, 31, 16)),
                        (cmp_equal (and $a, $k), 0)>;
  def TEST : Inst<(outs), (ins GPR64:$a, GPR64:$b), "and. 0, $a, $b", XForm<31, RA, Unused, RB, 28, 1>.Bits,
                  (cmp_equal (and $a, $b), 0)>;
  def EQUALS_WORD : Macro<(outs), (ins GPR32:$a, simm32:$k),
                          (seq (XORIS R0, $a, (cut $k, 31, 16)), (CMPLWI R0, (cut $k, 15, 0))), (cmp_equal $a, $k)>;

  // Overflow is "greater than". A sum overflows if its sign differs from that of both its terms.
  multiclass Overflows<RegClass regs, Inst compare, Inst multiply, Inst signedHigh, Inst unsignedHigh, Inst shift,
                       int last> {
    defvar Inputs = (ins regs:$a, regs:$b);
    defvar BothDiffer = (seq (NAND R0, R0, R12), (compare R0, -1));
    defvar IsNotZero = (!cast<Inst>("CMPL"#NAME#"I") R0, 0);
    def SADDO#NAME : Macro<(outs), Inputs, (seq (ADD R0, $a, $b), (XOR R12, R0, $a), (XOR R0, R0, $b), BothDiffer),
                           (sadd_overflows $a, $b)>;
    def SSUBO#NAME : Macro<(outs), Inputs, (seq (SUBF R0, $b, $a), (XOR R12, $a, $b), (XOR R0, R0, $a), BothDiffer),
                           (ssub_overflows $a, $b)>;
    def UMULO#NAME : Macro<(outs), Inputs, (seq (unsignedHigh R0, $a, $b), IsNotZero), (umul_overflows $a, $b)>;
    def SMULO#NAME : Macro<(outs), Inputs,
      (seq (signedHigh R0, $a, $b), (multiply R12, $a, $b), (shift R12, R12, last), (XOR R0, R0, R12), IsNotZero),
      (smul_overflows $a, $b)>;
  }
  defm W : Overflows<GPR32, CMPWI, MULLW, MULHW, MULHWU, SRAWI, 31>;
  defm D : Overflows<GPR64, CMPDI, MULLD, MULHD, MULHDU, SRADI, 63>;
}

let ReadsFlags = true in {
  class IntegerSelect<RegClass result>
    : Inst<(outs result:$d), (ins BitSet:$c, GPRor0:$a, GPR:$b), "isel $d, $a, $b, $c",
           (cat (u6 31), (u5 $d), (u5 $a), (u5 $b), (u5 $c), (u5 15), 0b0)>;
  def ISEL : IntegerSelect<GPR>;
  def ISEL_boolean : IntegerSelect<Clean32>;
}
def : Pat<(select BitSet:$c, flags:$f, GPR:$a, GPR:$b), (ISEL $c, $a, $b, $f)>;
def : Pat<(select BitClear:$c, flags:$f, GPR:$a, GPR:$b), (ISEL (opposite $c), $b, $a, $f)>;
def : Pat<(set BitSet:$c, flags:$f), (ISEL_boolean $c, 1, (CONSTANT 0), $f)>;
def : Pat<(set BitClear:$c, flags:$f), (ISEL_boolean (opposite $c), ZERO, 1, $f)>;

// Equality needs no flags: only zero has as many leading zeros as bits.
class IsZero<Inst count, dag value, int shift> { dag Tree = (RLWINM (count value), !sub(32, shift), 31, 31); }
multiclass Equality<RegClass regs, Inst count, int shift> {
  def : Pat<(i32 (set eq, (cmp_equal regs:$a, 0))), IsZero<count, RA, shift>.Tree>;
  def : Pat<(i32 (set eq, (cmp_equal regs:$a, regs:$b))), IsZero<count, (XOR $a, $b), shift>.Tree>;
  def : Pat<(i32 (set eq, (cmp_equal regs:$a, uimm16:$k))), IsZero<count, (XORI $a, $k), shift>.Tree>;
}
defm : Equality<GPR32, CNTLZW, 5>;
defm : Equality<GPR64, CNTLZD, 6>;

def IS_NONZERO : Macro<(outs Clean32:$d), (ins GPR64:$a), (seq (ADDIC R0, $a, -1), (SUBFE $d, R0, $a)),
                       (set ne, (cmp_equal $a, 0))>;
def IS_BELOW : Macro<(outs Clean32:$d), (ins GPR64:$a, GPR64:$b),
                     (seq (SUBFC R0, $b, $a), (SUBFE R0, R0, R0), (NEG $d, R0)),
                     (set ult, (cmp_unsigned $a, $b))>;
