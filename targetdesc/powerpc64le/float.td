// Scalar floating point.

class FloatUnary<string name, int primary, int extended, RegClass result, RegClass source, dag pattern = (none)>
  : Inst<(outs result:$d), (ins source:$b), name#" $d, $b", XForm<primary, RD, Unused, RB, extended>.Bits, pattern>;
// These do the same to both precisions.
class Exact<string name, int extended, dag pattern = (none)> : FloatUnary<name, 63, extended, FPR, FPR, pattern>;

def FMR : Exact<"fmr", 72>;
def FNEG : Exact<"fneg", 40, (fneg $b)>;
def FABS : Exact<"fabs", 264, (fabs $b)>;
def FNABS : Exact<"fnabs", 136, (fneg (fabs $b))>;
def FRIN : Exact<"frin", 392, (fround $b)>;
def FRIZ : Exact<"friz", 424, (ftrunc $b)>;
def FRIP : Exact<"frip", 456, (fceil $b)>;
def FRIM : Exact<"frim", 488, (ffloor $b)>;
def FCPSGN : Inst<(outs FPR:$d), (ins FPR:$b, FPR:$a), "fcpsgn $d, $a, $b", XForm<63, RD, RA, RB, 8>.Bits,
                  (fcopysign $b, $a)>;
def FRSP : FloatUnary<"frsp", 63, 12, FPR32, FPR64, (fptrunc $b)>;
def EXTEND_FLOAT : FloatUnary<"fmr", 63, 72, FPR64, FPR32, (fpext $b)>;

class FloatArithmetic<string asm, int primary, int extended, RegClass regs, dag inputs, dag b, dag c, dag pattern>
  : Inst<(outs regs:$d), inputs, asm, (cat (u6 primary), (u5 $d), (u5 $a), (u5 b), (u5 c), (u5 extended), 0b0),
         pattern>;
class FloatBinary<string name, int primary, int extended, RegClass regs, Op op, dag b = RB, dag c = Unused>
  : FloatArithmetic<name#" $d, $a, $b", primary, extended, regs, (ins regs:$a, regs:$b), b, c, (op $a, $b)>;
class Fused<string name, int primary, int extended, RegClass regs, dag pattern>
  : FloatArithmetic<name#" $d, $a, $c, $b", primary, extended, regs, (ins regs:$a, regs:$c, regs:$b), RB, (same $c),
                    pattern>;

multiclass Rounded<string suffix, int primary, RegClass regs> {
  def FDIV#NAME : FloatBinary<"fdiv"#suffix, primary, 18, regs, fdiv>;
  def FSUB#NAME : FloatBinary<"fsub"#suffix, primary, 20, regs, fsub>;
  def FADD#NAME : FloatBinary<"fadd"#suffix, primary, 21, regs, fadd>;
  def FMUL#NAME : FloatBinary<"fmul"#suffix, primary, 25, regs, fmul, Unused, RB>;
  def FSQRT#NAME : FloatUnary<"fsqrt"#suffix, primary, 22, regs, regs, (fsqrt $b)>;
  def FMSUB#NAME : Fused<"fmsub"#suffix, primary, 28, regs, (fma $a, $c, (fneg $b))>;
  def FMADD#NAME : Fused<"fmadd"#suffix, primary, 29, regs, (fma $a, $c, $b)>;
  def FNMSUB#NAME : Fused<"fnmsub"#suffix, primary, 30, regs, (fneg (fma $a, $c, (fneg $b)))>;
  def FNMADD#NAME : Fused<"fnmadd"#suffix, primary, 31, regs, (fneg (fma $a, $c, $b))>;
  def FCFID#NAME : FloatUnary<"fcfid"#suffix, primary, 846, regs, FPR64>;
  def FCFIDU#NAME : FloatUnary<"fcfidu"#suffix, primary, 974, regs, FPR64>;
}
defm S : Rounded<"s", 59, FPR32>;
defm D : Rounded<"", 63, FPR64>;

class VsxBinary<string name, int extended, RegClass regs, dag pattern = (none)>
  : Inst<(outs regs:$d), (ins regs:$a, regs:$b), name#" $d, $a, $b", XXForm<RA, RB, extended>.Bits, pattern>;
// The opcode of a unary operation takes the place of the first source's sixth bit too.
class VsxUnary<string name, int extended, RegClass result, RegClass source, dag pattern = (none)>
  : Inst<(outs result:$d), (ins source:$b), name#" $d, $b",
         XXForm<(same !shl(!and(extended, 1), 5)), RB, !srl(extended, 1)>.Bits, pattern>;
def XSMAXDP : VsxBinary<"xsmaxdp", 160, FPR, (fmaxnum $a, $b)>;
def XSMINDP : VsxBinary<"xsmindp", 168, FPR, (fminnum $a, $b)>;
def XSRDPIC : VsxUnary<"xsrdpic", 107, FPR, FPR, (frint $b)>;
def XSCVDPSPN : VsxUnary<"xscvdpspn", 267, FPR64, FPR32>;
def XSCVSPDPN : VsxUnary<"xscvspdpn", 331, FPR32, FPR64>;
let Remat = true in
  def FLOAT_ZERO : Inst<(outs FPR:$d), (ins), "xxlxor $d, $d, $d", XXForm<RD, RD, 154>.Bits, (fconst 0)>;

// Moves between the integer registers and the first doubleword of a VSX register.
class MoveToVsx<string name, int extended, RegClass result, RegClass source, dag pattern = (none)>
  : Inst<(outs result:$d), (ins source:$a), name#" $d, $a",
         (cat (u6 31), (u5 $d), (u5 $a), (u5 0), (u10 extended), (cut $d, 5, 5)), pattern>;
class MoveFromVsx<string name, int extended, RegClass result, RegClass source, dag pattern = (none)>
  : Inst<(outs result:$d), (ins source:$a), name#" $d, $a",
         (cat (u6 31), (u5 $a), (u5 $d), (u5 0), (u10 extended), (cut $a, 5, 5)), pattern>;
def MTVSRD : MoveToVsx<"mtvsrd", 179, FPR64, GPR64, (bitcast $a)>;
def MTVSRWA : MoveToVsx<"mtvsrwa", 211, FPR64, GPR32>;
def MTVSRWZ : MoveToVsx<"mtvsrwz", 243, FPR64, GPR32>;
def MFVSRD : MoveFromVsx<"mfvsrd", 51, GPR64, FPR64, (bitcast $a)>;
def MFVSRWZ : MoveFromVsx<"mfvsrwz", 115, Clean32, FPR64>;
def : Pat<(bitcast FPR32:$b), (MFVSRWZ (XSCVDPSPN $b))>;
def : Pat<(bitcast GPR32:$a), (XSCVSPDPN (MTVSRD (RLDICR $a, 32, 31)))>;

multiclass Conversions<string sign, Op toInteger, Op toFloat, int word, int double, Inst widen, list<Inst> convert> {
  def W#NAME : FloatUnary<"fctiw"#sign#"z", 63, word, FPR64, FPR>;
  def D#NAME : FloatUnary<"fctid"#sign#"z", 63, double, FPR64, FPR>;
  def : Pat<(toInteger FPR:$b), (MFVSRWZ (!cast<Inst>("W"#NAME) $b))>;
  def : Pat<(toInteger FPR:$b), (MFVSRD (!cast<Inst>("D"#NAME) $b))>;
  foreach round = convert in {
    def : Pat<(toFloat GPR32:$a), (round (widen $a))>;
    def : Pat<(toFloat GPR64:$a), (round (MTVSRD $a))>;
  }
}
defm _TO_SIGNED : Conversions<"", fptosi, sitofp, 15, 815, MTVSRWA, [FCFIDS, FCFIDD]>;
defm _TO_UNSIGNED : Conversions<"u", fptoui, uitofp, 143, 943, MTVSRWZ, [FCFIDUS, FCFIDUD]>;

let WritesFlags = true in
  def FCMPU : Inst<(outs), (ins FPR:$a, FPR:$b), "fcmpu 0, $a, $b", XForm<63, Unused, RA, RB, 0>.Bits, (fcmp $a, $b)>;

class BranchingSelect<RegClass regs, Inst copy>
  : Macro<(outs regs:$d), (ins Cond:$c, (tied $a, $d), regs:$b),
          (seq (BC_near $c, $done), (copy $d, $b), (label $done)),
          (select $c, flags:$f, $a, $b)> {
  let ReadsFlags = true;
}
def SELECT_FLOAT : BranchingSelect<FPR, FMR>;

def : Storage<[f32], FPR32, FMR, LFS, STFS>;
def : Storage<[f64], FPR64, FMR, LFD, STFD>;
