// Scalar floating point. An f128 lives in a vector register, and the compiler's runtime library does its arithmetic.

class Precision<RegClass regs, int kind, Size integer> {
  RegClass R = regs;
  dag Kind = (u2 kind);
  Size Integer = integer;   // Of the same width.
}
def S : Precision<FPR32, 0, W>;
def D : Precision<FPR64, 1, X>;

// `fields` are bits 20 to 10.
class Float<Precision p, dag outputs, dag inputs, string asm, dag fields, dag pattern, dag sf = (u1 0)>
  : Inst<outputs, inputs, asm, (cat sf, 0b0011110, p.Kind, 0b1, fields, (u5 $n), (u5 $d)), pattern>;
class FloatUnary<string name, Precision p, int opcode, dag pattern, RegClass result = p.R>
  : Float<p, (outs result:$d), (ins p.R:$n), name#" $d, $n", (cat (u6 opcode), 0b10000), pattern>;
class FloatBinary<string name, Precision p, int opcode, dag pattern>
  : Float<p, (outs p.R:$d), (ins p.R:$n, p.R:$m), name#" $d, $n, $m", (cat (u5 $m), (u4 opcode), 0b10), pattern>;
class Fused<string name, Precision p, int negatesAddend, int differs, dag pattern>
  : Inst<(outs p.R:$d), (ins p.R:$n, p.R:$m, p.R:$a), name#" $d, $n, $m, $a",
         (cat 0b00011111, p.Kind, (u1 negatesAddend), (u5 $m), (u1 differs), (u5 $a), (u5 $n), (u5 $d)), pattern>;
// Between an integer register and a floating-point one.
class Transfer<string name, Precision p, Size s, int opcode, RegClass to, RegClass from, dag pattern>
  : Float<p, (outs to:$d), (ins from:$n), name#" $d, $n", (cat (u5 opcode), 0b000000), pattern, s.Sf>;
class FloatCompare<Precision p, dag inputs, string asm, dag second, int withZero, dag pattern>
  : Inst<(outs), inputs, asm, (cat 0b00011110, p.Kind, 0b1, second, 0b001000, (u5 $n), (u2 withZero), 0b000), pattern> {
  let WritesFlags = true;
}

// An assembler takes the eight bits of a short constant as they are only if they are written in hexadecimal.
// A short constant has a sign, three bits of exponent and four of fraction. It is a multiple of 1/128.
class ShortFloat<int k, int multiple = !shl(!add(16, !and(k, 15)), !xor(!and(!srl(k, 4), 7), 4))>
  : Choice<Named<k>, !if(!ge(k, 128), "-", "") # !srl(multiple, 7) # "."
                        # !substr("" # !add(10000000, !mul(!and(multiple, 127), 78125)), 1), k>;
def ShortFloats : Choices<!foreach(k, !range(256), ShortFloat<k>)>;

foreach p = [S, D] in {
  def FMOV#p : FloatUnary<"fmov", p, 0, (none)>;
  def FABS#p : FloatUnary<"fabs", p, 1, (fabs $n)>;
  def FNEG#p : FloatUnary<"fneg", p, 2, (fneg $n)>;
  def FSQRT#p : FloatUnary<"fsqrt", p, 3, (fsqrt $n)>;
  def FRINTN#p : FloatUnary<"frintn", p, 8, (froundeven $n)>;
  def FRINTP#p : FloatUnary<"frintp", p, 9, (fceil $n)>;
  def FRINTM#p : FloatUnary<"frintm", p, 10, (ffloor $n)>;
  def FRINTZ#p : FloatUnary<"frintz", p, 11, (ftrunc $n)>;
  def FRINTA#p : FloatUnary<"frinta", p, 12, (fround $n)>;
  def FRINTX#p : FloatUnary<"frintx", p, 14, (frint $n)>;
  def FRINTI#p : FloatUnary<"frinti", p, 15, (fnearbyint $n)>;

  def FMUL#p : FloatBinary<"fmul", p, 0, (fmul $n, $m)>;
  def FDIV#p : FloatBinary<"fdiv", p, 1, (fdiv $n, $m)>;
  def FADD#p : FloatBinary<"fadd", p, 2, (fadd $n, $m)>;
  def FSUB#p : FloatBinary<"fsub", p, 3, (fsub $n, $m)>;
  def FMAXNM#p : FloatBinary<"fmaxnm", p, 6, (fmaxnum $n, $m)>;
  def FMINNM#p : FloatBinary<"fminnm", p, 7, (fminnum $n, $m)>;
  def FNMUL#p : FloatBinary<"fnmul", p, 8, (fneg (fmul $n, $m))>;

  def FMADD#p : Fused<"fmadd", p, 0, 0, (fma $n, $m, $a)>;
  def FMSUB#p : Fused<"fmsub", p, 0, 1, (fma (fneg $n), $m, $a)>;
  def FNMADD#p : Fused<"fnmadd", p, 1, 0, (fma (fneg $n), $m, (fneg $a))>;
  def FNMSUB#p : Fused<"fnmsub", p, 1, 1, (fma $n, $m, (fneg $a))>;

  def FCMP#p : FloatCompare<p, (ins p.R:$n, p.R:$m), "fcmp $n, $m", (u5 $m), 0, (fcmp $n, $m)>;
  def FCMP#p#_zero : FloatCompare<p, (ins p.R:$n), "fcmp $n, #0.0", (u5 0), 1, (fcmp $n, (fconst 0))>;
  let ReadsFlags = true in
    def FCSEL#p : Float<p, (outs p.R:$d), (ins Cond:$c, p.R:$n, p.R:$m), "fcsel $d, $n, $m, $c",
                        (cat (u5 $m), (u4 $c), 0b11), (select $c, flags:$f, $n, $m)>;

  foreach s = Sizes in {
    def SCVTF#p#s : Transfer<"scvtf", p, s, 2, p.R, s.R, (sitofp $n)>;
    def UCVTF#p#s : Transfer<"ucvtf", p, s, 3, p.R, s.R, (uitofp $n)>;
    def FCVTMS#s#p : Transfer<"fcvtms", p, s, 16, s.R, p.R, (fptosi (ffloor $n))>;
    def FCVTZS#s#p : Transfer<"fcvtzs", p, s, 24, s.R, p.R, (fptosi $n)>;
    def FCVTZU#s#p : Transfer<"fcvtzu", p, s, 25, s.R, p.R, (fptoui $n)>;
  }
  def FMOV_from#p : Transfer<"fmov", p, p.Integer, 6, p.Integer.R, p.R, (bitcast $n)>;
  def FMOV_to#p : Transfer<"fmov", p, p.Integer, 7, p.R, p.Integer.R, (bitcast $n)>;

  let Remat = true in
    def FMOV#p#i : Inst<(outs p.R:$d), (ins ShortFloats:$k), "fmov $d, #$k",
                        (cat 0b00011110, p.Kind, 0b1, (u8 $k), 0b10000000, (u5 $d))>;
  def : PairedStorage<p.R.Types, p.R, !cast<Inst>("FMOV"#p), ""#p>;
}
def FCVTDS : FloatUnary<"fcvt", S, 5, (fpext $n), FPR64>;
def FCVTSD : FloatUnary<"fcvt", D, 4, (fptrunc $n), FPR32>;

// Constants.
def short_single : Imm<[{ v & 0x7ffff == 0 && matches!(v >> 25 & 63, 31 | 32) }]>;
def short_double : Imm<[{ v << 16 == 0 && matches!(v >> 54 & 511, 255 | 256) }]>;
def upper_word_only : Imm<[{ v << 32 == 0 }]>;
def with_sign : Calc<[{ v << 7 | w }]>;
def AnyD : RegClass<[f64, f32], 3, VectorOrder>;
let Remat = true in {
  def MOVI_zero : Inst<(outs AnyD:$d), (ins), "movi $d, #0", (cat (cut 0x2f00e400, 31, 5), (u5 $d)), (fconst 0)>;
  def CONSTANTS : Macro<(outs FPR32:$d), (ins imm64:$bits),
    (when short_single:$bits,
          (FMOVSi $d, (with_sign (cut $bits, 31, 31), (cut $bits, 25, 19))),
      (seq (CONSTANTW X16, (signed_word $bits)), (FMOV_toS $d, X16))), (fconst $bits)>;
  def CONSTANTD : Macro<(outs FPR64:$d), (ins upper_word_only:$bits),
    (when short_double:$bits,
          (FMOVDi $d, (with_sign (cut $bits, 63, 63), (cut $bits, 54, 48))),
      (seq (CONSTANTX X16, $bits), (FMOV_toD $d, X16))), (fconst $bits)>;
}

// Whole vector registers.
def MOVV : Inst<(outs VPR:$d), (ins VPR:$n), "mov $d.16b, $n.16b",
                (cat 0b01001110101, (u5 $n), 0b000111, (u5 $n), (u5 $d))>;
def : PairedStorage<QuadTypes, VPR, MOVV, "Q">;
let ReadsFlags = true in
  def SELECTV : Macro<(outs VPR:$d), (ins Cond:$c, (tied $n, $d), VPR:$m),
                      (seq (BCOND_near $c, $done), (MOVV $d, $m), (label $done)), (select $c, flags:$f, $n, $m)>;

// Bits are counted in a vector register.
def CNT_8B : Inst<(outs VPR:$d), (ins VPR:$n), "cnt $d.8b, $n.8b", (cat (cut 0x0e205800, 31, 10), (u5 $n), (u5 $d))>;
def ADDV_8B : Inst<(outs RegClass<QuadTypes, 0, VectorOrder>:$d), (ins VPR:$n), "addv $d, $n.8b",
                   (cat (cut 0x0e31b800, 31, 10), (u5 $n), (u5 $d))>;
foreach p = [S, D] in
  def POPCOUNT#p.Integer : Macro<(outs p.Integer.R:$d, VPR:$t), (ins p.Integer.R:$n),
    (seq (!cast<Inst>("FMOV_to"#p) $t, $n), (CNT_8B $t, $t), (ADDV_8B $t, $t), (FMOV_fromS $d, $t)), (popcount $n)>;
