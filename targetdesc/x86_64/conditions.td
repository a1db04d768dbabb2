// Turning flags into integers: `setcc` and `cmov`.

defvar SetBody = (seq (when (cat (rex_x $rm), (rex_b $rm), (rex_needed $rm)), (cat 0b010000, (rex_x $rm), (rex_b $rm))),
                      0x0F, (cat 0b1001, (u4 $c)), (cat (mod $rm), 0b000, (r_m $rm)), (tail $rm));

let ReadsFlags = true in {
  def SETCCr : Inst<(outs GR8:$rm), (ins Cond:$c), "set$c $rm", SetBody>;
  def SETCCm : Inst<(outs), (ins Mem:$rm, Cond:$c), "set$c $rm", SetBody, (store8 (set $c, flags:$f), $rm)>;
  def SET : Macro<(outs GR32:$d), (ins Cond:$c), (seq (SETCCr $d, $c), (MOVZBLrr $d, $d)), (set $c, flags:$f)>;
  let WritesFlags = true in
  def SET_ON_TWO_FLAGS : Macro<(outs GR32:$d, GR32:$parity), (ins TwoFlagCond:$c),
    (seq (when OrderedEqual:$c, (seq (SETCCr $d, fueq), (SETCCr $parity, ford), (AND8rr $d, $d, $parity)),
                                (seq (SETCCr $d, fone), (SETCCr $parity, funo), (OR8rr $d, $d, $parity))),
         (MOVZBLrr $d, $d)),
    (set $c, flags:$f)>;

  foreach s = ValueSizes in {
    defvar rex = (cat (u1 s.RexW), (rex_b $r), (rex_x $rm), (rex_b $rm));
    defvar body = (seq (when rex, (cat 0b0100, rex)), 0x0F, (cat 0b0100, (u4 $c)),
                       (cat (mod $rm), (r_m $r), (r_m $rm)), (tail $rm));
    defvar asm = "cmov${c}" # s.Suffix # " $rm, $r";
    def CMOV#s.Width#rr : Inst<(outs s.Regs:$r), (ins Cond:$c, (tied $a, $r), s.Regs:$rm), asm, body,
                               (select $c, flags:$f, $rm, $a)>;
    def CMOV#s.Width#rm : Inst<(outs s.Regs:$r), (ins Cond:$c, (tied $a, $r), Mem:$rm), asm, body,
                               (select $c, flags:$f, s.Loaded, $a)>;
    defvar cmov = Of<"CMOV", s, "rr">.I;
    def CMOV_UNEQUAL#s.Width : Macro<(outs s.Regs:$d), (ins (tied $a, $d), s.Regs:$b),
                                     (seq (cmov $d, fone, $d, $b), (cmov $d, funo, $d, $b)),
                                     (select fune, flags:$f, $b, $a)>;
  }
}
foreach s = ValueSizes in
  def : Pat<(s.Ty (select foeq, flags:$f, $a, $b)), (Of<"CMOV_UNEQUAL", s>.I $a, $b, $f)>;

// `bt` answers in the carry flag, so whoever asks whether `tested` is zero has to ask something else.
multiclass TestsBit<dag tested, dag producer> {
  foreach asked = [eq, ne] in {
    defvar carry = !if(!eq(asked, eq), uge, ult);
    defvar compared = (cmp_equal tested, 0);
    def : Pat<(br_if asked, compared, pc8:$to), (JCC8 carry, $to, producer)>;
    def : Pat<(set asked, compared), (SET carry, producer)>;
    foreach s = ValueSizes in
      def : Pat<(s.Ty (select asked, compared, $yes, $no)), (Of<"CMOV", s, "rr">.I carry, $no, $yes, producer)>;
  }
}
foreach s = ValueSizes in {
  defm : TestsBit<(s.Ty (and $a, (shl 1, $n))), (Of<"BT", s, "rr">.I $a, $n)>;
  defm : TestsBit<(s.Ty (and (lshr $a, $n), 1)), (Of<"BT", s, "rr">.I $a, $n)>;
}
defm : TestsBit<(i64 (and $a, high_bit:$i)), (BT64ri $a, (lowest_one $i))>;

let WritesFlags = true in foreach s = ValueSizes in
  def ABSOLUTE#s.Width : Macro<(outs (early s.Regs:$d)), (ins s.Regs:$a),
    (seq (Of<"MOV", s, "rr">.I $d, $a), (Of<"NEG", s, "r">.I $d, $d), (Of<"CMOV", s, "rr">.I $d, slt, $d, $a)),
    (abs $a)>;
