// Inline assembly: its operands, and other spellings of instructions.

include "x86_64/assembly_only.td"

class Renamed<list<string> names> : AsmAlias<names[0]#" $0", names[1]#" $0">;
defvar ConditionNames = [["nae", "b"], ["nb", "ae"], ["ng", "le"], ["nge", "l"], ["nl", "ge"], ["nle", "g"],
                         ["pe", "p"], ["po", "np"]];
defvar Spellings = !listconcat(
  !listflatten(!foreach(family, ["j", "set", "cmov"],
                        !foreach(names, ConditionNames, Renamed<[family#names[0], family#names[1]]>))),
  !foreach(names, [["sal", "shl"], ["sall", "shll"], ["salq", "shlq"], ["movzx", "movzb"], ["movzx", "movzw"],
                   ["movsx", "movsb"], ["movsx", "movsw"], ["movsxd", "movslq"], ["movsxdl", "movslq"],
                   ["movzxb", "movzb"], ["movzxw", "movzw"], ["movsxb", "movsb"], ["movsxw", "movsw"],
                   ["mov", "movabsq"], ["movq", "movabsq"]], Renamed<names>),
  !foreach(name, ["lock", "rep", "repne"], AsmAlias<name#" $0", name#"; $0">),
  !foreach(names, [["repe", "rep"], ["repz", "rep"], ["repnz", "repne"]], Renamed<names>),
  !foreach(name, ["imul", "imull", "imulq"], AsmAlias<name#" $$$0, $1", name#" $$$0, $1, $1">),
  !foreach(name, ["xchg", "xchgb", "xchgw", "xchgl", "xchgq"], AsmAlias<name#" $0, $1", name#" $1, $0">),
  !listflatten(!foreach(name, ["shl", "shr", "sar", "rol", "ror", "rcl", "rcr"],
                        !foreach(suffix, ["", "l", "q"], AsmAlias<name#suffix#" $0", name#suffix#" $$1, $0">))),
  !foreach(name, ["vmovdqa", "vmovdqu"], Renamed<[name, "{vex3} "#name]>),
  !foreach(name, ["stcw", "stsw", "stenv"], AsmAlias<"f"#name#" $0", "fwait; fn"#name#" $0">),
  !foreach(name, ["call", "callq"], AsmAlias<name#" $0", "callq $0@PLT">),
  [AsmAlias<"call $0", "callq *$0">, AsmAlias<"jmp $0@PLT", "jmp $0">, AsmAlias<"jmp $0", "jmpq *$0">,
   AsmAlias<"cdq", "cltd">, AsmAlias<"cqo", "cqto">, AsmAlias<"cdqe", "cltq">, AsmAlias<"int $$3", "int3">]);

// The buffer of __builtin_setjmp has five words: the frame pointer, the address, the stack pointer and two spare ones.
def SetJump : AsmIntrinsic<"eh.sjlj.setjmp", [
  "movq %rbp, (%rdi)", "leaq 1f(%rip), %rax", "movq %rax, 8(%rdi)", "movq %rsp, 16(%rdi)", "movq %rbx, 32(%rdi)",
  "xorl %eax, %eax", "jmp 2f", "1: endbr64", "movl $$1, %eax", "2:"
], "={ax},{di}">;
def LongJump : AsmIntrinsic<"eh.sjlj.longjmp", [
  "movq (%rdi), %rbp", "movq 16(%rdi), %rsp", "movq 32(%rdi), %rbx", "jmpq *8(%rdi)"
], "{di}">;
// The constants are tables of two-bit entries, from one numbering of the rounding modes to the other.
let UsesStack = true in {
  def GetRounding : AsmIntrinsic<"get.rounding", [
    "fnstcw -8(%rsp)", "movzwl -8(%rsp), %ecx", "shrl $$9, %ecx", "andl $$6, %ecx",
    "movl $$0x2D, $0", "shrl %cl, $0", "andl $$3, $0"
  ], "=r,~{cx}">;
  def SetRounding : AsmIntrinsic<"set.rounding", [
    "leal (${0:q},${0:q}), %ecx", "movl $$0x63, %eax", "shrl %cl, %eax", "andl $$3, %eax", "shll $$10, %eax",
    "fnstcw -8(%rsp)", "andw $$0xF3FF, -8(%rsp)", "orw %ax, -8(%rsp)", "fldcw -8(%rsp)", "shll $$3, %eax",
    "stmxcsr -8(%rsp)", "andl $$~0x6000, -8(%rsp)", "orl %eax, -8(%rsp)", "ldmxcsr -8(%rsp)"
  ], "r,~{ax},~{cx}">;
}

def IntelSyntax : AsmDialect<"%", "$"> {
  let Modifiers = [ImmediateModifier<"", "{}">, MemoryModifier<"", "[{}]">];
  let Enter = ".intel_syntax";
  let Leave = ".att_syntax";
  let Based = "$disp($base)";
  let Indexed = "$disp($base,$index,$scale)";
}

class Among<list<Reg> regs> : RegClass<[i64], 0, regs>;
def InlineAssembly : AsmRules {
  let Banks = [AsmBank<GR64, [3, 2, 1, 0, 0], ["q", "k", "w", "b"]>, AsmBank<XR, [0, 0, 0, 0, 0], ["x"]>];
  let Classes = [
    AsmRegisters<"r", GR64>, AsmRegisters<"q", GR64>, AsmRegisters<"l", GR64>, AsmRegisters<"x", XR>,
    AsmRegisters<"v", XR>, AsmRegisters<"Q", Among<[RAX, RCX, RDX, RBX]>>,
    AsmRegisters<"R", Among<[RAX, RCX, RDX, RSI, RDI, RBX, RBP]>>
  ];
  let Immediates = [
    AsmImmediate<"I", uimm5>, AsmImmediate<"J", uimm6>, AsmImmediate<"K", simm8>, AsmImmediate<"M", Unsigned<2>>,
    AsmImmediate<"N", uimm8>, AsmImmediate<"O", Unsigned<7>>, AsmImmediate<"e", simm32>, AsmImmediate<"Z", uimm32>
  ];
  let Names = !listconcat(
    [AsmName<"ah", RAX, true>, AsmName<"bh", RBX, true>, AsmName<"ch", RCX, true>, AsmName<"dh", RDX, true>],
    !foreach(n, !range(16), AsmName<"ymm"#n, Xmms[n], true>), !foreach(n, !range(16), AsmName<"zmm"#n, Xmms[n], true>));
  let AddressesSlots = true;
  let Stacked = ["%st", "%st(1)"];
  let Modifiers = [
    ImmediateModifier<"", "${}">, ImmediateModifier<"P", "{}">, ImmediateModifier<"a", "{}">,
    RegisterModifier<"a", "({})">, MemoryModifier<"", "({})">, MemoryModifier<"H", "8({})">
  ];
  let ReadFlag = "set$c ${$n:b}";
  let SetNumber = MOV32ri;

  let Aliases = Spellings;
  let Suffixes = [AsmSuffix<"b", 8, "byte">, AsmSuffix<"w", 16, "word">, AsmSuffix<"l", 32, "dword">,
                  AsmSuffix<"q", 64, "qword">];
  let ShortAddresses = ["($base)", "($base,$index)", "$disp($base,$index)", "($base,$index,$scale)",
                        "(,$index,$scale)"];
  let Fixups = [AsmFixup<MOV64rm, gotpcrel>];
  let Dialect = IntelSyntax;
  let WordBytes = 2;
  let AlignCountsBytes = true;

  let Intrinsics = [
    SetJump, LongJump, GetRounding, SetRounding,
    AsmIntrinsic<"thread.pointer", ["movq %fs:0, $0"], "=r">,
    AsmIntrinsic<"readcyclecounter", ["rdtsc", "shlq $$32, %rdx", "orq %rdx, %rax"], "={ax},~{dx}">
  ];
}
