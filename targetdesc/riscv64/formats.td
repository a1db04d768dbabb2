// Instruction formats and immediates.
//
// A compressed instruction is no record of its own. The encoding of the full one chooses it where the operands allow,
// just as an assembler does with the same text.

defvar LOAD = 0x03;
defvar LOAD_FP = 0x07;
defvar OP_IMM = 0x13;
defvar OP_IMM_32 = 0x1b;
defvar STORE = 0x23;
defvar STORE_FP = 0x27;
defvar AMO = 0x2f;
defvar OP = 0x33;
defvar OP_32 = 0x3b;
defvar OP_FP = 0x53;
defvar SYSTEM = 0x73;

def simm12 : Signed<12>;
def uimm11 : Unsigned<11>;
def uimm20 : Unsigned<20>;
class Spelled<string asm, int number> : Choice<Named<number>, asm, number>;
class Multiples<int unit, int first, int last> : Imm<Between<first, last>.Fits # " && v % " # unit # " == 0">;

// A number is the sum of these two, of which the first fits twelve signed bits.
def lower_part : Calc<[{ v << 52 >> 52 }]>;
def upper_part : Calc<[{ v.wrapping_sub(v << 52 >> 52) }]>;

// The formats give `Bits` for operands with the usual names: $d is the result, and $a and $b or $i the sources.
class RFormat<int opcode, int funct3, int funct7, dag second = (u5 $b)> {
  dag Bits = (cat (u7 funct7), second, (u5 $a), (u3 funct3), (u5 $d), (u7 opcode));
}
class IFormat<int opcode, int funct3, dag immediate = (u12 $i)> {
  dag Bits = (cat immediate, (u5 $a), (u3 funct3), (u5 $d), (u7 opcode));
}
class CRFormat<int funct4, dag first, dag second> {
  dag Bits = (cat (u4 funct4), (u5 first), (u5 second), 0b10);
}
// `register` is five bits.
class CIFormat<int quadrant, int funct3, dag register = (u5 $d)> {
  dag Bits = (cat (u3 funct3), (cut $i, 5, 5), register, (u5 $i), (u2 quadrant));
}
class CAFormat<int isWord, int funct2, dag second> {
  dag Bits = (cat 0b100, (u1 isWord), 0b11, (u3 $d), (u2 funct2), (u3 second), 0b01);
}

class Binary<string name, RegClass result, RegClass sources, dag body, dag pattern>
  : Inst<(outs result:$d), (ins sources:$a, sources:$b), name#" $d, $a, $b", body, pattern>;
class WithImmediate<string name, RegClass result, RegClass source, Imm immediate, dag body, dag pattern = (none)>
  : Inst<(outs result:$d), (ins source:$a, immediate:$i), name#" $d, $a, $i", body, pattern>;

// The encoding of an instruction whose compressed form works in place, on two of the short registers.
class InPlace<int opcode, int funct3, int funct7, int funct2, bit commutes> {
  defvar IsWord = !eq(opcode, OP_32);
  dag Bits = (when (all Short:$a, Short:$b, (equal $d, $a)), CAFormat<IsWord, funct2, (same $b)>.Bits,
                   (all commutes, Short:$a, Short:$b, (equal $d, $b)), CAFormat<IsWord, funct2, (same $a)>.Bits,
                   RFormat<opcode, funct3, funct7>.Bits);
}
