// Simplifications that every target wants. Constants are folded, and masks are dropped by known bits, in the compiler.

def : Rewrite<(sub $a, (sub 0, $b)), (add $a, $b)>;
def : Rewrite<(add $a, (sub 0, $b)), (sub $a, $b)>;
def : Rewrite<(sub (add $a, $b), $a), (same $b)>;
def : Rewrite<(sub -1, $a), (xor $a, -1)>;
def : Rewrite<(mul $a, -1), (sub 0, $a)>;
def : Rewrite<(sext8 (sext8 $a)), (sext8 $a)>;
def : Rewrite<(sext16 (sext16 $a)), (sext16 $a)>;

let Types = [i32] in {
  def : Rewrite<(trunc (zext $a)), (same $a)>;
  def : Rewrite<(trunc (sext $a)), (same $a)>;
  def : Rewrite<(ashr (shl $a, 24), 24), (sext8 $a)>;
  def : Rewrite<(ashr (shl $a, 16), 16), (sext16 $a)>;
}

def low_word_clear : Imm<[{ v as i32 == 0 }]>;
def high_word_of : Calc<[{ v >> 32 }]>;

let Types = [i64] in {
  def : Rewrite<(ashr (add (shl $a, 32), low_word_clear:$c), 32),
                (sext (i32 (add (i32 (trunc $a)), (high_word_of $c))))>;
  def : Rewrite<(ashr (shl $a, 32), within_word:$n), (shl (sext (i32 (trunc $a))), (difference 32, $n))>;
  def : Rewrite<(ashr (shl $a, 32), 32), (sext (i32 (trunc $a)))>;
  def : Rewrite<(ashr (shl $a, 48), 48), (sext16 $a)>;
  def : Rewrite<(ashr (shl $a, 56), 56), (sext8 $a)>;
}
