// Inline assembly: its operands, other spellings of instructions, and the instructions that only it asks for.

def ECALL : BareWord<"ecall", 0x00000073>;
def FENCE_I : BareWord<"fence.i", 0x0000100f>;
let Asm = "li $d, $i" in def LI_ANY : Macro<(outs GPR:$d), (ins simm32:$i), (LI32 $d, $i)>;

def StatusRegisters : Choices<[Spelled<"fflags", 1>, Spelled<"frm", 2>, Spelled<"fcsr", 3>,
                               Spelled<"cycle", 0xc00>, Spelled<"time", 0xc01>, Spelled<"instret", 0xc02>]>;
class StatusAccess<string name, int funct3>
  : Inst<(outs GPRz:$d), (ins StatusRegisters:$i, GPRz:$a), name#" $d, $i, $a", IFormat<SYSTEM, funct3>.Bits>;
def CSRRW : StatusAccess<"csrrw", 1>;
def CSRRS : StatusAccess<"csrrs", 2>;
def CSRRC : StatusAccess<"csrrc", 3>;

// The ends of the mnemonics that read and write each part of the floating-point status, and its name.
defvar FloatStatus = [["flags", "fflags"], ["rm", "frm"], ["csr", "fcsr"]];
defvar Spellings = !listconcat(
  !foreach(c, Cond.Members, AsmAlias<"b"#c.Asm#"z $0, $1", "b"#c.Asm#" $0, zero, $1">),
  !foreach(name, ["w", "s", "c"], AsmAlias<"csr"#name#" $0, $1", "csrr"#name#" zero, $0, $1">),
  !foreach(name, ["cycle", "time", "instret"], AsmAlias<"rd"#name#" $0", "csrr $0, "#name>),
  !foreach(names, FloatStatus, AsmAlias<"fr"#names[0]#" $0", "csrr $0, "#names[1]>),
  !foreach(names, FloatStatus, AsmAlias<"fs"#names[0]#" $0, $1", "csrrw $0, "#names[1]#", $1">),
  !foreach(names, FloatStatus, AsmAlias<"fs"#names[0]#" $0", "csrw "#names[1]#", $0">),
  !foreach(name, ["add", "and", "or", "xor", "sll", "srl", "sra"], AsmAlias<name#" $0", name#"i $0">),
  [AsmAlias<"csrr $0, $1", "csrrs $0, $1, zero">, AsmAlias<"fence", "fence iorw, iorw">,
   AsmAlias<"addi $0, zero, $1", "li $0, $1">, AsmAlias<"mv $0, zero", "li $0, 0">,
   AsmAlias<"neg $0, $1", "sub $0, zero, $1">, AsmAlias<"negw $0, $1", "subw $0, zero, $1">,
   AsmAlias<"not $0, $1", "xori $0, $1, -1">, AsmAlias<"seqz $0, $1", "sltiu $0, $1, 1">,
   AsmAlias<"snez $0, $1", "sltu $0, zero, $1">, AsmAlias<"pause", "fence w, 0">]);

// Its hexadecimal digits translate between the register's numbers for rounding modes and the IR's, either way.
defvar RoundingTable = "li t0, 0x42301";

def General : Integers<JumpTarget.Regs>;
def InlineAssembly : AsmRules {
  let Banks = [AsmBank<GPRz, [0, 0, 0, 0, 0], ["z"]>, AsmBank<FPR64, [0, 0, 0, 0, 0], []>];
  // `J` is a zero that stands where a register does, so it is given one.
  let Classes = [AsmRegisters<"r", General>, AsmRegisters<"J", General>,
                 AsmRegisters<"f", FPR32>, AsmRegisters<"f", FPR64>];
  let Immediates = [AsmImmediate<"I", simm12>, AsmImmediate<"K", uimm5>];
  let MemoryCodes = ["A"];
  let Names = !listconcat([AsmName<"fp", S0>],
                          !foreach(n, !range(32), AsmName<"x"#n, !cast<Reg>(!toupper(IntegerNames[n]))>),
                          !foreach(n, !range(32), AsmName<"f"#n, !cast<Reg>(!toupper(FloatNames[n]))>));
  let Modifiers = [MemoryModifier<"", "({})">, RegisterModifier<"i", "">, ImmediateModifier<"i", "i">];
  let SetNumber = LI32;

  let Aliases = Spellings;
  let ShortAddresses = ["($base)"];
  let Ignored = [".option push", ".option pop", ".option arch", ".option norelax"];

  let Intrinsics = [
    AsmIntrinsic<"get.rounding", ["frrm t1", "slli t1, t1, 2", RoundingTable, "srl t1, t0, t1", "andi $0, t1, 7"],
                 "=r,~{t0}">,
    AsmIntrinsic<"set.rounding", ["slli t1, $0, 2", RoundingTable, "srl t1, t0, t1", "andi t1, t1, 7", "fsrm t1"],
                 "r,~{t0}">,
    AsmIntrinsic<"thread.pointer", ["mv $0, tp"], "=r">,
    AsmIntrinsic<"readcyclecounter", ["rdcycle $0"], "=r">
  ];
}
