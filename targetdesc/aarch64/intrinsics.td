// The intrinsics that clang and rustc don't express as ordinary operations.

include "aarch64/cryptography.td"

// Instructions that work lane by lane.
multiclass SignedAndUnsigned<string name, int opcode, Lanes l> {
  def S#NAME#_#l : ThreeSame<"s"#name, l, 0, opcode, (none)>;
  def U#NAME#_#l : ThreeSame<"u"#name, l, 1, opcode, (none)>;
}
foreach l = NarrowLanes in {
  defm HADD : SignedAndUnsigned<"hadd", 0, l>;
  defm RHADD : SignedAndUnsigned<"rhadd", 2, l>;
  defm HSUB : SignedAndUnsigned<"hsub", 4, l>;
  defm ABD : SignedAndUnsigned<"abd", 14, l>;
}
foreach l = [H8, S4] in {
  def SQDMULH_#l : ThreeSame<"sqdmulh", l, 0, 22, (none)>;
  def SQRDMULH_#l : ThreeSame<"sqrdmulh", l, 1, 22, (none)>;
}
foreach l = IntegerLanes in {
  defm QSHL : SignedAndUnsigned<"qshl", 9, l>;
  defm RSHL : SignedAndUnsigned<"rshl", 10, l>;
  defvar Operands = Text<"", l.Whole, l.Whole>.Asm # ", #$k";
  def SLI_#l : ShiftByConstant<"sli"#Operands, l.R, (ins (tied $a, $d), l.R:$n, Between<0, !sub(l.Bits, 1)>:$k), 1, 10,
                               (sum l.Bits, $k), (none)>;
  def SRI_#l : ShiftByConstant<"sri"#Operands, l.R, (ins (tied $a, $d), l.R:$n, Between<1, l.Bits>:$k), 1, 8,
                               (difference !mul(l.Bits, 2), $k), (none)>;
}
foreach l = FloatLanes in {
  def FMAX_#l : FloatSame<"fmax", l, 0, 0, 30, (none)>;
  def FMIN_#l : FloatSame<"fmin", l, 0, 1, 30, (none)>;
  def FABD_#l : FloatSame<"fabd", l, 1, 1, 26, (none)>;
  def FADDP_#l : FloatSame<"faddp", l, 1, 0, 26, (none)>;
  def FRECPS_#l : FloatSame<"frecps", l, 0, 0, 31, (none)>;
  def FRSQRTS_#l : FloatSame<"frsqrts", l, 0, 1, 31, (none)>;
  def FRECPE_#l : TwoSame<"frecpe", l, 0, 29, (none), !or(2, !and(l.Size, 1))>;
  def FRSQRTE_#l : TwoSame<"frsqrte", l, 1, 29, (none), !or(2, !and(l.Size, 1))>;
  def FCVTNS_#l : TwoSame<"fcvtns", l, 0, 26, (none), !and(l.Size, 1)>;
  def FCVTAS_#l : TwoSame<"fcvtas", l, 0, 28, (none), !and(l.Size, 1)>;
}
def PMUL_B16 : ThreeSame<"pmul", B16, 1, 19, (none)>;
def PMULL_B16 : Neon<(outs H8.R:$d), (ins B16.R:$n, B16.R:$m), "pmull $d.8h, $n.8b, $m.8b", 0,
                     (cat 0b001, (u5 $m), 0b111000), (none), 0>;
let Needs = [DotProduct] in foreach sign = ["s", "u"] in
  def !toupper(sign)#DOT_S4 : Neon<(outs S4.R:$d), (ins (tied $a, $d), B16.R:$n, B16.R:$m),
    sign#"dot $d.4s, $n.16b, $m.16b", !eq(sign, "u"), (cat 0b100, (u5 $m), 0b100101), (none)>;

class Variant<string name, int variant, int opcode> {
  string Name = name;
  string Upper = !toupper(name);
  int Bit = variant;
  int Opcode = opcode;
}
defvar Narrowings = [Variant<"sqxtn", 0, 20>, Variant<"uqxtn", 1, 20>, Variant<"sqxtun", 1, 18>];
defvar NarrowingShifts = [Variant<"rshrn", 0, 17>, Variant<"sqshrn", 0, 18>, Variant<"sqrshrn", 0, 19>,
                          Variant<"sqshrun", 1, 16>, Variant<"sqrshrun", 1, 17>, Variant<"uqshrn", 1, 18>,
                          Variant<"uqrshrn", 1, 19>];
defvar OnPairs = [Variant<"addp", 0, 23>, Variant<"smaxp", 0, 20>, Variant<"umaxp", 1, 20>, Variant<"sminp", 0, 21>,
                  Variant<"uminp", 1, 21>];
// The sum that is as wide as a lane is the same for either sign.
defvar Reductions = [Variant<"addv", 0, 27>, Variant<"smaxv", 0, 10>, Variant<"umaxv", 1, 10>, Variant<"sminv", 0, 26>,
                     Variant<"uminv", 1, 26>, Variant<"saddlv", 0, 3>, Variant<"uaddlv", 1, 3>];

foreach l = NarrowLanes in {
  defvar Wide = IntegerLanes[!add(l.Size, 1)];
  foreach v = Narrowings in
    def v.Upper#_#l : Neon<(outs l.R:$d), (ins Wide.R:$n), Text<v.Name, l.Half, Wide.Whole>.Asm, v.Bit,
                           TwoRegisterFields<l.Size, v.Opcode>.Bits, (none), 0>;
  foreach v = NarrowingShifts in
    def v.Upper#_#l : ShiftByConstant<Text<v.Name, l.Half, Wide.Whole>.Asm # ", #$k", l.R,
      (ins Wide.R:$n, Between<1, l.Bits>:$k), v.Bit, v.Opcode, (difference !mul(l.Bits, 2), $k), (none), 0>;
  foreach v = [Variant<"saddlp", 0, 2>, Variant<"uaddlp", 1, 2>] in
    def v.Upper#_#l : Neon<(outs Wide.R:$d), (ins l.R:$n), Text<v.Name, Wide.Whole, l.Whole>.Asm, v.Bit,
                           TwoRegisterFields<l.Size, v.Opcode>.Bits, (none)>;
}

// The low `whole ? 128 : 64` bits of a register, for instructions that mix lanes.
class Extent<Lanes lanes, int whole> {
  Lanes L = lanes;
  int IsWhole = whole;
  string Text = !if(whole, lanes.Whole, lanes.Half);
  string Ty = "v" # !div(lanes.Count, !sub(2, whole)) # !substr("" # lanes.Ty, !size("v" # lanes.Count));
}
class Extents<list<Lanes> lanes, list<int> wholes = [1, 0]> {
  list<Extent> All = !filter(e, !listflatten(!foreach(l, lanes, !foreach(whole, wholes, Extent<l, whole>))),
                             !or(e.IsWhole, !gt(e.L.Count, 2)));
}
class Over<string stem, Extent e> { Inst I = !cast<Inst>(stem # "_" # e.Ty); }

class Pairwise<Variant v, Extent e>
  : Neon<(outs e.L.R:$d), (ins e.L.R:$n, e.L.R:$m), Text<v.Name, e.Text, e.Text, e.Text>.Asm, v.Bit,
         (cat (u2 e.L.Size), 0b1, (u5 $m), (u5 v.Opcode), 0b1), (none), e.IsWhole>;
foreach e = Extents<NarrowLanes>.All in foreach v = OnPairs in def v.Upper#_#e.Ty : Pairwise<v, e>;
def ADDP_v2i64 : Pairwise<OnPairs[0], Extent<D2, 1>>;

defvar Reducible = !listconcat(Extents<[B16, H8]>.All, [Extent<S4, 1>]);
foreach e = Reducible in foreach v = Reductions in {
  defvar Size = !add(e.L.Size, !eq(v.Opcode, 3));
  def v.Upper#_#e.Ty : Neon<(outs RegClass<[f64], Size, VectorOrder>:$d), (ins e.L.R:$n), Text<v.Name, "", e.Text>.Asm,
                            v.Bit, (cat (u2 e.L.Size), 0b11000, (u5 v.Opcode), 0b10), (none), e.IsWhole>;
  def REDUCE_#v.Upper#_#e.Ty : Macro<(outs !if(!eq(Size, 3), GPR64, GPR32):$d, FPR64:$t), (ins e.L.R:$n),
                                     (seq (Over<v.Upper, e>.I $t, $n), (FMOV_fromD $d, $t))>;
}
def REDUCE_ADDV_v2i64 : Macro<(outs GPR64:$d, FPR64:$t), (ins D2.R:$n),
                              (seq (ADDP_scalar $t, $n), (FMOV_fromD $d, $t))>;

// Structures lie in consecutive registers. They are interleaved in memory unless `parts` is 1.
class Structures<Extent e, int count, int parts, int loads, dag outputs, dag inputs>
  : Inst<outputs, inputs, "", (seq)> {
  let Asm = !if(loads, "ld", "st") # parts # " {" # !interleave(!foreach(n, !range(count), "$t" # n # e.Text), ", ")
            # "}, [$n]";
  let Body = (cat 0b0, (u1 e.IsWhole), 0b0011000, (u1 loads), 0b000000, (u2 !sub(4, count)), (u1 !eq(parts, 1)), 0b0,
                  (u2 e.L.Size), (u5 $n), (u5 $t0));
}
class Consecutive<Word direction, int count, string stem = "t"> {
  dag Operands = !dag(direction, !foreach(reg, Span<"V", 16, !add(15, count)>.Regs, Only<AnyVector, reg>),
                      !foreach(n, !range(count), stem # n));
}
multiclass Transfers<string name, Extent e, int count, int parts> {
  def LD#name : Structures<e, count, parts, 1, Consecutive<outs, count>.Operands, (ins GPR64sp:$n)>;
  def ST#name : Structures<e, count, parts, 0, (outs), !con(Consecutive<ins, count>.Operands, (ins GPR64sp:$n))>;
}
foreach count = [2, 3, 4] in {
  foreach e = Extents<IntegerLanes>.All in defm "" : Transfers<count # "_" # e.Ty, e, count, count>;
  foreach e = Extents<[B16]>.All in defm "" : Transfers<"1X" # count # "_" # e.Ty, e, count, 1>;
  // So do the parts of a table of more than 16 bytes.
  def TBL#count : Inst<(outs B16.R:$d), !con(Consecutive<ins, count>.Operands, (ins B16.R:$m)),
                       "tbl $d.16b, {" # !interleave(!foreach(n, !range(count), "$t" # n # ".16b"), ", ") # "}, $m.16b",
                       (cat 0b01001110000, (u5 $m), 0b0, (u2 !sub(count, 1)), 0b000, (u5 $t0), (u5 $d))>;
}

// One structure goes to or from one lane of each register, or to all lanes. `place` is its offset there, in bytes.
class OneStructure<int count, int loads, dag outputs, dag inputs, string name, string each, string after,
                   int kind, dag place> : Inst<outputs, inputs, "", (seq)> {
  let Asm = name # " {" # !interleave(!foreach(n, !range(count), "$t" # n # each), ", ") # "}" # after # ", [$n]";
  let Body = (cat 0b0, (cut place, 3, 3), 0b0011010, (u1 loads), (u1 !sub(count, 1)), 0b00000, (u2 kind),
                  (u1 !gt(count, 2)), (u3 place), (u5 $n), (u5 $t0));
}
class AtLane<Lanes l, int count, int loads, dag outputs, dag vectors>
  : OneStructure<count, loads, outputs, !con(vectors, (ins l.Number:$k, GPR64sp:$n)), !if(loads, "ld", "st") # count,
                 "." # l.Letter, "[$k]", !if(!eq(l.Size, 3), 2, l.Size),
                 (sum (shifted_left $k, l.Size), !eq(l.Size, 3))>;
foreach count = [2, 3, 4] in foreach l = IntegerLanes in {
  defvar Results = Consecutive<outs, count>.Operands;
  def LD#count#LANE_#l : AtLane<l, count, 1, Results, Consecutive<ins, count, "old">.Operands>;
  def ST#count#LANE_#l : AtLane<l, count, 0, (outs), Consecutive<ins, count>.Operands>;
  def LD#count#R_#l : OneStructure<count, 1, Results, (ins GPR64sp:$n), "ld" # count # "r", l.Whole, "", 3,
                                   (same !add(8, l.Size))>;
}

class Barrier<string name, int opcode>
  : Inst<(outs), (ins uimm4:$k), name#" #$k", (cat (cut 0xd5033000, 31, 12), (u4 $k), (u3 opcode), 0b11111)>;
def DSB_BY_NUMBER : Barrier<"dsb", 4>;
def DMB_BY_NUMBER : Barrier<"dmb", 5>;
def ISB_BY_NUMBER : Barrier<"isb", 6>;
def HINT : Inst<(outs), (ins Unsigned<7>:$k), "hint #$k", (cat (cut 0xd5032000, 31, 12), (u7 $k), 0b11111)>;

class OnNeon<string name, Inst inst> : Intrinsic<"aarch64.neon." # name, inst>;
// Each is named after its instruction, which also serves vectors of half the length.
class ByLane<list<string> names, list<Lanes> lanes, string prefix = ""> {
  list<Intrinsic> All = !listflatten(!foreach(name, names, !foreach(e, Extents<lanes>.All,
    OnNeon<prefix # name # "." # e.Ty, On<!toupper(name), e.L>.I>)));
}
// The name has the result's type and then the operand's.
class Converting<list<string> names, list<Lanes> lanes, list<Lanes> results> {
  list<Intrinsic> All = !listflatten(!listflatten(!foreach(name, names, !foreach(n, !range(lanes),
    !foreach(whole, [1, 0], OnNeon<name # "." # Extent<results[n], whole>.Ty # "." # Extent<lanes[n], whole>.Ty,
                                   On<!toupper(name), lanes[n]>.I>)))));
}
class Reducing<string name, Variant v, list<Extent> extents> {
  list<Intrinsic> All = !foreach(e, extents,
    OnNeon<name # !if(!eq(!add(e.L.Size, !eq(v.Opcode, 3)), 3), ".i64.", ".i32.") # e.Ty,
           Over<"REDUCE_" # v.Upper, e>.I>);
}
class Moving<string direction, int count> {
  list<Intrinsic> All = !listflatten(!foreach(e, Extents<AllLanes>.All, [
    OnNeon<direction # count # "." # e.Ty # ".p0",
           Over<!toupper(direction) # count, Extent<IntegerLanes[e.L.Size], e.IsWhole>>.I>,
    OnNeon<direction # count # "lane." # e.Ty # ".p0",
           On<!toupper(direction) # count # "LANE", IntegerLanes[e.L.Size]>.I>,
    OnNeon<direction # "1x" # count # "." # e.Ty # ".p0",
           Over<!toupper(direction) # "1X" # count, Extent<B16, e.IsWhole>>.I>]));
}

defvar AllIntrinsics = !listconcat(
  CryptographicIntrinsics,
  ByLane<["smax", "umax", "smin", "umin", "sabd", "uabd", "shadd", "uhadd", "srhadd", "urhadd"], NarrowLanes>.All,
  ByLane<!listconcat(["shsub", "uhsub"], !foreach(v, !listconcat(Narrowings, NarrowingShifts), v.Name)),
         NarrowLanes>.All,
  ByLane<["sqadd", "uqadd", "sqsub", "uqsub", "sshl", "ushl", "sqshl", "uqshl", "srshl", "urshl", "abs"],
         IntegerLanes>.All,
  ByLane<["sli", "sri"], IntegerLanes, "v">.All,
  ByLane<["sqdmulh", "sqrdmulh"], [H8, S4]>.All,
  ByLane<["pmul"], [B16]>.All,
  ByLane<["fmax", "fmin", "fmaxnm", "fminnm", "fabd", "frecpe", "frecps", "frsqrte", "frsqrts"], FloatLanes>.All,
  Converting<["saddlp", "uaddlp"], NarrowLanes, [H8, S4, D2]>.All,
  Converting<["fcvtns", "fcvtas", "fcvtzs", "fcvtzu"], FloatLanes, [S4, D2]>.All,
  !listflatten(!foreach(v, OnPairs, !foreach(e, Extents<NarrowLanes>.All,
                                             OnNeon<v.Name # "." # e.Ty, Over<v.Upper, e>.I>))),
  !listflatten(!foreach(sign, ["s", "u"], !listconcat(
    Reducing<sign # "addv", Reductions[0], !listconcat(Reducible, [Extent<D2, 1>])>.All,
    !foreach(l, NarrowLanes, OnNeon<sign # "mull." # !cast<string>(IntegerLanes[!add(l.Size, 1)].Ty),
                                    On<!toupper(sign) # "MULL0", l>.I>),
    [OnNeon<sign # "dot.v4i32.v16i8", On<!toupper(sign) # "DOT", S4>.I>]))),
  !listflatten(!foreach(v, !tail(Reductions), Reducing<v.Name, v, Reducible>.All)),
  !listflatten(!foreach(count, [2, 3, 4], !listconcat(Moving<"ld", count>.All, Moving<"st", count>.All))),
  !listflatten(!foreach(count, [2, 3, 4], !foreach(e, Extents<AllLanes>.All,
    OnNeon<"ld" # count # "r." # e.Ty # ".p0", On<"LD" # count # "R", IntegerLanes[e.L.Size]>.I>))),
  !listflatten(!foreach(ty, ["v16i8", "v8i8"], !foreach(count, [1, 2, 3, 4],
    OnNeon<"tbl" # count # "." # ty, !cast<Inst>("TBL" # !if(!eq(count, 1), "", "" # count))>))), [
  OnNeon<"addp.v2i64", ADDP_v2i64>,
  OnNeon<"faddp.v4f32", FADDP_F4>,
  OnNeon<"faddp.v2f64", FADDP_F2>,
  OnNeon<"pmull.v8i16", PMULL_B16>,
  Intrinsic<"aarch64.dsb", DSB_BY_NUMBER>,
  Intrinsic<"aarch64.dmb", DMB_BY_NUMBER>,
  Intrinsic<"aarch64.isb", ISB_BY_NUMBER>,
  Intrinsic<"aarch64.hint", HINT>
]);
