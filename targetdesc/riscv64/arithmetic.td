// Integer arithmetic. An operation on i32 uses the instruction for words, which ignores the upper halves.

def MV : Inst<(outs GPR:$d), (ins GPR:$a), "mv $d, $a", CRFormat<8, (same $d), (same $a)>.Bits>;

def zero_immediate : Between<0, 0>;
def stack_adjustment : Multiples<16, -512, 496>;
def stack_offset : Multiples<4, 4, 1020>;
def ADDI : WithImmediate<"addi", GPR, GPR, simm12, (when
  zero_immediate:$i, MV.Body,
  (all (equal $d, $a), simm6:$i), CIFormat<1, 0>.Bits,
  (all SP:$d, SP:$a, stack_adjustment:$i),
    (cat 0b011, (cut $i, 9, 9), (u5 SP), (cut $i, 4, 4), (cut $i, 6, 6), (cut $i, 8, 7), (cut $i, 5, 5), 0b01),
  (all Short:$d, SP:$a, stack_offset:$i),
    (cat 0b000, (cut $i, 5, 4), (cut $i, 9, 6), (cut $i, 2, 2), (cut $i, 3, 3), (u3 $d), 0b00),
  IFormat<OP_IMM, 0>.Bits), (i64 (add $a, $i))>;
def ADDIW : WithImmediate<"addiw", Extended, GPR, simm12,
  (when (all (equal $d, $a), simm6:$i), CIFormat<1, 1>.Bits, IFormat<OP_IMM_32, 0>.Bits), (i32 (add $a, $i))>;

def ADD : Binary<"add", GPR, GPR, (when (equal $d, $a), CRFormat<9, (same $d), (same $b)>.Bits,
                                        (equal $d, $b), CRFormat<9, (same $d), (same $a)>.Bits,
                                        RFormat<OP, 0, 0>.Bits), (i64 (add $a, $b))>;
def ADDW : Binary<"addw", Extended, GPR, InPlace<OP_32, 0, 0, 1, true>.Bits, (i32 (add $a, $b))>;
def SUB : Binary<"sub", GPR, GPRz, InPlace<OP, 0, 0x20, 0, false>.Bits, (i64 (sub $a, $b))>;
def SUBW : Binary<"subw", Extended, GPRz, InPlace<OP_32, 0, 0x20, 0, false>.Bits, (i32 (sub $a, $b))>;

// Two additions are shorter than building the constant.
def twice_simm12 : Imm<[{ (-4096..-2048).contains(&v) || (2048..4095).contains(&v) }]>;
def first_step : Calc<[{ v.clamp(-2048, 2047) }]>;
class AddsTwice<Type type, Inst last>
  : Pat<(add type:$a, twice_simm12:$i), (last (ADDI $a, (first_step $i)), (difference $i, (first_step $i)))>;
def : AddsTwice<i64, ADDI>;
def : AddsTwice<i32, ADDIW>;

// An operation on both sizes that has no compressed form. The one on words has a `w` after its name.
multiclass BothSizes<string name, int funct3, int funct7, Op op> {
  def "" : Binary<name, GPR, GPR, RFormat<OP, funct3, funct7>.Bits, (i64 (op $a, $b))>;
  def W : Binary<name#"w", Extended, GPR, RFormat<OP_32, funct3, funct7>.Bits, (i32 (op $a, $b))>;
}
defm MUL : BothSizes<"mul", 0, 1, mul>;
defm DIV : BothSizes<"div", 4, 1, sdiv>;
defm DIVU : BothSizes<"divu", 5, 1, udiv>;
defm REM : BothSizes<"rem", 6, 1, srem>;
defm REMU : BothSizes<"remu", 7, 1, urem>;
def MULH : Binary<"mulh", GPR, GPR, RFormat<OP, 1, 1>.Bits, (i64 (smulhi $a, $b))>;
def MULHU : Binary<"mulhu", GPR, GPR, RFormat<OP, 3, 1>.Bits, (i64 (umulhi $a, $b))>;

def SEXTW : Inst<(outs Extended:$d), (ins GPR:$a), "sext.w $d, $a",
                 (when (equal $d, $a), (cat 0b0010, (u5 $d), 0b0000001), IFormat<OP_IMM_32, 0, (u12 0)>.Bits),
                 (sext $a)>;
def : Pat<(trunc GPR64:$a), (same $a)>;
def : Pat<(sext (trunc (add GPR64:$a, simm12:$i))), (ADDIW $a, $i)>;
def : Pat<(sext (trunc (add GPR64:$a, GPR64:$b))), (ADDW $a, $b)>;
def : Pat<(sext (trunc (sub GPR64:$a, GPR64:$b))), (SUBW $a, $b)>;
