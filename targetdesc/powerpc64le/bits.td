// Shifts, rotations with masks, and bit counts. The instructions number bits from the most significant one.

multiclass Shift<string name, int extended, Op op, RegClass result, RegClass source> {
  def "" : Logical<name, extended, (op $a, $b), result, source>;
  if !eq(result.Types[0], i64) then
    def : Pat<(op GPR64:$a, (zext GPR32:$b)), (!cast<Inst>(NAME) $a, $b)>;
}
defm SLW : Shift<"slw", 24, shl, Clean32, GPR32>;
defm SRW : Shift<"srw", 536, lshr, Clean32, GPR32>;
defm SRAW : Shift<"sraw", 792, ashr, GPR32, GPR32>;
defm SLD : Shift<"sld", 27, shl, GPR64, GPR64>;
defm SRD : Shift<"srd", 539, lshr, GPR64, GPR64>;
defm SRAD : Shift<"srad", 794, ashr, GPR64, GPR64>;

def SRAWI : Inst<(outs GPR:$d), (ins GPR32:$a, uimm5:$k), "srawi $d, $a, $k", XForm<31, RA, RD, IMM, 824>.Bits,
                 (i32 (ashr $a, $k))>;
def SRADI : Inst<(outs GPR64:$d), (ins GPR64:$a, uimm6:$k), "sradi $d, $a, $k",
                 (cat (u6 31), (u5 $a), (u5 $d), (u5 $k), (u9 413), (cut $k, 5, 5), 0b0), (ashr $a, $k)>;
def : Pat<(i64 (sext (ashr GPR32:$a, uimm5:$k))), (SRAWI $a, $k)>;
def : Pat<(i64 (ashr (sext GPR32:$a), uimm5:$k)), (SRAWI $a, $k)>;

// Rotates the low word, and keeps its bits from $first to $last. The mask may wrap around.
class RotateWord<string name, int primary, RegClass result, dag kept = (ins)>
  : Inst<(outs result:$d), !con(kept, (ins GPR:$a, uimm5:$k, uimm5:$first, uimm5:$last)),
         name#" $d, $a, $k, $first, $last",
         (cat (u6 primary), (u5 $a), (u5 $d), (u5 $k), (u5 $first), (u5 $last), 0b0)>;
def RLWINM : RotateWord<"rlwinm", 21, Clean>;
def RLWINM_wrapping : RotateWord<"rlwinm", 21, GPR32>;
def RLWIMI : RotateWord<"rlwimi", 20, GPR32, (ins (tied $old, $d))>;
def ROTLW : Inst<(outs Clean32:$d), (ins GPR32:$a, GPR32:$b), "rotlw $d, $a, $b", XForm<23, RA, RD, RB, 31>.Bits,
                 (rotl $a, $b)>;

// Rotates all 64 bits. $edge is one end of the mask.
class RotateDouble<string name, int extended, dag kept = (ins)>
  : Inst<(outs GPR:$d), !con(kept, (ins GPR:$a, uimm6:$k, uimm6:$edge)), name#" $d, $a, $k, $edge",
         (cat (u6 30), (u5 $a), (u5 $d), (u5 $k), (u5 $edge), (cut $edge, 5, 5), (u3 extended), (cut $k, 5, 5), 0b0)>;
def RLDICL : RotateDouble<"rldicl", 0>;
def RLDICR : RotateDouble<"rldicr", 1>;
def RLDIC : RotateDouble<"rldic", 2>;
def RLDIMI : RotateDouble<"rldimi", 3, (ins (tied $old, $d))>;
def ROTLD : Inst<(outs GPR64:$d), (ins GPR64:$a, GPR64:$b), "rotld $d, $a, $b", XForm<30, RA, RD, RB, 8>.Bits,
                 (rotl $a, $b)>;

// Masks that are one run of ones.
class Run<string condition, string mask>
  : Imm<"{ let m = " # mask # "; " # condition
        # [{ && m != 0 && m & m.wrapping_add(m & m.wrapping_neg()) == 0 }] # "}">;
def word_run : Run<"v >> 32 == 0", "v">;
def signed_word_run : Run<simm32.Fits, "v as u32">;
def word_gap : Run<"v < 0 && v & 1 == 1", "!v as u32">;
def high_run : Run<"v < 0", "v">;
def double_run : Run<"v > 0", "v">;
def double_gap : Run<"v < 0 && v & 1 == 1", "!v">;

def first_in_word : Calc<[{ i64::from((v as u32).leading_zeros() & 31) }]>;
def last_in_word : Calc<[{ i64::from(!(v as u32).trailing_zeros() & 31) }]>;
def word_shifted_right : Calc<[{ i64::from((v as u32).wrapping_shr(w as u32)) }]>;

// $mask is one run in the low word, or nothing at all.
def ROTATE_AND_MASK : Macro<(outs Clean:$d), (ins GPR:$a, uimm5:$k, imm64:$mask),
  (when (signed_word $mask), (RLWINM $d, $a, $k, (first_in_word $mask), (last_in_word $mask)), (ADDI $d, ZERO, 0))>;

defvar WordRight = (masked (negated $k), 31);
defvar DoubleRight = (masked (negated $k), 63);
class WordField<dag from, dag rotation, dag mask> : Pat<(i32 from), (ROTATE_AND_MASK $a, rotation, mask)>;

defvar WordLeftShift = (shl GPR32:$a, uimm5:$k);
defvar WordRightShift = (lshr GPR32:$a, uimm5:$k);
defvar MaskedWord = (and GPR32:$a, signed_word_run:$mask);
def : WordField<WordLeftShift, IMM, (shifted_left -1, $k)>;
def : WordField<WordRightShift, WordRight, (word_shifted_right -1, $k)>;
def : WordField<(rotl GPR32:$a, uimm5:$k), IMM, (same -1)>;
def : WordField<MaskedWord, (same 0), (same $mask)>;
def : WordField<(and WordLeftShift, signed_word_run:$mask), IMM, (masked $mask, (shifted_left -1, $k))>;
def : WordField<(and WordRightShift, signed_word_run:$mask), WordRight, (masked $mask, (word_shifted_right -1, $k))>;
def : WordField<(and (rotl GPR32:$a, uimm5:$k), signed_word_run:$mask), IMM, (same $mask)>;
def : WordField<(shl MaskedWord, uimm5:$k), IMM, (shifted_left $mask, $k)>;
def : WordField<(lshr MaskedWord, uimm5:$k), WordRight, (word_shifted_right $mask, $k)>;
def : Pat<(and GPR32:$a, word_gap:$mask),
          (RLWINM_wrapping $a, 0, (sum (last_in_word (complement $mask)), 1),
           (sum (first_in_word (complement $mask)), -1))>;
def : Pat<(fshl GPR32:$high, GPR32:$a, uimm5:$k),
          (RLWIMI (ROTATE_AND_MASK $a, $k, (complement (shifted_left -1, $k))), $high, $k, 0, (difference 31, $k))>;

class DoubleField<dag from, dag to> : Pat<(i64 from), to>;
def ZERO_EXTEND : Macro<(outs GPR64:$d), (ins GPR32:$a), (RLDICL $d, $a, 0, 32), (zext $a)>;
def : DoubleField<(shl GPR64:$a, uimm6:$k), (RLDICR $a, $k, (difference 63, $k))>;
def : DoubleField<(lshr GPR64:$a, uimm6:$k), (RLDICL $a, DoubleRight, $k)>;
def : DoubleField<(rotl GPR64:$a, uimm6:$k), (RLDICL $a, $k, 0)>;
def : DoubleField<(and GPR64:$a, low_mask:$mask), (RLDICL $a, 0, (leading_zeros $mask))>;
def : DoubleField<(and GPR64:$a, high_run:$mask), (RLDICR $a, 0, (difference 63, (lowest_one $mask)))>;
def : DoubleField<(and GPR64:$a, word_run:$mask), (ROTATE_AND_MASK $a, 0, $mask)>;
def : DoubleField<(and GPR64:$a, double_run:$mask),
                  (RLDICR (RLDICL $a, 0, (leading_zeros $mask)), 0, (difference 63, (lowest_one $mask)))>;
// Rotates the gap to the top, clears it, and rotates back.
defvar AboveGap = (leading_zeros (complement $mask));
def : DoubleField<(and GPR64:$a, double_gap:$mask),
                  (RLDICL (RLDICL $a, AboveGap,
                                  (difference (difference 64, AboveGap), (lowest_one (complement $mask)))),
                          (difference 64, AboveGap), 0)>;
def : DoubleField<(fshl GPR64:$high, GPR64:$a, Between<1, 63>:$k),
                  (RLDIMI (RLDICL $a, $k, (difference 64, $k)), $high, $k, 0)>;

def greatest : Calc<[{ v.max(w) }]>;
defvar Extracted = (RLDICL $a, DoubleRight, (greatest $k, (leading_zeros $mask)));
def : DoubleField<(and (lshr GPR64:$a, uimm6:$k), low_mask:$mask), Extracted>;
def : Pat<(i32 (and (trunc (lshr GPR64:$a, uimm6:$k)), low_mask:$mask)), Extracted>;

// Puts the bits of $a that `mask` has at bit $k.
class InsertInZero<dag from, dag mask>
  : DoubleField<(shl from, uimm6:$k), (RLDIC $a, $k, (leading_zeros (shifted_left mask, $k)))>;
def : InsertInZero<(zext GPR32:$a), (same 0xffffffff)>;
def : InsertInZero<(and GPR64:$a, low_mask:$mask), (same $mask)>;
def : InsertInZero<(zext (and GPR32:$a, low_mask:$mask)), (same $mask)>;
// A field of a word as a scaled index, which these kinds keep inside the low word.
def short_low_mask : Imm<!strconcat(uimm16.Fits, " && ", low_mask.Fits)>;
class ScaledField<dag from, dag mask>
  : DoubleField<(shl (zext from), Between<0, 7>:$scale),
                (ROTATE_AND_MASK $a, (masked (difference $scale, $k), 31), (shifted_left mask, $scale))>;
def : ScaledField<(and WordRightShift, short_low_mask:$mask), (masked $mask, (word_shifted_right -1, $k))>;
def : ScaledField<(lshr GPR32:$a, Between<7, 31>:$k), (word_shifted_right -1, $k)>;

def SHIFT_AND_MASK : Macro<(outs GPR64:$d), (ins GPR64:$a, uimm6:$k, double_run:$mask),
  (when (is_run_from $mask, $k), (RLDIC $d, $a, $k, (leading_zeros $mask)),
    (seq (RLDICR $d, $a, $k, (difference 63, (greatest $k, (lowest_one $mask)))),
         (RLDICL $d, $d, 0, (leading_zeros $mask)))),
  (and (shl $a, $k), $mask)>;

// What is left of `and`, once no rotation does it.
def : Pat<(and GPR:$a, uimm16:$k), (ANDI $a, $k)>;
def : Pat<(and GPR:$a, unsigned_high:$k), (ANDIS $a, (cut $k, 31, 16))>;

def CNTLZW : Unary<"cntlzw", 26, Clean32, GPR32, clz>;
def CNTLZD : Unary<"cntlzd", 58, GPR64, GPR64, clz>;
def POPCNTW : Unary<"popcntw", 378, GPR32, GPR32, popcount>;
def POPCNTD : Unary<"popcntd", 506, GPR64, GPR64, popcount>;

def SWAP_WORD : Macro<(outs (early GPR:$d)), (ins GPR:$a),
  (seq (RLWINM $d, $a, 8, 0, 31), (RLWIMI $d, $d, $a, 24, 0, 7), (RLWIMI $d, $d, $a, 24, 16, 23)), (i32 (bswap $a))>;
def : DoubleField<(bswap GPR64:$a), (RLDIMI (SWAP_WORD (RLDICL $a, 32, 32)), (SWAP_WORD $a), 32, 0)>;
