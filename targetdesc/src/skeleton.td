// The target TARGET_NAME. It starts as a made-up machine with 32-bit instructions: replace each part with the real one.
//
// `cairn td check` on this folder finds mistakes, and lists the operations that are still missing. The classes used
// here are documented in base/. As the description grows, move each topic to a file and include it from here.

include "base/base.td"

// Registers: an encoding, a DWARF number, and a spelling for each view.
foreach n = 0...15 in
  def R#n : Reg<n, n, ["r"#n]>;

// A class lists its registers in the order in which the allocator prefers them.
def GPR : RegClass<[i64, i32], 0, Span<"R", 0, 15>.Regs>;

// Fixups: a relocation's number, its spelling, what it is measured from, its range, and the bits that it sets.
def branch24 : Fixup<1, "$sym", inst_start, Signed<26>.Fits, [{ v >> 2 & 0xff_ffff }]>;
def abs32 : Fixup<2, "$sym", absolute, uimm32.Fits>;
def rel32 : Fixup<3, "$sym-.", inst_start, simm32.Fits>;
let Bytes = 8 in {
  def abs64 : Fixup<4, "$sym", absolute>;
  def rel64 : Fixup<5, "$sym-.", inst_start>;
}

// An address is one operand, whose mode supplies named parts of the encoding.
def address_bits : Part;
def Based : Mode<(ins GPR:$base, simm16:$disp), "$disp($base)"> {
  let Parts = (parts (address_bits (cat (u4 $base), (u16 $disp))));
}

// Instructions: outputs, inputs, assembly text, encoding, and the pattern that selects them.
class Binary<string name, bits<8> opcode, Op op>
  : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b",
         (cat opcode, (u4 $d), (u4 $a), (u4 $b), (u12 0)), (op $a, $b)>;
def ADD : Binary<"add", 0x01, add>;
def SUB : Binary<"sub", 0x02, sub>;
def AND : Binary<"and", 0x03, and>;

def ADDI : Inst<(outs GPR:$d), (ins GPR:$a, simm16:$i), "addi $d, $a, $i",
                (cat 0x10, (u4 $d), (u4 $a), (u16 $i)), (add $a, $i)>;
def MOV : Inst<(outs GPR:$d), (ins GPR:$a), "mov $d, $a", (cat 0x11, (u4 $d), (u4 $a), (u16 0))>;

// A constant that is cheaper to make again than to keep.
let Remat = true in
def LI : Inst<(outs GPR:$d), (ins simm16:$i), "li $d, $i", (cat 0x12, (u4 $d), (u4 0), (u16 $i))>;

def LOAD : Inst<(outs GPR:$r), (ins Based:$m), "ld $r, $m", (cat 0x20, (u4 $r), (address_bits $m)), (i64 (load $m))>;
def STORE : Inst<(outs), (ins Based:$m, GPR:$r), "st $r, $m", (cat 0x21, (u4 $r), (address_bits $m)),
                 (store i64:$r, $m)>;

def JUMP_TO : Inst<(outs), (ins branch24:$to), "j $to", (cat 0x30, (cut $to, 25, 2))>;
def RET : Inst<(outs), (ins), "ret", (u32 0x31000000)>;
def NOP : Inst<(outs), (ins), "nop", (u32 0)>;
let IsCall = true in {
  def CALL : Inst<(outs), (ins branch24:$to), "call $to", (cat 0x32, (cut $to, 25, 2)), (call $to)>;
  def CALLR : Inst<(outs), (ins GPR:$to), "callr $to", (cat 0x33, (u4 $to), (u20 0)), (call $to)>;
}

// A pattern of its own can compute immediates, and use several instructions.
def : Pat<(constant simm16:$i), (LI $i)>;

// How values of each type are copied, reloaded and spilled.
def : Storage<[i32, i64], GPR, MOV, LOAD, STORE>;

// A macro is one instruction to the allocator. These are the steps of a frame; real ones must take any size.
def ADD_OFFSET : Macro<(outs GPR:$d), (ins Based:$m), (ADDI $d, (inside $m, "base"), (inside $m, "disp"))>;
def GROW : Macro<(outs), (ins Unsigned<15>:$bytes), (ADDI R15, R15, (negated $bytes))>;
def SHRINK : Macro<(outs), (ins Unsigned<15>:$bytes), (ADDI R15, R15, $bytes)>;
def REALIGN : Macro<(outs), (ins Unsigned<15>:$alignment), (seq (LI R11, (negated $alignment)), (AND R15, R15, R11))>;
// Moves the stack pointer for "probe-stack". A real one touches every page on the way.
def DESCEND : Macro<(outs), (ins GPR:$limit), (seq (MOV R15, $limit), (STORE (Based R15, 0), R15))>;

// The stack pointer, the frame pointer, the base pointer and the return address.
def StackFrame : Frame<R15, R13, R12, R14> {
  let Scratch = R11;
  let AddOffset = ADD_OFFSET;
  let Grow = GROW;
  let Shrink = SHRINK;
  let Realign = REALIGN;
  let Return = RET;
  let Hardened = Hardening<Probing<DESCEND, R11>>;
}

// What a patchpoint calls an address with.
let IsCall = true in
def CALL_ADDRESS : Macro<(outs), (ins simm16:$address), (seq (LI R11, $address), (CALLR R11))>;

// The rules for arguments, the rules for results, and the registers that a call preserves.
defvar ArgumentRegisters = Span<"R", 0, 5>.Regs;
def Standard : Convention<["ccc", "fastcc"], [ArgumentRule<[i32, i64], ArgumentRegisters>],
                          [ArgumentRule<[i32, i64], [R0, R1]>], [Kept<i64, [R8, R9, R10, R12, R13]>]>;
def StandardVaList : VaList<below_stack_arguments, [SaveArea<i64, ArgumentRegisters, 8>],
                            [VaField<i64, first_free_save>]>;

def TheTarget : Target<"TARGET_NAME-linux-gnu", ["TARGET_NAME"]> {
  let Emulator = "qemu-TARGET_NAME";
  let ElfMachine = 0;
  let Reserved = [R11, R14, R15];
  let C = Standard;
  let Varargs = StandardVaList;
  let Stack = StackFrame;
  let Patching = PatchRules<[R11], CALL_ADDRESS, CALL>;
  let ExceptionRegs = [R0, R1];
  let Jump = JUMP_TO;
  let Nops = [NOP];
  let FloatConditions = [];
  let InstAlign = 4;
  let Absolute64 = abs64;
  let Absolute32 = abs32;
  let Relative32 = rel32;
  let Relative64 = rel64;
}
