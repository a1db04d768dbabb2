// Conditions after `fcmp` that take two bits of CR0. Their "or" goes to the bit for equality.

class TwoBits<Condition condition, int first, int second>
  : Choice<condition, first # ", " # second, !or(!shl(first, 5), second)>;
def EitherSet : Choices<[TwoBits<fole, 0, 2>, TwoBits<foge, 1, 2>, TwoBits<fone, 0, 1>]>;
def BothClear : Choices<[TwoBits<fugt, 0, 2>, TwoBits<fult, 1, 2>, TwoBits<fueq, 0, 1>]>;

let WritesFlags = true in {
  def CROR : Inst<(outs), (ins EitherSet:$c), "cror 2, $c", (cat (u6 19), (u5 2), (u10 $c), (u10 449), 0b0)>;
  def FCMP_EITHER : Macro<(outs), (ins EitherSet:$c, FPR:$x, FPR:$y), (seq (FCMPU $x, $y), (CROR $c))>;
}

// The condition holds if the bit for equality then says `asked`.
multiclass FromTwoBits<Choices conditions, dag positive, Condition asked> {
  defvar Compared = (fcmp FPR:$x, FPR:$y);
  defvar Joined = (FCMP_EITHER positive, $x, $y);
  defvar IsSet = !eq(asked, foeq);
  def : Pat<(br_if conditions:$c, Compared, rel14:$target), (BC asked, $target, Joined)>;
  def : Pat<(set conditions:$c, Compared),
            !if(IsSet, (ISEL_boolean foeq, 1, (CONSTANT 0), Joined), (ISEL_boolean foeq, ZERO, 1, Joined))>;
  def : Pat<(select conditions:$c, Compared, GPR:$a, GPR:$b),
            !if(IsSet, (ISEL foeq, $a, $b, Joined), (ISEL foeq, $b, $a, Joined))>;
  def : Pat<(select conditions:$c, Compared, FPR:$a, FPR:$b), (SELECT_FLOAT asked, $a, $b, Joined)>;
  def : Pat<(select conditions:$c, Compared, VR:$a, VR:$b), (SELECT_VECTOR asked, $a, $b, Joined)>;
}
defm : FromTwoBits<EitherSet, (same $c), foeq>;
defm : FromTwoBits<BothClear, (opposite $c), fune>;
