// Rearranging, widening and narrowing lanes.

def PUNPCKLBW : Packed<"punpcklbw", VB, 0x0F60, (zip_low $a, $rm)>;
def PUNPCKLWD : Packed<"punpcklwd", VW, 0x0F61, (zip_low $a, $rm)>;
def PUNPCKLQDQ : Packed<"punpcklqdq", VQ, 0x0F6C, (zip_low $a, $rm)>;
def PUNPCKHBW : Packed<"punpckhbw", VB, 0x0F68, (zip_high $a, $rm)>;
def PUNPCKHWD : Packed<"punpckhwd", VW, 0x0F69, (zip_high $a, $rm)>;
def PUNPCKHDQ : Packed<"punpckhdq", VD, 0x0F6A, (zip_high $a, $rm)>;
def PUNPCKHQDQ : Packed<"punpckhqdq", VQ, 0x0F6D, (zip_high $a, $rm)>;
foreach v = [PS, PD] in {
  def UNPCKL#v : PackedFloat<"unpckl", v, 0x0F14, (zip_low $a, $rm)>;
  def UNPCKH#v : PackedFloat<"unpckh", v, 0x0F15, (zip_high $a, $rm)>;
  def SHUF#v : UpdatingWithImmediate<"shuf"#v.Suffix, XR, XR, Sse<v.Prefix, 0x0FC6>.Body>;
}
def PSHUFLW : WithImmediate<"pshuflw", VR, VR, Sse<0xF2, 0x0F70>.Body>;
def PSHUFHW : WithImmediate<"pshufhw", VR, VR, Sse<0xF3, 0x0F70>.Body>;
def PSHUFB : Packed<"pshufb", VB, 0x0F3800, (lookup_bytes $a, $rm), [SSSE3]>;
def MOVSSrr : Updating<"movss", XR, XR, MOVSSrm.Body>;
def MOVSDrr : Updating<"movsd", XR, XR, MOVSDrm.Body>;

// Instructions name each of four lanes in two bits.
def four_lanes : Calc<[{ v & 3 | v >> 2 & 0xC | v >> 4 & 0x30 | v >> 6 & 0xC0 }]>;
def two_lanes_as_four : Calc<[{ 0x44 + (v & 1) * 0x0A + (v >> 4 & 1) * 0xA0 }]>;
def two_lanes : Calc<[{ v & 1 | v >> 3 & 2 }]>;
class OrderWith<int mask, int value> : Imm<"v & " # mask # " == " # value>;
def two_from_each : OrderWith<0x4444, 0x4400>;
def one_from_each : OrderWith<0x22, 0x20>;
def within_low_half : OrderWith<0xFFFF4444, 0x76540000>;
def within_high_half : OrderWith<0x4444FFFF, 0x44443210>;
def within_halves : OrderWith<0x44444444, 0x44440000>;
def across_halves : OrderWith<0x44444444, 0x00004444>;
def from_low_half : OrderWith<0x44444444, 0>;

foreach ty = [v4i32, v4f32] in {
  def : Pat<(ty (permute $a, imm64:$order)), (PSHUFD $a, (four_lanes $order))>;
  def : Pat<(ty (shuffle $a, $b, two_from_each:$order)), (SHUFPS $a, $b, (four_lanes $order))>;
  def : Pat<(ty (shuffle $a, $b, 0x3214)), (MOVSSrr $a, $b)> { let Cost = 0; }
  def : Pat<(ty (unzip_even $a, $b)), (SHUFPS $a, $b, 0x88)>;
  def : Pat<(ty (unzip_odd $a, $b)), (SHUFPS $a, $b, 0xDD)>;
}
foreach ty = [v2i64, v2f64] in {
  def : Pat<(ty (permute $a, imm64:$order)), (PSHUFD $a, (two_lanes_as_four $order))>;
  def : Pat<(ty (shuffle $a, $b, one_from_each:$order)), (SHUFPD $a, $b, (two_lanes $order))>;
}

defvar LowOrder = (four_lanes $order);
defvar HighOrder = (four_lanes (cut $order, 31, 16));
def : Pat<(v8i16 (permute $a, within_low_half:$order)), (PSHUFLW $a, LowOrder)>;
def : Pat<(v8i16 (permute $a, within_high_half:$order)), (PSHUFHW $a, HighOrder)>;
def : Pat<(v8i16 (permute $a, within_halves:$order)), (PSHUFHW (PSHUFLW $a, LowOrder), HighOrder)>;
def : Pat<(v8i16 (permute $a, across_halves:$order)), (PSHUFHW (PSHUFLW (PSHUFD $a, 0x4E), LowOrder), HighOrder)>;
def : Pat<(v8i16 (permute $a, from_low_half:$order)), (PSHUFHW (PSHUFLW (PSHUFD $a, 0x44), LowOrder), HighOrder)>;

def PSRLDQ : PackedShift<"psrldq", VR, 0x0F73, 3>;
def PSLLDQ : PackedShift<"pslldq", VR, 0x0F73, 7>;
let Needs = [SSSE3] in def PALIGNR : UpdatingWithImmediate<"palignr", VB, VB, Sse<0x66, 0x0F3A0F>.Body>;
def : Pat<(v16i8 (slide_bytes $a, $b, uimm4:$n)), (PALIGNR $b, $a, $n)> { let Needs = [SSSE3]; }
def : Pat<(v16i8 (slide_bytes $a, $b, uimm4:$n)), (POR (PSRLDQ $a, $n), (PSLLDQ $b, (difference 16, $n)))>;
let Cost = 0 in {
  def : Pat<(v16i8 (slide_bytes $a, $b, 4)), (PSHUFD (MOVSSrr $a, $b), 0x39)>;
  def : Pat<(v16i8 (slide_bytes $a, $b, 8)), (SHUFPD $a, $b, 1)>;
  def : Pat<(v16i8 (slide_bytes $a, $b, 12)), (SHUFPS (SHUFPS $a, $b, 0x0F), $b, 0x98)>;
}
def : Pat<(v16i8 (slide_bytes $a, (fconst 0), uimm4:$n)), (PSRLDQ $a, $n)>;
def : Pat<(v16i8 (slide_bytes (fconst 0), $b, uimm4:$n)), (PSLLDQ $b, (difference 16, $n))>;

// Packing saturates, so a lane is first extended from the half that is wanted.
def PACKSSWB : Packed<"packsswb", VR, 0x0F63>;
def PACKSSDW : Packed<"packssdw", VR, 0x0F6B>;
def PACKUSWB : Packed<"packuswb", VR, 0x0F67>;
def PACKUSDW : Packed<"packusdw", VR, 0x0F382B, (none), [SSE41]>;
def : Pat<(v16i8 (narrow_masks $a, $b)), (PACKSSWB $a, $b)>;
def : Pat<(v8i16 (narrow_masks $a, $b)), (PACKSSDW $a, $b)>;
def : Pat<(v16i8 (pack_signed v8i16:$a, $b)), (PACKSSWB $a, $b)>;
def : Pat<(v8i16 (pack_signed v4i32:$a, $b)), (PACKSSDW $a, $b)>;
def : Pat<(v16i8 (pack_unsigned v8i16:$a, $b)), (PACKUSWB $a, $b)>;
def : Pat<(v8i16 (pack_unsigned v4i32:$a, $b)), (PACKUSDW $a, $b)>;
def : Pat<(v16i8 (unzip_odd $a, $b)), (PACKUSWB (PSRLWri $a, 8), (PSRLWri $b, 8))>;
def : Pat<(v8i16 (unzip_odd $a, $b)), (PACKSSDW (PSRADri $a, 16), (PSRADri $b, 16))>;
multiclass UnzipEven<Type ty, Inst pack, Inst up, Inst down, int width> {
  def : Pat<(ty (unzip_even $a, $b)), (pack (down (up $a, width), width), (down (up $b, width), width))>;
  def : Pat<(ty (unzip_even $a, $a)), (pack (down (up $a, width), width):$even, $even)> { let Cost = 0; }
}
defm : UnzipEven<v16i8, PACKUSWB, PSLLWri, PSRLWri, 8>;
defm : UnzipEven<v8i16, PACKSSDW, PSLLDri, PSRADri, 16>;

multiclass Widen<Lanes from, Lanes to, int opcode> {
  defvar sizes = from.Suffix # to.Suffix;
  let Needs = [SSE41] in {
    def SX#from.Width : Producing<"pmovsx"#sizes, to, from, Sse<0x66, opcode>.Body, (sext_low $rm)>;
    def ZX#from.Width : Producing<"pmovzx"#sizes, to, from, Sse<0x66, !add(opcode, 0x10)>.Body, (zext_low $rm)>;
  }
}
defm PMOV : Widen<VB, VW, 0x0F3820>;
defm PMOV : Widen<VW, VD, 0x0F3823>;
defm PMOV : Widen<VD, VQ, 0x0F3825>;

multiclass WidenHalf<Op signed, Inst bytes, Inst words> {
  def : Pat<(v8i16 (signed v16i8:$a)), (PSRAWri (bytes $a, $a), 8)>;
  def : Pat<(v4i32 (signed v8i16:$a)), (PSRADri (words $a, $a), 16)>;
  def : Pat<(v4i32 (mul (signed $a), (signed $b))), (words (PMULLW $a, $b), (PMULHW $a, $b))>;
}
defm : WidenHalf<sext_low, PUNPCKLBW, PUNPCKLWD>;
defm : WidenHalf<sext_high, PUNPCKHBW, PUNPCKHWD>;
