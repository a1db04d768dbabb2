// Typical mistakes. Each case is checked by itself, after the skeleton that `cairn td new` writes.

//--- a missing semicolon
def OR : Binary<"or", 0x04, or>
def XOR : Binary<"xor", 0x05, xor>;
//--- a reserved word as a name
class Wide<int field>;
//--- a missing file
include "toy/float.td"
//--- misspelled names, all reported at once
def OR : Binery<"or", 0x04, or>;
def XOR : Binary<"xor", 0x05, xorr>;
let Remta = true in def MUL : Binary<"mul", 0x06, mul>;
defvar Sum = !ad(1, 2);
//--- a record defined twice
def OR : Binary<"or", 0x04, or>;
def OR : Binary<"xor", 0x05, xor>;
//--- a missing template argument
class Unary<string name, int opcode>;
def NEG : Unary<"neg">;
//--- a number too wide for its bits
def OR : Binary<"or", 0x104, or>;
//--- def for a multiclass
multiclass Pair { def _a; def _b; }
def Both : Pair;
//--- a record used before its definition
class Branch { Inst Far = FAR; }
def FAR : Binary<"or", 0x04, or>;
def NEAR : Branch;
//--- a global variable after a paste
defvar Suffix = "w";
def OR : Binary<"or" # Suffix, 0x04, or>;
//--- a part of a part of a global variable after a paste
defvar Suffixes = [["w"]];
def OR : Binary<"or" # Suffixes[0][0], 0x04, or>;
//--- a class that instantiates itself for ever
class Deeper<int n> { int Value = Deeper<!add(n, 1)>.Value; }
def Bottom : Deeper<0>;
//--- a failed assertion
class Shift<int amount> { assert !lt(amount, 64), "cannot shift by " # amount; }
def Far : Shift<70>;
//--- an unknown operand in an encoding
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", (cat 0x40, (u4 $d), (u4 $b), (u16 0))>;
//--- an unknown operand in assembly text
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $src", (cat 0x40, (u4 $d), (u4 $a), (u16 0))>;
//--- an operand declared twice
def NEG : Inst<(outs GPR:$d), (ins GPR:$d), "neg $d", (cat 0x40, (u4 $d), (u20 0))>;
//--- an input tied to an input
def INC : Inst<(outs GPR:$d), (ins GPR:$a, (tied $b, $a)), "inc $d", (cat 0x40, (u4 $d), (u20 0))>;
//--- fields that are not whole bytes
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", (cat 0x40, (u4 $d), (u5 $a), (u16 0))>;
//--- an instruction that is too short
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", (cat 0x40, (u4 $d), (u4 $a), 0x00)>;
//--- a field without a width
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", (cat 0x40, $d, (u4 $a), (u16 0))>;
//--- alternatives of different widths
def LIS : Inst<(outs), (ins simm16:$i), "lis $i", (cat (when simm8:$i, 0b01, 0b110), (u14 0), (u16 $i))>;
//--- a cut from low to high
def LIS : Inst<(outs), (ins simm16:$i), "lis $i", (cat (u16 0), (cut $i, 0, 15))>;
//--- a register that is not encoded
def NEG : Inst<(outs GPR:$d), (ins GPR:$a), "neg $d, $a", (cat 0x40, (u4 $d), (u4 $d), (u16 0))>;
//--- a part that a mode lacks
def Absolute : Mode<(ins simm16:$disp), "$disp">;
def TOUCH : Inst<(outs), (ins OneOf<[Based, Absolute]>:$m), "touch $m", (cat (u12 0), (address_bits $m))>;
//--- code that is not Rust
def even : Imm<[{ v % 2 == }]>;
//--- code with an unknown variable, and code with an effect
def even : Imm<[{ x % 2 == 0 }]>;
def lucky : Calc<[{ std::process::id().into() }]>;
//--- too few operands in a macro
def DOUBLE : Macro<(outs GPR:$d), (ins GPR:$a), (ADD $d, $a)>;
//--- an immediate for a register in a macro
def PLUS : Macro<(outs GPR:$d), (ins GPR:$a, simm16:$i), (ADD $d, $a, $i)>;
//--- a label that is never defined
def SPIN : Macro<(outs), (ins), (seq (label $top), (JUMP_TO $tpo))>;
//--- a macro that overwrites its input
def TRIPLE : Macro<(outs GPR:$d), (ins GPR:$a), (seq (ADD $d, $a, $a), (ADD $a, $d, $a))>;
//--- a macro that hides a write to the flags
let WritesFlags = true in def TEST : Inst<(outs), (ins), "test", (u32 0x40000000)>;
def PROBE : Macro<(outs), (ins), (TEST)>;
//--- a macro that breaks a tie
def INC : Inst<(outs GPR:$d), (ins (tied $a, $d)), "inc $d", (cat 0x40, (u4 $d), (u20 0))>;
def NEXT : Macro<(outs GPR:$d), (ins GPR:$a), (INC $d, $a)>;
//--- two patterns that tie
def PLUS : Binary<"plus", 0x04, add>;
//--- a pattern that can never match
def : Pat<(mul $a, imm64:$i), (ADDI $a, $i)>;
def : Pat<(mul $a, simm8:$i), (ADDI $a, $i)>;
//--- a pattern with mixed types
def : Pat<(mul i32:$a, i64:$b), (ADD $a, $b)>;
//--- a pattern with too few operands
def : Pat<(select $c, $a, $b), (ADD $a, $b)>;
//--- a pattern that leaves out an input
def NEG : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), "neg", (cat (u4 $d), (u4 $a), (u4 $b), (u20 0)), (sub 0, $a)>;
//--- a result with an unbound name
def : Pat<(mul $a, 2), (ADD $a, $b)>;
//--- an operation in the result of a Pat
def : Pat<(mul $a, 2), (add $a, $a)>;
//--- a comparison that does not write flags
def CMP : Inst<(outs), (ins GPR:$a, GPR:$b), "cmp $a, $b", (cat 0x40, (u4 $a), (u4 $b), (u16 0)), (cmp $a, $b)>;
//--- a float in an integer register, and a register without a DWARF number
def F0 : Reg<0, -1, ["f0"]>;
def : Storage<[f64], RegClass<[f64], 0, [F0]>, MOV, LOAD, STORE>;
def : Pat<(f64 (fadd $a, $b)), (ADD $a, $b)>;
//--- a view that a register lacks
def Bytes : RegClass<[i32], 1, [R0, R1]>;
//--- rematerialising what reads a register
let Remat = true in def OR : Binary<"or", 0x04, or>;
//--- a copy that clobbers the flags
let WritesFlags = true in def MOVS : Inst<(outs GPR:$d), (ins GPR:$a), "movs", (cat (u4 $d), (u20 0), (u8 $a))>;
def : Storage<[f32], GPR, MOVS, LOAD, STORE>;
//--- a spill and a reload swapped
def : Storage<[f32], GPR, MOV, STORE, LOAD>;
//--- a stand-in with other operands
let Relaxed = RET in def NEAR : Inst<(outs), (ins branch24:$to), "near $to", (u32 0x40000000)>;
//--- a frame without its steps
def Bare : Frame<R15, R13, R12, R14> {
  let AddOffset = ADD_OFFSET;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Hardened = StackFrame.Hardened;
}
//--- an operation of the target's own
def frobnicate : Op<1>;
