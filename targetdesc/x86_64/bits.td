// Counting, testing and changing single bits.

def bit_index : Unsigned<6>;
def high_bit : Imm<[{ v.count_ones() == 1 && v as u64 >= 1 << 31 }]>;
def all_but_high_bit : Imm<[{ v.count_zeros() == 1 && !v as u64 >= 1 << 31 }]>;

multiclass Count<string name, int prefix, int opcode, dag pattern = (none)> {
  let WritesFlags = true in foreach s = ValueSizes in
    def NAME#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm), name # s.Suffix # " $rm, $r",
                            SlashR<prefix, s.RexW, opcode>.Body, pattern>;
}
defm BSR : Count<"bsr", 0, 0x0FBD>;
// Where it exists this is `tzcnt`, which is quicker; other processors ignore the prefix.
defm REP_BSF : Count<"rep bsf", 0xF3, 0x0FBC, (ctz_nonzero $rm)>;
let Needs = [BMI] in defm TZCNT : Count<"tzcnt", 0xF3, 0x0FBC, (ctz $rm)>;
let Needs = [LZCNT] in defm LZCNT : Count<"lzcnt", 0xF3, 0x0FBD, (clz $rm)>;
let Needs = [POPCNT] in defm POPCNT : Count<"popcnt", 0xF3, 0x0FB8, (popcount $rm)>;

multiclass ChangeBit<string name, int opcode, int digit> {
  let WritesFlags = true in foreach s = ValueSizes in {
    def NAME#s.Width#rr : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r), name # s.Suffix # " $r, $rm",
                               RM<s, opcode>.Body>;
    def NAME#s.Width#ri : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), bit_index:$i), name # s.Suffix # " $$$i, $rm",
                               (seq M<s, 0x0FBA, digit>.Body, (u8 $i))>;
  }
}
defm BTS : ChangeBit<"bts", 0x0FAB, 5>;
defm BTR : ChangeBit<"btr", 0x0FB3, 6>;
defm BTC : ChangeBit<"btc", 0x0FBB, 7>;
def : Pat<(i64 (or $a, high_bit:$i)), (BTS64ri $a, (lowest_one $i))>;
def : Pat<(i64 (xor $a, high_bit:$i)), (BTC64ri $a, (lowest_one $i))>;
def : Pat<(i64 (and $a, all_but_high_bit:$i)), (BTR64ri $a, (lowest_one (complement $i)))>;

multiclass LowestBit<string name, int digit, dag pattern> {
  let WritesFlags = true, Needs = [BMI] in foreach s = ValueSizes in
    def NAME#s.Width : Inst<(outs s.Regs:$v), (ins s.Regs:$rm), name # s.Suffix # " $rm, $v",
                            Vex<0, s.RexW, 0x0F38F3, rexR = Clear, reg = (u3 digit)>.Body, pattern>;
}
defm BLSR : LowestBit<"blsr", 1, (and $rm, (add $rm, -1))>;
defm BLSMSK : LowestBit<"blsmsk", 2, (xor $rm, (add $rm, -1))>;
defm BLSI : LowestBit<"blsi", 3, (and $rm, (sub 0, $rm))>;

foreach s = ValueSizes in {
  def BSWAP#s.Width : Inst<(outs s.Regs:$r), (ins (tied $a, $r)), "bswap"#s.Suffix#" $r",
                           PlusR<s.RexW, 0x0F, 0xC8>.Body, (bswap $a)>;
  let WritesFlags = true in {
    def BT#s.Width#rr : Inst<(outs), (ins s.Regs:$rm, s.Regs:$r), "bt"#s.Suffix#" $r, $rm", RM<s, 0x0FA3>.Body>;
    def BT#s.Width#ri : Inst<(outs), (ins s.Regs:$rm, bit_index:$i), "bt"#s.Suffix#" $$$i, $rm",
                             (seq M<s, 0x0FBA, 4>.Body, (u8 $i))>;
    let Needs = [BMI] in
    def ANDN#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$v, s.Regs:$rm), "andn"#s.Suffix#" $rm, $v, $r",
                            Vex<0, s.RexW, 0x0F38F2>.Body, (and (xor $v, -1), $rm)>;
    let Needs = [BMI2] in
    def BZHI#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm, s.Regs:$v), "bzhi"#s.Suffix#" $v, $rm, $r",
                            Vex<0, s.RexW, 0x0F38F5>.Body, (and $rm, (xor (shl -1, $v), -1))>;
  }

  defvar last = !sub(s.Width, 1);
  defvar lzcnt = Of<"LZCNT", s>.I;
  defvar bsr = Of<"BSR", s>.I;
  defvar flip = Of<"XOR", s, "ri">.I;
  // For zero, `bsf` and `bsr` leave their destination as it was.
  let WritesFlags = true in {
    def TRAILING_ZEROS#s.Width : Macro<(outs (early s.Regs:$d)), (ins s.Regs:$a),
      (seq (MOV32ri $d, s.Width), (Of<"REP_BSF", s>.I $d, $a)), (ctz $a)>;
    def LEADING_ZEROS#s.Width : Macro<(outs (early s.Regs:$d)), (ins s.Regs:$a),
      (seq (MOV32ri $d, !add(s.Width, last)), (bsr $d, $a), (XOR32ri $d, $d, last)), (clz $a)>;
  }
  def : Pat<(s.Ty (clz_nonzero $a)), (flip (bsr $a), last)>;
  def : Pat<(s.Ty (xor (clz_nonzero $a), last)), (bsr $a)>;
  let Needs = [LZCNT] in {
    def : Pat<(s.Ty (clz_nonzero $a)), (lzcnt $a)>;
    def : Pat<(s.Ty (xor (clz_nonzero $a), last)), (flip (lzcnt $a), last)>;
  }
  let Needs = [BMI2] in def : Pat<(s.Ty (and $a, (add (shl 1, $n), -1))), (Of<"BZHI", s>.I $a, $n)>;
  def : Pat<(s.Ty (or $a, (shl 1, $n))), (Of<"BTS", s, "rr">.I $a, $n)>;
  def : Pat<(s.Ty (xor $a, (shl 1, $n))), (Of<"BTC", s, "rr">.I $a, $n)>;
  def : Pat<(s.Ty (and $a, (xor (shl 1, $n), -1))), (Of<"BTR", s, "rr">.I $a, $n)>;
}
