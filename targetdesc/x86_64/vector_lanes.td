// Moving scalars into and out of vectors.

def MOVQ_TO_VECTOR : Producing<"movq", VQ, GR64, TO_XMM64.Body, (first_lane $rm)>;
foreach ty = [v4i32, v8i16, v16i8] in def : Pat<(ty (first_lane i32:$a)), (MOVD_TO_VECTOR $a)>;
def : Pat<(v4f32 (first_lane f32:$a)), (same $a)>;
def : Pat<(v2f64 (first_lane f64:$a)), (same $a)>;
def : Pat<(v4i32 (first_lane S32.LoadedInPat)), (MOVSSrm $rm)>;
def : Pat<(v2i64 (first_lane S64.LoadedInPat)), (MOVSDrm $rm)>;

def : Pat<(v16i8 (splat i32:$a)), (PSHUFD (PSHUFLW (PUNPCKLBW (MOVD_TO_VECTOR $a):$v, $v), 0), 0)>;
def : Pat<(v8i16 (splat i32:$a)), (PSHUFD (PSHUFLW (MOVD_TO_VECTOR $a), 0), 0)>;
def : Pat<(v4i32 (splat i32:$a)), (PSHUFD (MOVD_TO_VECTOR $a), 0)>;
def : Pat<(v2i64 (splat i64:$a)), (PSHUFD (MOVQ_TO_VECTOR $a), 0x44)>;
def : Pat<(v4f32 (splat f32:$a)), (PSHUFD $a, 0)>;
def : Pat<(v2f64 (splat f64:$a)), (PSHUFD $a, 0x44)>;

class InsertLane<Lanes lanes, RegClass scalars, int w, int opcode>
    : UpdatingWithImmediate<"pinsr"#lanes.Suffix, lanes, scalars, SlashR<0x66, w, opcode>.Body> {
  let Pattern = (insert_lane $a, $rm, $i);
}
class ExtractLane<Lanes lanes, RegClass scalars, int w, int opcode>
    : Inst<(outs scalars:$rm), (ins lanes:$r, uimm8:$i), "pextr"#lanes.Suffix#" $$$i, $r, $rm",
           (seq SlashR<0x66, w, opcode>.Body, (u8 $i)), (extract_lane $r, $i)>;
def PINSRW : InsertLane<VW, GR32, 0, 0x0FC4>;
def PINSRWm : UpdatingWithImmediate<"pinsrw", VW, Mem, Sse<0x66, 0x0FC4>.Body> {
  let Pattern = (insert_lane $a, S16.Loaded, $i);
}
def PEXTRW : WithImmediate<"pextrw", GR32, VW, Sse<0x66, 0x0FC5>.Body> { let Pattern = (extract_lane $rm, $i); }
let Needs = [SSE41] in {
  def PINSRB : InsertLane<VB, GR32, 0, 0x0F3A20>;
  def PINSRD : InsertLane<VD, GR32, 0, 0x0F3A22>;
  def PINSRQ : InsertLane<VQ, GR64, 1, 0x0F3A22>;
  def PEXTRB : ExtractLane<VB, GR32, 0, 0x0F3A14>;
  def PEXTRD : ExtractLane<VD, GR32, 0, 0x0F3A16>;
  def PEXTRQ : ExtractLane<VQ, GR64, 1, 0x0F3A16>;
  def INSERTPS : UpdatingWithImmediate<"insertps", XR, XR, Sse<0x66, 0x0F3A21>.Body>;
}

// Without SSE4.1, a byte goes by way of its word.
def even_lane : Imm<[{ v & !14 == 0 }]>;
def odd_lane : Imm<[{ v & !14 == 1 }]>;
defvar WordNumber = (cut $n, 3, 1);
defvar ItsWord = (PEXTRW $v, WordNumber);
def : Pat<(i32 (extract_lane v16i8:$v, even_lane:$n)), (MOVZBLrr ItsWord)>;
def : Pat<(i32 (extract_lane v16i8:$v, odd_lane:$n)), (SHR32ri ItsWord, 8)>;
def : Pat<(v16i8 (insert_lane $v, i32:$a, even_lane:$n)),
          (PINSRW $v, (OR32rr (AND32ri ItsWord, 0xFF00), (MOVZBLrr $a)), WordNumber)>;
def : Pat<(v16i8 (insert_lane $v, i32:$a, odd_lane:$n)),
          (PINSRW $v, (OR32rr (MOVZBLrr ItsWord), (SHL32ri $a, 8)), WordNumber)>;

// Larger lanes go by way of lane 0.
def : Pat<(i32 (extract_lane v4i32:$v, 0)), (FROM_XMM32 $v)>;
def : Pat<(i64 (extract_lane v2i64:$v, 0)), (FROM_XMM64 $v)>;
def : Pat<(f32 (extract_lane v4f32:$v, 0)), (same $v)>;
def : Pat<(f64 (extract_lane v2f64:$v, 0)), (same $v)>;
def : Pat<(i64 (extract_lane v2i64:$v, 1)), (FROM_XMM64 (PSHUFD $v, 0xEE))>;
def : Pat<(f64 (extract_lane v2f64:$v, 1)), (PSHUFD $v, 0xEE)>;
def : Pat<(store (extract_lane v4i32:$v, 0), Mem:$m), (MOVSSmr $m, $v)>;
def : Pat<(store (extract_lane v2i64:$v, 0), Mem:$m), (MOVSDmr $m, $v)>;
def : Pat<(v4i32 (insert_lane $v, i32:$a, 0)), (MOVSSrr $v, (MOVD_TO_VECTOR $a))>;
def : Pat<(v4f32 (insert_lane $v, f32:$a, 0)), (MOVSSrr $v, $a)>;
def : Pat<(v2i64 (insert_lane $v, i64:$a, 0)), (MOVSDrr $v, (MOVQ_TO_VECTOR $a))>;
def : Pat<(v2f64 (insert_lane $v, f64:$a, 0)), (MOVSDrr $v, $a)>;
def : Pat<(v2i64 (insert_lane $v, i64:$a, 1)), (PUNPCKLQDQ $v, (MOVQ_TO_VECTOR $a))>;
def : Pat<(v2f64 (insert_lane $v, f64:$a, 1)), (MOVLHPS $v, $a)>;
foreach n = 1...3 in {
  def : Pat<(i32 (extract_lane v4i32:$v, n)), (FROM_XMM32 (PSHUFD $v, n))>;
  def : Pat<(f32 (extract_lane v4f32:$v, n)), (PSHUFD $v, n)>;
  def : Pat<(v4f32 (insert_lane $v, f32:$a, n)), (INSERTPS $v, $a, !shl(n, 4))> { let Needs = [SSE41]; }
}
// One shuffle puts the scalar beside its neighbour to be, and another puts the two in their half.
multiclass InsertByShuffles<Type ty, Type scalar, dag lane> {
  def : Pat<(ty (insert_lane $v, scalar:$a, 1)), (SHUFPS (MOVLHPS lane, $v), $v, 0xE2)>;
  def : Pat<(ty (insert_lane $v, scalar:$a, 2)), (SHUFPS $v, (SHUFPS lane, $v, 0x30), 0x84)>;
  def : Pat<(ty (insert_lane $v, scalar:$a, 3)), (SHUFPS $v, (SHUFPS lane, $v, 0x20), 0x24)>;
}
defm : InsertByShuffles<v4i32, i32, (MOVD_TO_VECTOR $a)>;
defm : InsertByShuffles<v4f32, f32, (same $a)>;

def PMOVMSKB : Producing<"pmovmskb", GR32, VB, Sse<0x66, 0x0FD7>.Body, (lane_signs $rm)>;
def MOVMSKPS : Producing<"movmskps", GR32, VD, Sse<0, 0x0F50>.Body, (lane_signs $rm)>;
def MOVMSKPD : Producing<"movmskpd", GR32, VQ, Sse<0x66, 0x0F50>.Body, (lane_signs $rm)>;
def : Pat<(i32 (lane_signs v8i16:$a)), (PMOVMSKB (PACKSSWB $a, (ZERO_VECTOR)))>;
// Whether any of 32 lanes is set.
def : Pat<(cmp_equal (or (shl (lane_signs v16i8:$a), 16), (lane_signs v16i8:$b)), 0),
          (SIGN32r (PMOVMSKB (POR $a, $b)))>;
