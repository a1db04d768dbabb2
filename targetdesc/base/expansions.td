// What becomes of an operation that a target has no pattern for. Those that take a loop or many steps (bit counts, byte
// swaps, high products, unsigned conversions) are in the compiler.

def : Expand<(srem $a, $b), (sub $a, (mul (sdiv $a, $b), $b))>;
def : Expand<(urem $a, $b), (sub $a, (mul (udiv $a, $b), $b))>;
def : Expand<(smin $a, $b), (select slt, (cmp_signed $a, $b), $a, $b)>;
def : Expand<(smax $a, $b), (select sgt, (cmp_signed $a, $b), $a, $b)>;
def : Expand<(umin $a, $b), (select ult, (cmp_unsigned $a, $b), $a, $b)>;
def : Expand<(umax $a, $b), (select ugt, (cmp_unsigned $a, $b), $a, $b)>;
def : Expand<(abs $a), (select slt, (cmp_signed $a, 0), (sub 0, $a), $a)>;

defvar LastBit = (sum width, -1);
def : Expand<(rotl $a, $n), (rotr $a, (sub 0, $n))>;
def : Expand<(rotl $a, $n), (or (shl $a, (and $n, LastBit)), (lshr $a, (and (sub 0, $n), LastBit)))>;
def : Expand<(rotr $a, $n), (rotl $a, (sub 0, $n))>;
def : Expand<(fshl $high, $low, $n), (or (shl $high, $n), (lshr $low, (sub width, $n)))>;

def : Expand<(clz_nonzero $a), (clz $a)>;
def : Expand<(ctz_nonzero $a), (ctz $a)>;
def : Expand<(clz $a), (select eq, (cmp_equal $a, 0), width, (clz_nonzero $a))>;
def : Expand<(ctz $a), (select eq, (cmp_equal $a, 0), width, (ctz_nonzero $a))>;
def : Expand<(ctz $a), (clz (bitreverse $a))>;
def : Expand<(ctz $a), (popcount (and (add $a, -1), (xor $a, -1)))>;

multiclass Maths<Op op, string name> {
  def : LibCall<op, f32, f32, name#"f">;
  def : LibCall<op, f64, f64, name>;
  def : LibCall<op, f80, f80, name#"l">;
  def : LibCall<op, f128, f128, name#"f128">;
}
defm : Maths<frem, "fmod">;
defm : Maths<fma, "fma">;
defm : Maths<fsqrt, "sqrt">;
defm : Maths<fminnum, "fmin">;
defm : Maths<fmaxnum, "fmax">;
defm : Maths<ffloor, "floor">;
defm : Maths<fceil, "ceil">;
defm : Maths<ftrunc, "trunc">;
defm : Maths<fround, "round">;
defm : Maths<froundeven, "roundeven">;
defm : Maths<frint, "rint">;
defm : Maths<fnearbyint, "nearbyint">;
