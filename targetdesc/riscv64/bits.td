// Logic and shifts. The base set has no extension of narrow values and no bit fields, so pairs of shifts do for both.

def AND : Binary<"and", Bitwise, Bitwise, InPlace<OP, 7, 0, 3, true>.Bits, (and $a, $b)>;
def OR : Binary<"or", Bitwise, Bitwise, InPlace<OP, 6, 0, 2, true>.Bits, (or $a, $b)>;
def XOR : Binary<"xor", Bitwise, Bitwise, InPlace<OP, 4, 0, 1, true>.Bits, (xor $a, $b)>;

defvar IsShortInPlace = (all Short:$d, (equal $d, $a));
class AndImmediate<RegClass result, Imm mask> : WithImmediate<"andi", result, Bitwise, mask,
  (when (all IsShortInPlace, simm6:$i), CIFormat<1, 4, (cat 0b10, (u3 $d))>.Bits, IFormat<OP_IMM, 7>.Bits),
  (and $a, $i)>;
def ANDI_low : AndImmediate<Extended, uimm11>;
def ANDI : AndImmediate<Bitwise, simm12>;
def ORI : WithImmediate<"ori", Bitwise, Bitwise, simm12, IFormat<OP_IMM, 6>.Bits, (or $a, $i)>;
def XORI : WithImmediate<"xori", Bitwise, Bitwise, simm12, IFormat<OP_IMM, 4>.Bits, (xor $a, $i)>;

defm SLL : BothSizes<"sll", 1, 0, shl>;
defm SRL : BothSizes<"srl", 5, 0, lshr>;
defm SRA : BothSizes<"sra", 5, 0x20, ashr>;

def amount : Between<1, 63>;
class ShiftFormat<int opcode, int funct3, int isSigned>
  : IFormat<opcode, funct3, (cat 0b0, (u1 isSigned), 0b0000, (u6 $i))>;
class RightShift<string name, RegClass result, Imm amounts, int isSigned, Op op>
  : WithImmediate<name, result, GPR, amounts,
                  (when IsShortInPlace, CIFormat<1, 4, (cat (u2 isSigned), (u3 $d))>.Bits,
                        ShiftFormat<OP_IMM, 5, isSigned>.Bits), (i64 (op $a, $i))>;
class WordShift<string name, int funct3, int isSigned, Op op>
  : WithImmediate<name, Extended, GPR, within_word, ShiftFormat<OP_IMM_32, funct3, isSigned>.Bits, (i32 (op $a, $i))>;

def SLLI : WithImmediate<"slli", GPR, GPR, amount,
  (when (equal $d, $a), CIFormat<2, 0>.Bits, ShiftFormat<OP_IMM, 1, 0>.Bits), (i64 (shl $a, $i))>;
// What is left by a long shift is an extended word.
def SRLI_long : RightShift<"srli", Extended, Between<33, 63>, 0, lshr>;
def SRAI_long : RightShift<"srai", Extended, Between<32, 63>, 1, ashr>;
def SRLI : RightShift<"srli", GPR, amount, 0, lshr>;
def SRAI : RightShift<"srai", GPR, amount, 1, ashr>;
def SLLIW : WordShift<"slliw", 1, 0, shl>;
def SRLIW : WordShift<"srliw", 5, 0, lshr>;
def SRAIW : WordShift<"sraiw", 5, 1, ashr>;

// A shift looks at no more bits of its amount than it needs.
foreach shift = [SLL, SRL, SRA] in {
  defvar op = !getdagop<Op>(!getdagarg<dag>(shift.Pattern, 0));
  def : Pat<(op i64:$a, (and GPR:$b, 63)), (shift $a, $b)>;
  def : Pat<(op i64:$a, (zext GPR:$b)), (shift $a, $b)>;
  def : Pat<(op i32:$a, (and GPR:$b, 31)), (!cast<Inst>(shift#"W") $a, $b)>;
}

def : Pat<(sext8 GPR:$a), (SRAI_long (SLLI $a, 56), 56)>;
def : Pat<(sext16 GPR:$a), (SRAI_long (SLLI $a, 48), 48)>;
def : Pat<(zext GPR:$a), (SRLI (SLLI $a, 32), 32)>;
def : Pat<(shl (zext GPR:$a), within_word:$i), (SRLI (SLLI $a, 32), (difference 32, $i))>;
def : Pat<(shl (zext GPR:$a), Between<32, 63>:$i), (SLLI $a, $i)>;

class LowOnes<int least, int most>
  : Imm<low_mask.Fits # " && (" # least # "..=" # most # ").contains(&v.count_ones())">;
def short_ones : LowOnes<12, 31>;
def long_ones : LowOnes<32, 63>;
def high_ones : Imm<[{ v < -1 << 31 && v.wrapping_neg().count_ones() == 1 }]>;
def : Pat<(and GPR:$a, short_ones:$i), (SRLI_long (SLLI $a, (leading_zeros $i)), (leading_zeros $i))>;
def : Pat<(and GPR64:$a, long_ones:$i), (SRLI (SLLI $a, (leading_zeros $i)), (leading_zeros $i))>;
def : Pat<(and GPR64:$a, high_ones:$i), (SLLI (SRLI $a, (lowest_one $i)), (lowest_one $i))>;

def : Pat<(mul GPR64:$a, power_of_two_plus_one:$i), (ADD (SLLI $a, (highest_one $i)), $a)>;
def : Pat<(mul GPR32:$a, power_of_two_plus_one:$i), (ADDW (SLLI $a, (highest_one $i)), $a)>;
