// NEON constants, and instructions that move lanes about.

// The same small number in every lane.
class RepeatedByte<int ones> : Imm<"v == (v & 255).wrapping_mul(" # ones # ")">;
class MoveImmediate<string asm, dag inputs, int variant, int mode, dag byte, dag pattern = (none)>
  : Inst<(outs AnyVector:$d), inputs, asm,
         (cat 0b01, (u1 variant), 0b0111100000, (cut byte, 7, 5), (u4 mode), 0b01, (u5 byte), (u5 $d)), pattern> {
  let Remat = true;
}
multiclass SmallConstants<Lanes l, int mode, int ones> {
  def "" : MoveImmediate<"movi $d"#l.Whole#", #$k", (ins uimm8:$k), 0, mode, (same $k)>;
  def : Pat<(fconst RepeatedByte<ones>:$bits), (!cast<Inst>(NAME) (cut $bits, 7, 0))>;
}
def MOVI_zeros : MoveImmediate<"movi $d.2d, #0", (ins), 1, 14, (same 0), (fconst 0)>;
defm MOVI_B16 : SmallConstants<B16, 14, 0x0101010101010101>;
defm MOVI_H8 : SmallConstants<H8, 8, 0x0001000100010001>;
defm MOVI_S4 : SmallConstants<S4, 0, 0x0000000100000001>;

// One field says both how wide a lane is, by its lowest one, and which lane is meant.
class LaneField<Lanes l, dag number, dag opcode> {
  dag Bits = (cat 0b000, (cut number, !sub(3, l.Size), 0), (cut !shl(1, l.Size), l.Size, 0), 0b0, (u4 opcode), 0b1);
}
class Copy<string asm, Lanes l, RegClass result, dag inputs, int opcode, dag pattern, dag number = (same $i),
           int whole = 1, int group = 0b01110>
  : Neon<(outs result:$d), inputs, asm, 0, LaneField<l, number, (same opcode)>.Bits, pattern, whole, group>;

// A float, under the name of the vector whose first lane it is.
class AsVector<Lanes l> : RegClass<l.Scalar.Types, 5, VectorOrder>;

// The order of a `permute` or a `shuffle` that takes these lanes.
class LaneOrder<list<int> lanes> { int Value = !foldl(0, !range(lanes), all, n, !or(all, !shl(lanes[n], !mul(n, 4)))); }
class Permute<string name, Lanes l, int opcode, dag pattern, RegClass source = l.R>
  : Neon<(outs l.R:$d), (ins source:$n, source:$m), Text<name, l.Whole, l.Whole, l.Whole>.Asm, 0,
         (cat (u2 l.Size), 0b0, (u5 $m), 0b0, (u3 opcode), 0b10), pattern>;
class Transposed<Lanes l, int odd>
  : LaneOrder<!foreach(n, !range(l.Count), !add(!and(n, -2), odd, !mul(!and(n, 1), l.Count)))>;
// Reverses the lanes in each group of `bytes`.
class Reverse<Lanes l, int bytes, int variant, int opcode>
  : TwoSame<"rev" # !mul(bytes, 8), l, variant, opcode,
            (permute $n, LaneOrder<!foreach(n, !range(l.Count), !xor(n, !sub(!srl(bytes, l.Size), 1)))>.Value)>;

def EXT : Neon<(outs AnyVector:$d), (ins AnyVector:$n, AnyVector:$m, uimm4:$k), "ext $d.16b, $n.16b, $m.16b, #$k", 1,
               (cat 0b000, (u5 $m), 0b0, (u4 $k), 0b0), (slide_bytes $n, $m, $k)>;
def TBL : Neon<(outs B16.R:$d), (ins B16.R:$n, B16.R:$m), "tbl $d.16b, {$n.16b}, $m.16b", 0,
               (cat 0b000, (u5 $m), 0b000000), (lookup_bytes $n, $m)>;
// Where an index is 16 or more, `tbl` gives zero and `tbx` changes nothing.
def TBX : Neon<(outs B16.R:$d), (ins (tied $a, $d), B16.R:$n, B16.R:$m), "tbx $d.16b, {$n.16b}, $m.16b", 0,
               (cat 0b000, (u5 $m), 0b000100), (none)>;

foreach l = AllLanes in {
  defvar Lane = "." # l.Letter # "[$i]";
  def ZIP1_#l : Permute<"zip1", l, 3, (zip_low $n, $m)>;
  def ZIP2_#l : Permute<"zip2", l, 7, (zip_high $n, $m)>;
  def UZP1_#l : Permute<"uzp1", l, 1, (unzip_even $n, $m)>;
  def UZP2_#l : Permute<"uzp2", l, 5, (unzip_odd $n, $m)>;
  def DUP_lane_#l : Copy<Text<"dup", l.Whole, Lane>.Asm, l, l.R, (ins l.R:$n, l.Number:$i), 0,
                         (splat (extract_lane $n, $i))>;
  def INS_lane_#l : Neon<(outs l.R:$d), (ins (tied $a, $d), l.R:$n, l.Number:$i, l.Number:$j),
                         Text<"ins", Lane, "."#l.Letter#"[$j]">.Asm, 1,
                         LaneField<l, (same $i), (shifted_left $j, l.Size)>.Bits,
                         (insert_lane $a, (extract_lane $n, $j), $i)>;
  foreach n = !range(l.Count) in
    def : Pat<(permute l.R:$n, LaneOrder<!listsplat(n, l.Count)>.Value), (On<"DUP_lane", l>.I $n, n)>;
}
foreach l = [H8, S4, F4] in {
  def TRN1_#l : Permute<"trn1", l, 2, (shuffle $n, $m, Transposed<l, 0>.Value)>;
  def TRN2_#l : Permute<"trn2", l, 6, (shuffle $n, $m, Transposed<l, 1>.Value)>;
}
foreach l = [B16, H8, S4, F4] in {
  def REV64_#l : Reverse<l, 8, 0, 0>;
  def : Pat<(l.Ty (permute l.R:$n, LaneOrder<!range(!sub(l.Count, 1), -1, -1)>.Value)),
            (EXT (On<"REV64", l>.I $n):$halves, $halves, 8)>;
}
def REV32_B16 : Reverse<B16, 4, 1, 0>;
def REV32_H8 : Reverse<H8, 4, 1, 0>;
def REV16_B16 : Reverse<B16, 2, 0, 1>;

foreach l = IntegerLanes in {
  defvar Lane = "." # l.Letter # "[$i]";
  def DUP_#l : Copy<Text<"dup", l.Whole, "">.Asm, l, l.R, (ins l.Scalar:$n), 1, (splat $n), (same 0)>;
  def INS_#l : Copy<Text<"ins", Lane, "">.Asm, l, l.R, (ins (tied $a, $d), l.Scalar:$n, l.Number:$i), 3,
                    (insert_lane $a, $n, $i)>;
  def UMOV_#l : Copy<Text<"umov", "", Lane>.Asm, l, l.Scalar, (ins l.R:$n, l.Number:$i), 7, (extract_lane $n, $i),
                     (same $i), !eq(l.Size, 3)>;
}

foreach l = FloatLanes in {
  defvar Lane = "." # l.Letter # "[$i]";
  defvar First = "." # l.Letter # "[0]";
  def DUP_#l : Copy<Text<"dup", l.Whole, First>.Asm, l, l.R, (ins AsVector<l>:$n), 0, (splat $n), (same 0)>;
  def INS_#l : Neon<(outs l.R:$d), (ins (tied $a, $d), AsVector<l>:$n, l.Number:$i), Text<"ins", Lane, First>.Asm, 1,
                    LaneField<l, (same $i), (same 0)>.Bits, (insert_lane $a, $n, $i)>;
  def DUP_scalar_#l : Copy<Text<"dup", "", Lane>.Asm, l, l.Scalar, (ins l.R:$n, l.Number:$i), 0, (extract_lane $n, $i),
                           (same $i), 1, 0b11110>;

  // A short vector is loaded and stored as one float.
  defvar Scalar = !if(!eq(l.Size, 2), "S", "D");
  defvar Modes = !cast<OneOf>("Address" # !shl(1, l.Size));
  def LOAD_FIRST_#l : Macro<(outs l.R:$d), (ins Modes:$address), (!cast<Inst>("LDR"#Scalar) $d, $address),
                            (first_lane (load $address))>;
  def STORE_FIRST_#l : Macro<(outs), (ins Modes:$address, l.R:$n), (!cast<Inst>("STR"#Scalar) $address, $n),
                             (store (extract_lane $n, 0), $address)>;
}

foreach p = [S, D] in {
  defvar Floats = FloatLanes[!srl(p.Integer.Bits, 6)];
  def FIRST_FLOAT#p : Macro<(outs Floats.R:$d), (ins p.R:$n), (!cast<Inst>("FMOV"#p) $d, $n), (first_lane $n)>;
  def FIRST_INTEGER#p : Macro<(outs IntegerLanes[Floats.Size].R:$d), (ins p.Integer.R:$n),
                              (!cast<Inst>("FMOV_to"#p) $d, $n), (first_lane $n)>;
}

// One lane to or from memory. Its offset in the register is spread over bit 30 and bits 12 to 10.
class LaneAccess<Lanes l, string name, int loads, dag outputs, dag inputs, dag pattern>
  : Inst<outputs, !con(inputs, (ins l.Number:$i, GPR64sp:$n)), name#" {$t."#l.Letter#"}[$i], [$n]", (seq), pattern> {
  defvar Offset = (sum (shifted_left $i, l.Size), !eq(l.Size, 3));
  let Body = (cat 0b0, (cut Offset, 3, 3), 0b0011010, (u1 loads), 0b000000, (u2 !if(!eq(l.Size, 3), 2, l.Size)), 0b0,
                  (u3 Offset), (u5 $n), (u5 $t));
}
foreach l = AllLanes in {
  defvar Fetch = [zload8, zload16, load, load]<Op>[l.Size];
  defvar ScalarType = l.Scalar.Types[0];
  defvar Loaded = (ScalarType (Fetch $n));
  defvar Store = [store8, store16, store, store]<Op>[l.Size];
  def LD1R_#l : Inst<(outs l.R:$t), (ins GPR64sp:$n), "ld1r {$t"#l.Whole#"}, [$n]",
                     (cat 0b01001101010000001100, (u2 l.Size), (u5 $n), (u5 $t)), (splat Loaded)>;
  def LD1_#l : LaneAccess<l, "ld1", 1, (outs l.R:$t), (ins (tied $a, $t)), (insert_lane $a, Loaded, $i)>;
  def ST1_#l : LaneAccess<l, "st1", 0, (outs), (ins l.R:$t), (Store (extract_lane $t, $i), $n)>;
}
