// The intrinsics of AVX and later that are no repetition of one SSE instruction. A 256-bit operand is two registers.

let Needs = [SSE41], WritesFlags = true in {
  def TEST_BOTH_ZERO : Macro<(outs GR32:$d, GR32:$t), (ins VR:$a0, VR:$a1, VR:$b0, VR:$b1),
    (seq (TEST_ALL_ZERO $d, $a0, $b0), (TEST_ALL_ZERO $t, $a1, $b1), (AND32rr $d, $d, $t))>;
  def TEST_BOTH_COVERED : Macro<(outs GR32:$d, GR32:$t), (ins VR:$a0, VR:$a1, VR:$b0, VR:$b1),
    (seq (TEST_ALL_COVERED $d, $a0, $b0), (TEST_ALL_COVERED $t, $a1, $b1), (AND32rr $d, $d, $t))>;
}

class SignsOfBoth<Inst signs, int lanes> : Macro<(outs GR32:$d, GR32:$t), (ins VR:$low, VR:$high),
    (seq (signs $d, $low), (signs $t, $high), (SHL32ri $t, $t, lanes), (OR32rr $d, $d, $t))> {
  let WritesFlags = true;
}
def SIGNS_OF_32 : SignsOfBoth<PMOVMSKB, 16>;
def SIGNS_OF_8 : SignsOfBoth<MOVMSKPS, 4>;
def SIGNS_OF_4 : SignsOfBoth<MOVMSKPD, 2>;

// Each lane is looked up in both halves of the table, and bit 2 of its index chooses.
let Needs = [AVX] in {
  def LOOK_UP_IN_EIGHT : Macro<(outs (early VR:$d), (early VR:$other), (early VR:$mask)), (ins VR:$a0, VR:$a1, VR:$n),
    (seq (VPERMILPS $d, $a0, $n), (VPERMILPS $other, $a1, $n), (MOVAPSrr $mask, $n), (PSLLDri $mask, $mask, 29),
         (PSRADri $mask, $mask, 31), (PXOR $other, $other, $d), (PAND $other, $other, $mask), (PXOR $d, $d, $other))>;
  def PERMUTE_EIGHT : Macro<(outs (early VR:$d0), (early VR:$d1), (early VR:$s), (early VR:$t)),
                            (ins VR:$a0, VR:$a1, VR:$n0, VR:$n1),
    (seq (LOOK_UP_IN_EIGHT $d0, $s, $t, $a0, $a1, $n0), (LOOK_UP_IN_EIGHT $d1, $s, $t, $a0, $a1, $n1))>;
}

// Any function of three bits is the exclusive or of some products of them. Bit `w` of table `v` is its value for the
// inputs that `w` spells, and product `w` is needed if the table has an odd number of ones at the subsets of `w`.
def has_product : Calc<[{ (0..8).filter(|n| n & !w == 0).fold(0, |parity, n| parity ^ (v >> n & 1)) }]>;
class Product<int number, dag steps> { dag Step = (when (u1 (has_product $i, number)), steps); }
defvar AddProduct = (PXOR $d, $d, $t);
def TERNARY_LOGIC : Macro<(outs (early VR:$d), (early VR:$t)), (ins VR:$a, VR:$b, VR:$c, uimm8:$i), (seq
  (when (u1 $i), (ONES_VECTOR $d), (ZERO_VECTOR $d)),
  Product<1, (PXOR $d, $d, $c)>.Step,
  Product<2, (PXOR $d, $d, $b)>.Step,
  Product<4, (PXOR $d, $d, $a)>.Step,
  Product<3, (seq (MOVAPSrr $t, $b), (PAND $t, $t, $c), AddProduct)>.Step,
  Product<5, (seq (MOVAPSrr $t, $a), (PAND $t, $t, $c), AddProduct)>.Step,
  Product<6, (seq (MOVAPSrr $t, $a), (PAND $t, $t, $b), AddProduct)>.Step,
  Product<7, (seq (MOVAPSrr $t, $a), (PAND $t, $t, $b), (PAND $t, $t, $c), AddProduct)>.Step)>;

// Adds the products of unsigned and signed bytes, in fours: first the even bytes, then the odd ones.
defvar CopyFactors = (seq (MOVAPSrr $s, $a), (MOVAPSrr $t, $b));
defvar AddUpperBytes = (seq (PSRLWri $s, $s, 8), (PSRAWri $t, $t, 8), (PMADDWD $s, $s, $t), (PADDD $d, $d, $s));
def DOT_PRODUCT_OF_BYTES : Macro<(outs (early VR:$d), (early VR:$s), (early VR:$t)), (ins VR:$sum, VR:$a, VR:$b),
  (seq (MOVAPSrr $d, $sum), CopyFactors, (PSLLWri $s, $s, 8), (PSLLWri $t, $t, 8), AddUpperBytes,
       CopyFactors, AddUpperBytes)>;

let Needs = [AVX2] in {
  def VPSLLVD : Untying<"vpsllvd", 0x66, 0, 0x0F3847>;
  def VPSLLVQ : Untying<"vpsllvq", 0x66, 1, 0x0F3847>;
  def VPSRLVD : Untying<"vpsrlvd", 0x66, 0, 0x0F3845>;
  def VPSRLVQ : Untying<"vpsrlvq", 0x66, 1, 0x0F3845>;
  def VPSRAVD : Untying<"vpsravd", 0x66, 0, 0x0F3846>;
}

// No upper half is ever written.
def ZERO_UPPER_HALVES : Macro<(outs), (ins), (seq)>;

defvar WideIntrinsics = !listconcat(
  !listflatten(!foreach(name, ["psllv.d", "psllv.q", "psrlv.d", "psrlv.q", "psrav.d"], !foreach(suffix, ["", ".256"],
    X86<"avx2." # name # suffix, !cast<Inst>("V" # !toupper(!substr(name, 0, 5) # !substr(name, 6)))>))),
  !listflatten(!foreach(size, [128, 256, 512], [X86<"avx512.pternlog.d." # size, TERNARY_LOGIC>,
                                                X86<"avx512.pternlog.q." # size, TERNARY_LOGIC>,
                                                X86<"avx512.vpdpbusd." # size, DOT_PRODUCT_OF_BYTES>])), [
  X86<"avx.ptestz.256", TEST_BOTH_ZERO>,
  X86<"avx.ptestc.256", TEST_BOTH_COVERED>,
  X86<"avx.movmsk.ps.256", SIGNS_OF_8>,
  X86<"avx.movmsk.pd.256", SIGNS_OF_4>,
  X86<"avx.vzeroupper", ZERO_UPPER_HALVES>,
  X86<"avx2.pmovmskb", SIGNS_OF_32>,
  X86<"avx2.permd", PERMUTE_EIGHT>,
  X86<"avx2.permps", PERMUTE_EIGHT>,
  X86<"avx512.pmaddubs.w.512", PMADDUBSW>,
  X86<"avx512.pmaddw.d.512", PMADDWD>,
]);
