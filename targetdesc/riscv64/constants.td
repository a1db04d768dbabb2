// Integer constants.

def short_upper : Imm<[{ matches!(v, 1..32 | 0xfffe0..0x100000) }]>;
defvar UpperBits = (cat (u20 $i), (u5 $d), 0b0110111);
def LUI : Inst<(outs GPR:$d), (ins uimm20:$i), "lui $d, $i",
               (when SP:$d, UpperBits, short_upper:$i, CIFormat<1, 3>.Bits, UpperBits)>;

def significand : Calc<[{ v >> v.trailing_zeros().min(63) }]>;
def upper_half : Calc<[{ v.wrapping_sub(i64::from(v as i32)) >> 32 }]>;
def shifted_word : Imm<[{
  let high = v.wrapping_sub(v << 52 >> 52);
  i32::try_from(high >> high.trailing_zeros().min(63)).is_ok()
}]>;

let Remat = true in {
  def LI : Inst<(outs Extended:$d), (ins simm12:$i), "li $d, $i",
                (when simm6:$i, CIFormat<1, 2>.Bits, (cat (u12 $i), (u8 0), (u5 $d), (u7 OP_IMM))), (constant $i)>;
  def LI32 : Macro<(outs Extended:$d), (ins simm32:$i), (when simm12:$i, (LI $d, $i), (seq
    (LUI $d, (cut (upper_part $i), 31, 12)),
    (when (lower_part $i), (ADDIW $d, $d, (lower_part $i))))), (constant $i)>;
  def LI64 : Macro<(outs GPR64:$d), (ins imm64:$i), (when
    simm32:$i, (LI32 $d, $i),
    long_ones:$i, (seq (LI $d, -1), (SRLI $d, $d, (leading_zeros $i))),
    shifted_word:$i, (seq (LI32 $d, (significand (upper_part $i))), (SLLI $d, $d, (lowest_one (upper_part $i))),
                          (when (lower_part $i), (ADDI $d, $d, (lower_part $i)))),
    (seq (LI32 $d, (upper_half $i)), (SLLI $d, $d, 32), (LI32 T1, (signed_word $i)), (ADD $d, $d, T1))),
    (constant $i)>;
}

def ADD_CONSTANT : Macro<(outs GPR:$d), (ins GPR:$a, simm32:$i),
                         (when simm12:$i, (ADDI $d, $a, $i), (seq (LI32 T1, $i), (ADD $d, $a, T1)))>;
