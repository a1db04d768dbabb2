// Immediate operands, conditions, and the two sizes that integer instructions come in.

// Twelve bits, maybe shifted left by twelve.
def add_imm : Imm<[{ v & !0xfff == 0 || v & !0xfff000 == 0 }], [{ if v > 0xfff { 0x1000 | v >> 12 } else { v } }]>;
def negated_add_imm : Imm<[{ v < 0 && (v > -0x1000 || (v > -0x1000000 && v & 0xfff == 0)) }]>;

// One rotated run of ones, repeated every 2, 4, ... or 64 bits. `widened` is the 64-bit pattern that `v` stands for.
class LogicalImm<string inRange, string widened> : Imm<""> {
  defvar Runs = "let p = " # widened # "; let runs = (p ^ p.rotate_left(1)).count_ones() / 2;";
  let Fits = "{" # Runs # inRange # [{ && runs.is_power_of_two() && p.rotate_left(64 / runs) == p }] # "}";
  let Field = "{" # Runs # [{
    let (period, start) = (i64::from(64 / runs), i64::from((p & !p.rotate_left(1)).trailing_zeros()));
    (period & 64) << 6 | (-start & (period - 1)) << 6 | ((-2 * period) & 63) | i64::from(p.count_ones() / runs - 1)
  }] # "}";
}
def logical_imm32 : LogicalImm<"i32::try_from(v).is_ok()", "v << 32 | (v & 0xffff_ffff)">;
def logical_imm64 : LogicalImm<"v != 0", "v">;

class Size<Type type, RegClass regs, RegClass regsOrSp, RegClass anyType, Imm bitNumber, Imm logical> {
  Type Ty = type;
  RegClass R = regs;
  RegClass OrSp = regsOrSp;
  RegClass Any = anyType;
  Imm BitNumber = bitNumber;
  Imm Logical = logical;
  int Bits = !mul(type.Bytes, 8);
  int Last = !sub(Bits, 1);
  dag Sf = (u1 !div(type.Bytes, 8));  // The bit that says which size it is.
}
def W : Size<i32, GPR32, GPR32sp, AnyW, uimm5, logical_imm32>;
def X : Size<i64, GPR64, GPR64sp, AnyX, uimm6, logical_imm64>;
defvar Sizes = [W, X];

// The condition codes in the order of their numbers, and what each means after a comparison of integers or of floats.
defvar CodeNames = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
class Code<Condition condition, int number> : Choice<condition, CodeNames[number], number>;
def Cond : Choices<[
  Code<eq, 0>, Code<ne, 1>, Code<uge, 2>, Code<ult, 3>, Code<overflow, 6>, Code<no_overflow, 7>,
  Code<ugt, 8>, Code<ule, 9>, Code<sge, 10>, Code<slt, 11>, Code<sgt, 12>, Code<sle, 13>,
  Code<foeq, 0>, Code<fune, 1>, Code<folt, 4>, Code<fuge, 5>, Code<funo, 6>, Code<ford, 7>,
  Code<fugt, 8>, Code<fole, 9>, Code<foge, 10>, Code<fult, 11>, Code<fogt, 12>, Code<fule, 13>
]>;
