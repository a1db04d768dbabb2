// Vector operations in terms of others, for a target that lacks them.

foreach to = VectorTypes in
  foreach from = VectorTypes in
    if !ne(from, to) then
      def : Pat<(to (bitcast from:$a)), (same $a)>;

defvar AllOnes = (fconst -1);
let Types = VectorTypes in
def : Expand<(select_lanes $mask, $a, $b), (or (and $a, $mask), (and (xor $mask, AllOnes), $b))>;

let Types = IntegerVectors in {
  def : Expand<(smin $a, $b), (select_lanes (lanes_greater $b, $a), $a, $b)>;
  def : Expand<(smax $a, $b), (select_lanes (lanes_greater $a, $b), $a, $b)>;
  def : Expand<(umin $a, $b), (sub $a, (usub_sat $a, $b))>;
  def : Expand<(umax $a, $b), (add $b, (usub_sat $a, $b))>;
  def : Expand<(umin $a, $b), (select_lanes (lanes_above $b, $a), $a, $b)>;
  def : Expand<(umax $a, $b), (select_lanes (lanes_above $a, $b), $a, $b)>;
  def : Expand<(abs $a), (smax $a, (sub (fconst 0), $a))>;
  def : Expand<(abs $a), (sub (xor $a, (lanes_greater (fconst 0), $a):$sign), $sign)>;
  def : Expand<(usub_sat $a, $b), (and (sub $a, $b), (lanes_above $a, $b))>;
  def : Expand<(uadd_sat $a, $b), (or (add $a, $b):$sum, (lanes_above $a, $sum))>;
}

// The top bit of each lane, in half of a vector.
class LaneSigns<Type type, int half> {
  Type Ty = type;
  dag Mask = (fconst half);
  dag Others = (fconst !xor(half, -1));
}
defvar Signs64 = !shl(1, 63);
defvar Signs32 = !or(Signs64, !shl(1, 31));
defvar Signs16 = !or(Signs32, !srl(Signs32, 16));
defvar Signs8 = !or(Signs16, !srl(Signs16, 8));

foreach signs = [LaneSigns<v2i64, Signs64>, LaneSigns<v4i32, Signs32>, LaneSigns<v8i16, Signs16>,
                 LaneSigns<v16i8, Signs8>] in
  let Types = [signs.Ty] in
  def : Expand<(lanes_above $a, $b), (lanes_greater (xor $a, signs.Mask:$flip), (xor $b, $flip))>;

foreach signs = [LaneSigns<v2f64, Signs64>, LaneSigns<v4f32, Signs32>] in
  let Types = [signs.Ty] in {
    def : Expand<(fneg $a), (xor $a, signs.Mask)>;
    def : Expand<(fabs $a), (and $a, signs.Others)>;
    def : Expand<(fcopysign $a, $b), (or (and $a, signs.Others), (and $b, signs.Mask))>;
  }

let Types = VectorTypes in def : Expand<(first_lane $a), (splat $a)>;

let Types = [v2i64] in {
  def : Expand<(unzip_even $a, $b), (zip_low $a, $b)>;
  def : Expand<(ashr_all $a, $n),
               (sub (xor (lshr_all $a, $n), (splat (i64 (lshr Signs64, (i64 (zext $n))))):$sign), $sign)>;
}

// Bytes are shifted and multiplied in pairs.
defvar PairsOfA = (v8i16 (bitcast $a));
defvar PairsOfB = (v8i16 (bitcast $b));
defvar EvenProducts = (v8i16 (and (v8i16 (mul PairsOfA, PairsOfB)), (v8i16 (splat 0x00FF))));
defvar OddProducts = (v8i16 (mul (v8i16 (lshr_all PairsOfA, 8)), (v8i16 (and PairsOfB, (v8i16 (splat 0xFF00))))));
let Types = [v16i8] in {
  def : Expand<(shl_all $a, $n), (and (bitcast (v8i16 (shl_all PairsOfA, $n))), (splat (i32 (shl 0xFF, $n))))>;
  def : Expand<(lshr_all $a, $n), (and (bitcast (v8i16 (lshr_all PairsOfA, $n))), (splat (i32 (lshr 0xFF, $n))))>;
  def : Expand<(ashr_all $a, $n), (sub (xor (lshr_all $a, $n), (splat (i32 (lshr 0x80, $n))):$sign), $sign)>;
  def : Expand<(mul $a, $b), (bitcast (v8i16 (or EvenProducts, OddProducts)))>;
}

multiclass Resizing<Type narrow, Type wide> {
  defvar zero = (narrow (fconst 0));
  defvar signs = (narrow (lanes_greater zero, $a));
  let Types = [wide] in {
    def : Expand<(zext_low $a), (bitcast (narrow (zip_low $a, zero)))>;
    def : Expand<(zext_high $a), (bitcast (narrow (zip_high $a, zero)))>;
    def : Expand<(sext_low $a), (bitcast (narrow (zip_low $a, signs)))>;
    def : Expand<(sext_high $a), (bitcast (narrow (zip_high $a, signs)))>;
  }
  let Types = [narrow] in def : Expand<(narrow_masks $a, $b), (unzip_even (bitcast $a), (bitcast $b))>;
}
defm : Resizing<v16i8, v8i16>;
defm : Resizing<v8i16, v4i32>;
defm : Resizing<v4i32, v2i64>;
