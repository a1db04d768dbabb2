// There are no flags, so each pattern takes a comparison together with what uses it.

def SLT : Binary<"slt", Extended, Extendedz, RFormat<OP, 2, 0>.Bits, (none)>;
def SLTU : Binary<"sltu", Extended, Extendedz, RFormat<OP, 3, 0>.Bits, (none)>;
def SLTI : WithImmediate<"slti", Extended, Extended, simm12, IFormat<OP_IMM, 2>.Bits>;
def SLTIU : WithImmediate<"sltiu", Extended, Extended, simm12, IFormat<OP_IMM, 3>.Bits>;

// `truth` gives 1 if the condition holds, and 0 if its opposite does.
multiclass Sets<Condition condition, Condition otherwise, dag comparison, dag truth> {
  def : Pat<(set condition, comparison), truth>;
  def : Pat<(set otherwise, comparison), (XORI truth, 1)>;
}

def below_simm12 : Imm<[{ (-2049..2047).contains(&v) && v != -1 && v != 0 }]>;
multiclass Orders<Op op, Inst less, Inst lessThanImmediate, list<Condition> c> {
  defm : Sets<c[0], c[1], (op GPR:$a, GPR:$b), (less $a, $b)>;
  defm : Sets<c[2], c[3], (op GPR:$a, GPR:$b), (less $b, $a)>;
  defm : Sets<c[0], c[1], (op GPR:$a, simm12:$i), (lessThanImmediate $a, $i)>;
  defm : Sets<c[3], c[2], (op GPR:$a, below_simm12:$i), (lessThanImmediate $a, (sum $i, 1))>;
}
defm : Orders<cmp_signed, SLT, SLTI, [slt, sge, sgt, sle]>;
defm : Orders<cmp_unsigned, SLTU, SLTIU, [ult, uge, ugt, ule]>;

// Two values are equal if `difference` is zero.
multiclass Equalities<dag comparison, dag difference> {
  def : Pat<(set eq, comparison), (SLTIU difference, 1)>;
  def : Pat<(set ne, comparison), (SLTU ZERO, difference)>;
}
def negated_simm12 : Between<-2047, 2048>;
defm : Equalities<(cmp_equal GPR:$a, 0), (same $a)>;
defm : Equalities<(cmp_equal GPR64:$a, negated_simm12:$i), (ADDI $a, (negated $i))>;
defm : Equalities<(cmp_equal GPR32:$a, negated_simm12:$i), (ADDIW $a, (negated $i))>;
defm : Equalities<(cmp_equal GPR64:$a, GPR64:$b), (XOR $a, $b)>;
defm : Equalities<(cmp_equal GPR32:$a, GPR32:$b), (SUBW $a, $b)>;

// A mask that `andi` can't take is tested by shifting the rest out.
def high_bit : Imm<[{ v >= 2048 && v.count_ones() == 1 }]>;
foreach c = [[eq, sge], [ne, slt]] in
  def : Pat<(br_if c[0], (cmp_equal (and GPR:$a, high_bit:$i), 0), branch9:$target),
            (BRANCH c[1], (SLLI $a, (leading_zeros $i)), ZERO, $target)>;
def : Pat<(br_if Equality:$c, (cmp_equal (and GPR:$a, LowOnes<12, 63>:$i), 0), branch9:$target),
          (BRANCH $c, (SLLI $a, (leading_zeros $i)), ZERO, $target)>;

// A choice is a branch around the instruction that replaces $kept.
class Select<RegClass regs, dag other, dag replace, dag pattern>
  : Macro<(outs regs:$d), !con((ins Cond:$c, Extended:$a, Extendedz:$b, (tied $kept, $d)), other),
          (seq (BRANCH_near $c, $a, $b, $done), replace, (label $done)), pattern>;
class SelectRegister<RegClass regs, Inst copy>
  : Select<regs, (ins regs:$other), (copy $d, $other), (select $c, (cmp $a, $b), $kept, $other)>;

def SELECT : SelectRegister<Bitwise, MV>;
def SELECT_constant : Select<Bitwise, (ins simm32:$i), (LI32 $d, $i), (select $c, (cmp $a, $b), $kept, $i)>;
def : Pat<(select Cond:$c, (cmp GPR:$a, GPR:$b), simm32:$i, GPR:$kept),
          (SELECT_constant (opposite $c), $a, $b, $kept, $i)> { let Cost = 2; }
