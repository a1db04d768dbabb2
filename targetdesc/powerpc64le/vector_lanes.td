// Vector constants, and instructions that move lanes about. The instructions number elements from the most significant
// one, which is the last lane.

class Lanes<Type type, int size, string letter> {
  Type Ty = type;
  int Size = size;
  string Letter = letter;
  RegClass R = RegClass<[type], 0, VectorOrder>;
  RegClass Vsx = RegClass<[type], 1, VectorOrder>;
  int Bytes = !shl(1, size);
  int Last = !sub(!srl(16, size), 1);
  Imm Number = Between<0, Last>;
}
def B16 : Lanes<v16i8, 0, "b">;
def H8 : Lanes<v8i16, 1, "h">;
def W4 : Lanes<v4i32, 2, "w">;
def D2 : Lanes<v2i64, 3, "d">;
def SP4 : Lanes<v4f32, 2, "sp">;
def DP2 : Lanes<v2f64, 3, "dp">;
defvar NarrowLanes = [B16, H8, W4];
defvar IntegerLanes = [B16, H8, W4, D2];

def AnyVector : RegClass<VectorTypes, 0, VectorOrder>;
def AnyVsx : RegClass<VectorTypes, 1, VectorOrder>;

// The instruction whose name is `stem` and the arrangement's name.
class On<string stem, Lanes l> { Inst I = !cast<Inst>(stem # "_" # l); }

class Vmx<string asm, RegClass result, dag inputs, dag a, dag b, dag extended, dag pattern>
  : Inst<(outs result:$d), inputs, asm, (cat (u6 4), (u5 $d), (u5 a), (u5 b), extended), pattern>;
class VmxBinary<string name, int extended, RegClass regs, dag pattern = (none)>
  : Vmx<name#" $d, $a, $b", regs, (ins regs:$a, regs:$b), RA, RB, (u11 extended), pattern>;
class VmxUnary<string name, int extended, RegClass result, RegClass source, Op op>
  : Vmx<name#" $d, $b", result, (ins source:$b), Unused, RB, (u11 extended), (op $b)>;
class VmxTernary<string name, int extended, Kind third, dag pattern = (none)>
  : Vmx<name#" $d, $a, $b, $c", AnyVector, (ins AnyVector:$a, AnyVector:$b, third:$c), RA, RB,
        (cat (u5 $c), (u6 extended)), pattern>;

def VSEL : VmxTernary<"vsel", 42, AnyVector, (select_lanes $c, $b, $a)>;
def VPERM : VmxTernary<"vperm", 43, AnyVector>;
def VSLDOI : VmxTernary<"vsldoi", 44, uimm4>;
def VNOR : VmxBinary<"vnor", 1284, AnyVector, (xor (or $a, $b), (fconst -1))>;
def : Pat<(slide_bytes B16.R:$a, B16.R:$b, Between<1, 15>:$k), (VSLDOI $b, $a, (difference 16, $k))>;
def : Pat<(lookup_bytes B16.R:$a, B16.R:$b), (VPERM $a, $a, (VNOR $b, $b))>;
def : Pat<(lookup_either B16.R:$a, B16.R:$b, B16.R:$c), (VPERM $b, $a, (VNOR $c, $c))>;

// One doubleword of each source. The bits of $k say which.
class PickDoublewords<RegClass result, RegClass first, RegClass second>
  : Inst<(outs result:$d), (ins first:$a, second:$b, Between<0, 3>:$k), "xxpermdi $d, $a, $b, $k",
         (cat (u6 60), (u5 $d), (u5 $a), (u5 $b), 0b0, (u2 $k), (u5 10), (cut $a, 5, 5), (cut $b, 5, 5),
              (cut $d, 5, 5))>;
def XXPERMDI : PickDoublewords<AnyVsx, AnyVsx, AnyVsx>;
def XXPERMDI_in : PickDoublewords<AnyVsx, FPR64, FPR64>;
def XXPERMDI_out : PickDoublewords<FPR64, AnyVsx, AnyVsx>;
def MTVSRD_vector : MoveToVsx<"mtvsrd", 179, AnyVsx, GPR>;
def MFVSRD_vector : MoveFromVsx<"mfvsrd", 51, GPR64, AnyVsx>;
def MFVSRWZ_vector : MoveFromVsx<"mfvsrwz", 115, Clean32, AnyVsx>;
def XSCVDPSPN_vector : VsxUnary<"xscvdpspn", 267, AnyVsx, FPR32>;
def XSCVSPDPN_vector : VsxUnary<"xscvspdpn", 331, FPR32, AnyVsx>;

// The same number from -16 to 15 in every lane.
def low_five_bits : Calc<[{ v << 59 >> 59 }]>;
class RepeatedSmall<int width>
  : Imm<"v.rotate_left(" # width # ") == v && " # [{ v << 59 >> 59 == v >> (64 - }] # width # ")">;

foreach l = NarrowLanes in {
  defvar Step = !mul(l.Size, 64);
  let Remat = true in
    def VSPLTIS_#l : Vmx<"vspltis"#l.Letter#" $d, $k", AnyVector, (ins simm5:$k), IMM, Unused, (u11 !add(780, Step)),
                         (none)>;
  def : Pat<(fconst RepeatedSmall<!mul(l.Bytes, 8)>:$bits), (On<"VSPLTIS", l>.I (low_five_bits $bits))>;
  def VSPLT_#l : Vmx<"vsplt"#l.Letter#" $d, $b, $k", AnyVector, (ins AnyVector:$b, l.Number:$k), IMM, RB,
                     (u11 !add(524, Step)), (none)>;
  def VMRGH_#l : VmxBinary<"vmrgh"#l.Letter, !add(12, Step), AnyVector>;
  def VMRGL_#l : VmxBinary<"vmrgl"#l.Letter, !add(268, Step), AnyVector>;
}
def VPK_B16 : VmxBinary<"vpkuhum", 14, AnyVector>;
def VPK_H8 : VmxBinary<"vpkuwum", 78, AnyVector>;
def VPK_W4 : VmxBinary<"vpkudum", 1102, AnyVector>;

class Spread<Lanes l> { dag Tree = (On<"VSPLT", l>.I $a, (difference l.Last, $i)); }

// `splatted` is $x in every lane, and `extracted` is lane $i of $a.
multiclass NarrowMoves<Lanes l, RegClass scalar, dag splatted, dag extracted> {
  defvar Integers = IntegerLanes[l.Size];
  defvar ScalarType = scalar.Types[0];
  def : Pat<(l.Ty (zip_low l.R:$a, l.R:$b)), (On<"VMRGL", Integers>.I $b, $a)>;
  def : Pat<(l.Ty (zip_high l.R:$a, l.R:$b)), (On<"VMRGH", Integers>.I $b, $a)>;
  def : Pat<(l.Ty (unzip_even l.R:$a, l.R:$b)), (On<"VPK", Integers>.I $b, $a)>;
  def : Pat<(l.Ty (splat scalar:$x)), splatted>;
  def : Pat<(l.Ty (splat (extract_lane l.R:$a, l.Number:$i))), Spread<Integers>.Tree>;
  def : Pat<(ScalarType (extract_lane l.R:$a, l.Number:$i)), extracted>;
  // Rotates the lane to the top, shifts it out and the new one in, and rotates back.
  defvar Offset = (shifted_left $i, l.Size);
  def : Pat<(l.Ty (insert_lane l.R:$a, scalar:$x, l.Number:$i)),
            (VSLDOI (VSLDOI (VSLDOI $a, $a, (difference !sub(16, l.Bytes), Offset)), splatted, l.Bytes):$t, $t,
                    Offset)>;
}
foreach l = NarrowLanes in {
  defvar Word = (MFVSRWZ_vector Spread<l>.Tree);
  defm : NarrowMoves<l, GPR32, (On<"VSPLT", l>.I (MTVSRD_vector $x), !div(l.Last, 2)),
                     !if(!eq(l, W4), Word, (RLWINM Word, 0, !sub(32, !mul(l.Bytes, 8)), 31))>;
}
defm : NarrowMoves<SP4, FPR32, (VSPLT_W4 (XSCVDPSPN_vector $x), 0), (XSCVSPDPN_vector Spread<W4>.Tree)>;

def REPLACE_DOUBLEWORD : Macro<(outs AnyVsx:$d), (ins AnyVsx:$a, AnyVsx:$b, D2.Number:$i),
                               (when $i, (XXPERMDI $d, $b, $a, 1), (XXPERMDI $d, $a, $b, 0))>;

// `upper` has $x in its first doubleword.
multiclass WideMoves<Lanes l, RegClass scalar, dag upper> {
  def : Pat<(l.Ty (zip_low l.R:$a, l.R:$b)), (XXPERMDI $b, $a, 3)>;
  def : Pat<(l.Ty (zip_high l.R:$a, l.R:$b)), (XXPERMDI $b, $a, 0)>;
  def : Pat<(l.Ty (permute l.R:$a, 0x01)), (XXSWAPD $a)>;
  def : Pat<(l.Ty (insert_lane l.R:$a, scalar:$x, l.Number:$i)), (REPLACE_DOUBLEWORD $a, upper, $i)>;
}
defm : WideMoves<D2, GPR64, (MTVSRD_vector $x)>;
defm : WideMoves<DP2, FPR64, (XXPERMDI_in $x, $x, 0)>;
def : Pat<(v2i64 (splat GPR64:$x)), (XXPERMDI_in (MTVSRD $x):$t, $t, 0)>;
def : Pat<(v2f64 (splat FPR64:$x)), (XXPERMDI_in $x, $x, 0)>;
defvar ToUpper = (shifted_left (difference 1, $i), 1);
def : Pat<(extract_lane DP2.R:$a, DP2.Number:$i), (XXPERMDI_out $a, $a, ToUpper)>;
def : Pat<(extract_lane D2.R:$a, 1), (MFVSRD_vector $a)>;
def : Pat<(extract_lane D2.R:$a, D2.Number:$i), (MFVSRD (XXPERMDI_out $a, $a, ToUpper))>;
