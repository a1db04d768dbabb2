// Integer constants, in as few instructions as their 16-bit chunks allow.

class ChunkShift<int width> : Imm<"(0.." # width # ").contains(&v) && v % 16 == 0", [{ v / 16 }]>;
class MoveWide<string name, Size s, int opcode, dag kept = (ins)>
  : Inst<(outs s.R:$d), !con(kept, (ins uimm16:$imm, ChunkShift<s.Bits>:$shift)), name#" $d, #$imm, lsl #$shift",
         (cat s.Sf, (u2 opcode), 0b100101, (u2 $shift), (u16 $imm), (u5 $d))>;

def chunk_at : Calc<[{ v >> w & 0xffff }]>;
def first_chunk : Calc<[{ i64::from(v.trailing_zeros() & 48) }]>;
def without_first_chunk : Calc<[{ v & !(0xffff << (v.trailing_zeros() & 48)) }]>;
def nonzero_chunks : Calc<[{ (0..4).map(|n| i64::from(v >> (16 * n) & 0xffff != 0)).sum::<i64>() }]>;
def is_less : Calc<[{ i64::from(v < w) }]>;

// Builds $value from a background of zeros or of ones. `marks` is not zero in the chunks that differ from it.
class Chunks<Size s, Inst start, dag marks> {
  defvar Patches = !foreach(shift, !range(16, s.Bits, 16),
    (when (chunk_at (without_first_chunk marks), shift), (Sized<"MOVK", s>.I $d, $d, (chunk_at $value, shift), shift)));
  dag Steps = !con((seq (start $d, (chunk_at marks, (first_chunk marks)), (first_chunk marks))), !dag(seq, Patches, ?));
}

class Shortest<Size s> {
  defvar Mask = !if(!eq(s.Bits, 64), -1, 0xffffffff);
  defvar Ones = (masked $value, Mask);
  defvar Zeros = (masked (complement $value), Mask);
  defvar InChunks = (when (is_less (nonzero_chunks Zeros), (nonzero_chunks Ones)),
    Chunks<s, Sized<"MOVN", s>.I, Zeros>.Steps,
    Chunks<s, Sized<"MOVZ", s>.I, Ones>.Steps);
  defvar IsLong = (is_less 1, (least (nonzero_chunks Zeros), (nonzero_chunks Ones)));
  dag Steps = (when IsLong, (when s.Logical:$value, (Sized<"ORR", s, "i">.I $d, XZR, $value), InChunks), InChunks);
}

foreach s = Sizes in {
  def MOVN#s : MoveWide<"movn", s, 0>;
  def MOVZ#s : MoveWide<"movz", s, 2>;
  def MOVK#s : MoveWide<"movk", s, 3, (ins (tied $old, $d))>;
}

let Remat = true in {
  def CONSTANTW : Macro<(outs GPR32:$d), (ins simm32:$value), Shortest<W>.Steps, (constant $value)>;
  def CONSTANTX : Macro<(outs GPR64:$d), (ins imm64:$value),
    (when uimm32:$value, (CONSTANTW $d, (signed_word $value)), Shortest<X>.Steps), (constant $value)>;
}

def ADD_CONSTANT : Macro<(outs GPR64sp:$d), (ins GPR64sp:$n, imm64:$value),
  (when add_imm:$value, (ADDXi $d, $n, $value),
    (when negated_add_imm:$value, (SUBXi $d, $n, (negated $value)),
      (seq (CONSTANTX X16, $value), (ADDX_uxtx $d, $n, X16))))>;
