// Integer arithmetic and logic. Where the upper half of the inputs can't reach the lower half of the result, one
// instruction serves both i32 and i64.

class Arithmetic<string name, int extended, RegClass regs, dag pattern = (none)>
  : Inst<(outs regs:$d), (ins regs:$a, regs:$b), name#" $d, $a, $b", XForm<31, RD, RA, RB, extended>.Bits, pattern>;
class ArithmeticImmediate<string name, int primary, RegClass source, dag pattern = (none)>
  : Inst<(outs GPR:$d), (ins source:$a, simm16:$k), name#" $d, $a, $k", DForm<primary, RD, RA, IMM>.Bits, pattern>;

def ADD : Arithmetic<"add", 266, GPR, (add $a, $b)>;
def SUBF : Arithmetic<"subf", 40, GPR, (sub $b, $a)>;
def ADDC : Arithmetic<"addc", 10, GPR>;
def ADDE : Arithmetic<"adde", 138, GPR>;
def SUBFC : Arithmetic<"subfc", 8, GPR>;
def SUBFE : Arithmetic<"subfe", 136, GPR>;
def MULLW : Arithmetic<"mullw", 235, GPR32, (mul $a, $b)>;
def MULLD : Arithmetic<"mulld", 233, GPR64, (mul $a, $b)>;
def MULHW : Arithmetic<"mulhw", 75, GPR32, (smulhi $a, $b)>;
def MULHD : Arithmetic<"mulhd", 73, GPR64, (smulhi $a, $b)>;
def MULHWU : Arithmetic<"mulhwu", 11, GPR32, (umulhi $a, $b)>;
def MULHDU : Arithmetic<"mulhdu", 9, GPR64, (umulhi $a, $b)>;
def DIVW : Arithmetic<"divw", 491, GPR32, (sdiv $a, $b)>;
def DIVD : Arithmetic<"divd", 489, GPR64, (sdiv $a, $b)>;
def DIVWU : Arithmetic<"divwu", 459, GPR32, (udiv $a, $b)>;
def DIVDU : Arithmetic<"divdu", 457, GPR64, (udiv $a, $b)>;
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", XForm<31, RD, RA, Unused, 104>.Bits, (sub 0, $a)>;

// `mullw` gives all 64 bits of the product.
def MULLW_whole : Macro<(outs GPR64:$d), (ins GPR32:$a, GPR32:$b), (MULLW $d, $a, $b), (mul (sext $a), (sext $b))>;

// The carry between two words lives only inside a macro.
class TwoWords<Op op, Inst first, Inst second>
  : Macro<(outs GPR64:$h, (early GPR64:$l)), (ins GPR64:$ah, GPR64:$al, GPR64:$bh, GPR64:$bl),
          (seq (first $l, $bl, $al), (second $h, $bh, $ah)), (op $ah, $al, $bh, $bl)>;
def ADD_WIDE : TwoWords<add_wide, ADDC, ADDE>;
def SUB_WIDE : TwoWords<sub_wide, SUBFC, SUBFE>;

def ADDI : ArithmeticImmediate<"addi", 14, GPRor0, (add $a, $k)>;
def ADDIS : ArithmeticImmediate<"addis", 15, GPRor0>;
def ADDIC : ArithmeticImmediate<"addic", 12, GPR>;
def SUBFIC : ArithmeticImmediate<"subfic", 8, GPR, (sub $k, $a)>;
def MULLI : ArithmeticImmediate<"mulli", 7, GPR, (mul $a, $k)>;

// What `addis` and `addi` can add together.
def two_halves : Between<-2147483648, 0x7fff7fff>;
def : Pat<(add GPR:$a, signed_high:$k), (ADDIS $a, (high_adjusted $k))>;
def : Pat<(add GPR:$a, two_halves:$k), (ADDI (ADDIS $a, (high_adjusted $k)), (signed_half $k))>;

// Logical instructions have their result in the second field.
class Logical<string name, int extended, dag pattern, RegClass result = GPR, RegClass first = GPR>
  : Inst<(outs result:$d), (ins first:$a, GPR:$b), name#" $d, $a, $b", XForm<31, RA, RD, RB, extended>.Bits, pattern>;
class LogicalImmediate<string name, int primary, dag pattern = (none), RegClass result = GPR>
  : Inst<(outs result:$d), (ins GPR:$a, uimm16:$k), name#" $d, $a, $k", DForm<primary, RA, RD, IMM>.Bits, pattern>;
class Unary<string name, int extended, RegClass result, RegClass source, Op op>
  : Inst<(outs result:$d), (ins source:$a), name#" $d, $a", XForm<31, RA, RD, Unused, extended>.Bits, (op $a)>;

def AND : Logical<"and", 28, (and $a, $b)>;
def OR : Logical<"or", 444, (or $a, $b)>;
def XOR : Logical<"xor", 316, (xor $a, $b)>;
def ANDC : Logical<"andc", 60, (and $a, (xor $b, -1))>;
def ORC : Logical<"orc", 412, (or $a, (xor $b, -1))>;
def NAND : Logical<"nand", 476, (xor (and $a, $b), -1)>;
def NOR : Logical<"nor", 124, (xor (or $a, $b), -1)>;
def EQV : Logical<"eqv", 284, (xor (xor $a, $b), -1)>;
def MR : Inst<(outs GPR:$d), (ins GPR:$a), "mr $d, $a", XForm<31, RA, RD, RA, 444>.Bits>;
def : Pat<(xor GPR:$a, -1), (NOR $a, $a)>;

multiclass Halves<string name, int primary, Op op> {
  def I : LogicalImmediate<name#"i", primary, (op $a, $k)>;
  def IS : LogicalImmediate<name#"is", !add(primary, 1)>;
  defvar Lower = !cast<Inst>(NAME#"I");
  defvar Upper = !cast<Inst>(NAME#"IS");
  def : Pat<(op GPR:$a, unsigned_high:$k), (Upper $a, (cut $k, 31, 16))>;
  def : Pat<(i32 (op GPR32:$a, signed_high:$k)), (Upper $a, (cut $k, 31, 16))>;
  def : Pat<(op GPR:$a, uimm32:$k), (Lower (Upper $a, (cut $k, 31, 16)), (cut $k, 15, 0))>;
}
defm OR : Halves<"or", 24, or>;
defm XOR : Halves<"xor", 26, xor>;

let WritesFlags = true in {
  def ANDI : LogicalImmediate<"andi.", 28, (none), Clean>;
  def ANDIS : LogicalImmediate<"andis.", 29, (none), Clean>;
}

def EXTSB : Unary<"extsb", 954, GPR, GPR, sext8>;
def EXTSH : Unary<"extsh", 922, GPR, GPR, sext16>;
def EXTSW : Unary<"extsw", 986, GPR64, GPR32, sext>;
def : Pat<(i64 (sext (sext8 GPR32:$a))), (EXTSB $a)>;
def : Pat<(i64 (sext (sext16 GPR32:$a))), (EXTSH $a)>;

def : Pat<(trunc $a), (same $a)>;
