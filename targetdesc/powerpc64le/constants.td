// Integer constants, in one to five instructions.

def WORD_CONSTANT : Macro<(outs GPR:$d), (ins simm32:$value),
  (when simm16:$value, (ADDI $d, ZERO, $value),
    (seq (ADDIS $d, ZERO, (shifted_right $value, 16)), (when (cut $value, 15, 0), (ORI $d, $d, (cut $value, 15, 0)))))>;

def is_word : Calc<[{ i64::from(i32::try_from(v).is_ok()) }]>;
// The value without its trailing zeros, and with ones for its leading zeros: `rldic` restores both.
def core_bits : Calc<[{ v.wrapping_shl(v.leading_zeros()).wrapping_shr(v.leading_zeros() + v.trailing_zeros()) }]>;

defvar FromCore = (seq (WORD_CONSTANT $d, (core_bits $value)),
                       (RLDIC $d, $d, (lowest_one $value), (leading_zeros $value)));
defvar FromHalves = (seq
  (WORD_CONSTANT $d, (shifted_right $value, 32)),
  (when (shifted_right $value, 32), (RLDICR $d, $d, 32, 31)),
  (when (cut $value, 31, 16), (ORIS $d, $d, (cut $value, 31, 16))),
  (when (cut $value, 15, 0), (ORI $d, $d, (cut $value, 15, 0))));

let Remat = true in
  def CONSTANT : Macro<(outs GPR:$d), (ins imm64:$value),
    (when simm32:$value, (WORD_CONSTANT $d, $value), (when (is_word (core_bits $value)), FromCore, FromHalves)),
    (constant $value)>;
