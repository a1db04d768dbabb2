// Shifts, bit fields and bit counts.

// Rotates right by `rotation`, keeps the source's bits up to `top`, and fills the rest with zeros or with the sign.
class BitField<string asm, Size s, int opcode, dag inputs, dag rotation, dag top, dag pattern, RegClass result = s.R>
  : Inst<(outs result:$d), inputs, asm,
         (cat s.Sf, (u2 opcode), 0b100110, s.Sf, (u6 rotation), (u6 top), (u5 $n), (u5 $d)), pattern>;
class AnyField<string name, Size s, int opcode>
  : BitField<name#" $d, $n, #$r, #$top", s, opcode, (ins s.Any:$n, s.BitNumber:$r, s.BitNumber:$top), (u6 $r),
             (u6 $top), (none), s.Any>;
class ConstantShift<string name, Size s, int opcode, dag rotation, dag top, Op op>
  : BitField<name#" $d, $n, #$k", s, opcode, (ins s.R:$n, s.BitNumber:$k), rotation, top, (op $n, $k)>;
class SignExtend<string name, Size s, int top, Op op>
  : BitField<name#" $d, $n", s, 0, (ins AnyW:$n), (u6 0), (u6 top), (op $n)>;

// The rotation that shifts left by $k.
class LeftBy<Size s> { dag Rotation = (masked (negated $k), s.Last); }
// Puts the bits of $n up to `top` at bit $k.
class InsertInZero<dag extended, Size s, string name, dag top>
  : Pat<(s.Ty (shl extended, s.BitNumber:$k)),
        (Sized<name, s>.I $n, LeftBy<s>.Rotation, (least top, (difference s.Last, $k)))>;
// Takes bits of $n from $k on, as many as the mask has.
class Extract<Type result, dag shifted, Size s>
  : Pat<(result (and shifted, low_mask:$mask)),
        (Sized<"UBFM", s>.I $n, $k, (least (sum $k, (highest_one $mask)), s.Last))>;

multiclass VariableShift<string name, Size s, int opcode, Op op> {
  def "" : TwoSources<name, s, opcode, s.Any, op>;
  // Only the low bits of the amount count.
  defvar Shift = !cast<Inst>(NAME);
  def : Pat<(op s.R:$n, (and s.R:$m, s.Last)), (Shift $n, $m)>;
  if !eq(s.Bits, 64) then {
    def : Pat<(op s.R:$n, (zext GPR32:$m)), (Shift $n, $m)>;
    def : Pat<(op s.R:$n, (zext (and GPR32:$m, 63))), (Shift $n, $m)>;
  }
}

class OneSource<string name, Size s, int opcode, Op op>
  : Inst<(outs s.R:$d), (ins s.R:$n), name#" $d, $n", (cat s.Sf, 0b101101011000000, (u6 opcode), (u5 $n), (u5 $d)),
         (op $n)>;

foreach s = Sizes in {
  def SBFM#s : AnyField<"sbfm", s, 0>;
  def UBFM#s : AnyField<"ubfm", s, 2>;
  def LSL#s#i : ConstantShift<"lsl", s, 2, LeftBy<s>.Rotation, (difference s.Last, $k), shl>;
  def LSR#s#i : ConstantShift<"lsr", s, 2, (u6 $k), (u6 s.Last), lshr>;
  def ASR#s#i : ConstantShift<"asr", s, 0, (u6 $k), (u6 s.Last), ashr>;
  def SXTB#s : SignExtend<"sxtb", s, 7, sext8>;
  def SXTH#s : SignExtend<"sxth", s, 15, sext16>;

  defm LSL#s : VariableShift<"lsl", s, 8, shl>;
  defm LSR#s : VariableShift<"lsr", s, 9, lshr>;
  defm ASR#s : VariableShift<"asr", s, 10, ashr>;
  defm ROR#s : VariableShift<"ror", s, 11, rotr>;

  def EXTR#s : Inst<(outs s.R:$d), (ins s.R:$n, s.R:$m, s.BitNumber:$k), "extr $d, $n, $m, #$k",
                    (cat s.Sf, 0b00100111, s.Sf, 0b0, (u5 $m), (u6 $k), (u5 $n), (u5 $d))>;
  def : Pat<(fshl s.R:$n, s.R:$m, s.BitNumber:$k), (Sized<"EXTR", s>.I $n, $m, LeftBy<s>.Rotation)>;
  def : Pat<(rotl s.R:$n, s.BitNumber:$k), (Sized<"EXTR", s>.I $n, $n, LeftBy<s>.Rotation)>;

  def RBIT#s : OneSource<"rbit", s, 0, bitreverse>;
  def REV#s : OneSource<"rev", s, !if(!eq(s.Bits, 64), 3, 2), bswap>;
  def CLZ#s : OneSource<"clz", s, 4, clz>;

  def : Extract<s.Ty, (lshr s.R:$n, s.BitNumber:$k), s>;
  def : InsertInZero<(and s.R:$n, low_mask:$mask), s, "UBFM", (highest_one $mask)>;
  def : InsertInZero<(sext8 s.R:$n), s, "SBFM", (same 7)>;
  def : InsertInZero<(sext16 s.R:$n), s, "SBFM", (same 15)>;

  defvar Rotation = (masked (difference $right, $left), s.Last);
  defvar Raised = (shl s.R:$n, s.BitNumber:$left);
  def : Pat<(s.Ty (ashr Raised, s.BitNumber:$right)), (Sized<"SBFM", s>.I $n, Rotation, (difference s.Last, $left))>;
  def : Pat<(s.Ty (lshr Raised, s.BitNumber:$right)), (Sized<"UBFM", s>.I $n, Rotation, (difference s.Last, $left))>;

  def SHIFT_AND_MASK#s : Macro<(outs s.R:$d), (ins s.R:$n, s.BitNumber:$k, s.Logical:$mask),
    (when (is_run_from $mask, $k),
      (Sized<"UBFM", s>.I $d, $n, LeftBy<s>.Rotation, (difference (least (highest_one $mask), s.Last), $k)),
      (seq (Sized<"LSL", s, "i">.I $d, $n, $k), (Sized<"AND", s, "i">.I $d, $d, $mask))),
    (and (shl $n, $k), $mask)>;
}

def SXTW : SignExtend<"sxtw", X, 31, sext>;
def : Pat<(sext (sext8 GPR32:$n)), (SXTBX $n)>;
def : Pat<(sext (sext16 GPR32:$n)), (SXTHX $n)>;
def : Pat<(i64 (sext (ashr GPR32:$n, uimm5:$k))), (SBFMX $n, $k, 31)>;
def : Pat<(i64 (ashr (sext GPR32:$n), uimm5:$k)), (SBFMX $n, $k, 31)>;
def : Extract<i32, (trunc (lshr GPR64:$n, uimm6:$k)), X>;
def : InsertInZero<(sext GPR32:$n), X, "SBFM", (same 31)>;
def : InsertInZero<(zext GPR32:$n), X, "UBFM", (same 31)>;
