// Arithmetic on vectors of integers. An operand in memory would have to be aligned, so these take only registers.

class Lanes<string suffix, Type type, int width> : Direct<[type], 0, Xmms> {
  string Suffix = suffix;
  Type Ty = type;
  int Width = width;
}
def VB : Lanes<"b", v16i8, 8>;
def VW : Lanes<"w", v8i16, 16>;
def VD : Lanes<"d", v4i32, 32>;
def VQ : Lanes<"q", v2i64, 64>;
def VInteger : Direct<IntegerVectors, 0, Xmms>;

class Packed<string name, RegClass regs, int opcode, dag pattern = (none), list<Feature> needs = []>
    : Updating<name, regs, regs, Sse<0x66, opcode>.Body, pattern> {
  let Needs = needs;
}
class Lanewise<string name, Lanes lanes, int opcode, Op op, list<Feature> needs = []>
    : Packed<name # lanes.Suffix, lanes, opcode, (op $a, $rm), needs>;
class WithImmediate<string name, RegClass regs, Kind source, dag body, Imm kind = uimm8>
    : Inst<(outs regs:$r), (ins source:$rm, kind:$i), name#" $$$i, $rm, $r", (seq body, (u8 $i))>;
class UpdatingWithImmediate<string name, RegClass regs, Kind source, dag body, Imm kind = uimm8>
    : Inst<(outs regs:$r), (ins (tied $a, $r), source:$rm, kind:$i), name#" $$$i, $rm, $r", (seq body, (u8 $i))>;

def PADDB : Lanewise<"padd", VB, 0x0FFC, add>;
def PADDW : Lanewise<"padd", VW, 0x0FFD, add>;
def PADDD : Lanewise<"padd", VD, 0x0FFE, add>;
def PADDQ : Lanewise<"padd", VQ, 0x0FD4, add>;
def PSUBB : Lanewise<"psub", VB, 0x0FF8, sub>;
def PSUBW : Lanewise<"psub", VW, 0x0FF9, sub>;
def PSUBD : Lanewise<"psub", VD, 0x0FFA, sub>;
def PSUBQ : Lanewise<"psub", VQ, 0x0FFB, sub>;
def PADDSB : Lanewise<"padds", VB, 0x0FEC, sadd_sat>;
def PADDSW : Lanewise<"padds", VW, 0x0FED, sadd_sat>;
def PADDUSB : Lanewise<"paddus", VB, 0x0FDC, uadd_sat>;
def PADDUSW : Lanewise<"paddus", VW, 0x0FDD, uadd_sat>;
def PSUBSB : Lanewise<"psubs", VB, 0x0FE8, ssub_sat>;
def PSUBSW : Lanewise<"psubs", VW, 0x0FE9, ssub_sat>;
def PSUBUSB : Lanewise<"psubus", VB, 0x0FD8, usub_sat>;
def PSUBUSW : Lanewise<"psubus", VW, 0x0FD9, usub_sat>;
def PMULLW : Lanewise<"pmull", VW, 0x0FD5, mul>;
def PMULLD : Lanewise<"pmull", VD, 0x0F3840, mul, [SSE41]>;
def PMULHW : Lanewise<"pmulh", VW, 0x0FE5, smulhi>;
def PMULHUW : Lanewise<"pmulhu", VW, 0x0FE4, umulhi>;
def PMADDWD : Packed<"pmaddwd", VR, 0x0FF5, (v4i32 (mul_add_halves $a, $rm))>;
def PMULUDQ : Packed<"pmuludq", VQ, 0x0FF4, (umul_halves $a, $rm)>;
def PMULDQ : Packed<"pmuldq", VQ, 0x0F3828, (smul_halves $a, $rm), [SSE41]>;

def PMINSB : Lanewise<"pmins", VB, 0x0F3838, smin, [SSE41]>;
def PMINSW : Lanewise<"pmins", VW, 0x0FEA, smin>;
def PMINSD : Lanewise<"pmins", VD, 0x0F3839, smin, [SSE41]>;
def PMAXSB : Lanewise<"pmaxs", VB, 0x0F383C, smax, [SSE41]>;
def PMAXSW : Lanewise<"pmaxs", VW, 0x0FEE, smax>;
def PMAXSD : Lanewise<"pmaxs", VD, 0x0F383D, smax, [SSE41]>;
def PMINUB : Lanewise<"pminu", VB, 0x0FDA, umin>;
def PMINUW : Lanewise<"pminu", VW, 0x0F383A, umin, [SSE41]>;
def PMINUD : Lanewise<"pminu", VD, 0x0F383B, umin, [SSE41]>;
def PMAXUB : Lanewise<"pmaxu", VB, 0x0FDE, umax>;
def PMAXUW : Lanewise<"pmaxu", VW, 0x0F383E, umax, [SSE41]>;
def PMAXUD : Lanewise<"pmaxu", VD, 0x0F383F, umax, [SSE41]>;
let Needs = [SSSE3] in {
  def PABSB : Producing<"pabsb", VB, VB, Sse<0x66, 0x0F381C>.Body, (abs $rm)>;
  def PABSW : Producing<"pabsw", VW, VW, Sse<0x66, 0x0F381D>.Body, (abs $rm)>;
  def PABSD : Producing<"pabsd", VD, VD, Sse<0x66, 0x0F381E>.Body, (abs $rm)>;
}

def PCMPEQB : Lanewise<"pcmpeq", VB, 0x0F74, lanes_equal>;
def PCMPEQW : Lanewise<"pcmpeq", VW, 0x0F75, lanes_equal>;
def PCMPEQD : Lanewise<"pcmpeq", VD, 0x0F76, lanes_equal>;
def PCMPEQQ : Lanewise<"pcmpeq", VQ, 0x0F3829, lanes_equal, [SSE41]>;
def PCMPGTB : Lanewise<"pcmpgt", VB, 0x0F64, lanes_greater>;
def PCMPGTW : Lanewise<"pcmpgt", VW, 0x0F65, lanes_greater>;
def PCMPGTD : Lanewise<"pcmpgt", VD, 0x0F66, lanes_greater>;
def PCMPGTQ : Lanewise<"pcmpgt", VQ, 0x0F3837, lanes_greater, [SSE42]>;

def PAND : Packed<"pand", VInteger, 0x0FDB, (and $a, $rm)>;
def PANDN : Packed<"pandn", VInteger, 0x0FDF, (and (xor $a, AllOnes), $rm)>;
def POR : Packed<"por", VInteger, 0x0FEB, (or $a, $rm)>;
def PXOR : Packed<"pxor", VInteger, 0x0FEF, (xor $a, $rm)>;
let Remat = true in {
  def ZERO_VECTOR : Macro<(outs VR:$d), (ins), (ZERO_XMM $d), (fconst 0)>;
  def ONES_VECTOR : Macro<(outs VR:$d), (ins), (PCMPEQD $d, $d, $d), AllOnes>;
}

def MOVD_TO_VECTOR : Producing<"movd", VInteger, GR32, TO_XMM32.Body>;

class PackedShift<string name, RegClass regs, int opcode, int digit, dag pattern = (none)>
    : Inst<(outs regs:$rm), (ins (tied $a, $rm), uimm8:$i), name#" $$$i, $rm",
           (seq SlashDigit<0x66, 0, opcode, digit>.Body, (u8 $i)), pattern>;
multiclass ShiftLanes<string name, Lanes lanes, int byImmediate, int digit, int byRegister, Op op> {
  def ri : PackedShift<name # lanes.Suffix, lanes, byImmediate, digit, (op $a, $i)>;
  def rr : Packed<name # lanes.Suffix, lanes, byRegister>;
  def : Pat<(lanes.Ty (op $a, $n)), (!cast<Inst>(NAME#"rr") $a, (MOVD_TO_VECTOR $n))>;
}
defm PSLLW : ShiftLanes<"psll", VW, 0x0F71, 6, 0x0FF1, shl_all>;
defm PSLLD : ShiftLanes<"psll", VD, 0x0F72, 6, 0x0FF2, shl_all>;
defm PSLLQ : ShiftLanes<"psll", VQ, 0x0F73, 6, 0x0FF3, shl_all>;
defm PSRLW : ShiftLanes<"psrl", VW, 0x0F71, 2, 0x0FD1, lshr_all>;
defm PSRLD : ShiftLanes<"psrl", VD, 0x0F72, 2, 0x0FD2, lshr_all>;
defm PSRLQ : ShiftLanes<"psrl", VQ, 0x0F73, 2, 0x0FD3, lshr_all>;
defm PSRAW : ShiftLanes<"psra", VW, 0x0F71, 4, 0x0FE1, ashr_all>;
defm PSRAD : ShiftLanes<"psra", VD, 0x0F72, 4, 0x0FE2, ashr_all>;

// What SSE2 lacks is made of doublewords. 0xE8 gathers the even ones, 0xF5 repeats the odd ones, and 0xB1 swaps them.
def PSHUFD : WithImmediate<"pshufd", VR, VR, Sse<0x66, 0x0F70>.Body>;
def PUNPCKLDQ : Packed<"punpckldq", VD, 0x0F62, (zip_low $a, $rm)>;
def : Pat<(v4i32 (mul $a, $b)),
          (PUNPCKLDQ (PSHUFD (PMULUDQ $a, $b), 0xE8), (PSHUFD (PMULUDQ (PSHUFD $a, 0xF5), (PSHUFD $b, 0xF5)), 0xE8))>;
def : Pat<(v2i64 (mul $a, $b)),
          (PADDQ (PSLLQri (PADDQ (PMULUDQ (PSHUFD $a, 0xF5), $b), (PMULUDQ (PSHUFD $b, 0xF5), $a)), 32),
                 (PMULUDQ $a, $b))>;
def : Pat<(v2i64 (lanes_equal $a, $b)), (PAND (PSHUFD (PCMPEQD $a, $b):$halves, 0xB1), $halves)>;
// Where the upper halves are equal, the borrow out of the lower ones decides.
def : Pat<(v2i64 (lanes_greater $a, $b)),
          (PSHUFD (POR (PAND (PCMPEQD $a, $b), (PSUBQ $b, $a)), (PCMPGTD $a, $b)), 0xF5)>;
