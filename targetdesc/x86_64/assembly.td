// Inline assembly: its operands, other spellings of instructions, and the instructions that only it asks for.

def CLC : Bare<"clc", (seq 0xF8)>;
def STC : Bare<"stc", (seq 0xF9)>;
def CLD : Bare<"cld", (seq 0xFC)>;
def STD : Bare<"std", (seq 0xFD)>;
def HLT : Bare<"hlt", (seq 0xF4)>;
def CLTQ : Bare<"cltq", (seq 0x48, 0x98)>;
def LEAVE : Bare<"leave", (seq 0xC9)>;
def PUSHF : Bare<"pushfq", (seq 0x9C)>;
def POPF : Bare<"popfq", (seq 0x9D)>;
def REPEAT : Bare<"rep", (seq 0xF3)>;
def INTERRUPT : Inst<(outs), (ins Between<4, 255>:$i), "int $$$i", (seq 0xCD, (u8 $i))>;

def PREFETCH_NTA : OnMemory<"prefetchnta", 0, 0x0F18, 0>;
def PREFETCH_W : OnMemory<"prefetchw", 0, 0x0F0D, 1>;
def EXCHANGE_PAIR : OnMemory<"cmpxchg16b", 1, 0x0FC7, 1>;

foreach s = AllSizes in {
  defvar prefix = Bytes<!if(s.RexW, 0x48, s.Prefix)>.Unless0;
  def MOVE_STRING#s.Width : Bare<"movs"#s.Suffix, (seq prefix, !add(0xA4, s.OpcodeBit))>;
  def STORE_STRING#s.Width : Bare<"stos"#s.Suffix, (seq prefix, !add(0xAA, s.OpcodeBit))>;
}
foreach s = ValueSizes in {
  def SCAN_FORWARD#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm), "bsf"#s.Suffix#" $rm, $r", RM<s, 0x0FBC>.Body>;
  foreach source = [s.Regs, Mem] in {
    defvar form = s.Width # !if(!eq(source, Mem), "rm", "rr");
    let Needs = [BMI2] in def MULX#form : Inst<(outs s.Regs:$r, s.Regs:$v), (ins source:$rm),
                                               "mulx"#s.Suffix#" $rm, $v, $r", Vex<0xF2, s.RexW, 0x0F38F6>.Body>;
    let Needs = [ADX] in {
      def ADCX#form : Updating<"adcx"#s.Suffix, s.Regs, source, SlashR<0x66, s.RexW, 0x0F38F6>.Body>;
      def ADOX#form : Updating<"adox"#s.Suffix, s.Regs, source, SlashR<0xF3, s.RexW, 0x0F38F6>.Body>;
    }
  }
  foreach digit = [2, 3] in {
    defvar name = !if(!eq(digit, 2), "adc", "sbb");
    defvar forms = AluEncodings<s, digit>;
    def !toupper(name)#s.Width#rm : Updating<name#s.Suffix, s.Regs, Mem, forms.FromRM>;
    def !toupper(name)#s.Width#mr : Storing<name#s.Suffix, s.Regs, forms.ToRM>;
  }
}

foreach name = ["a", "u"] in {
  defvar prefix = !if(!eq(name, "a"), 0x66, 0xF3);
  def MOVDQ#name#_load : Producing<"movdq"#name, VR, Mem, Sse<prefix, 0x0F6F>.Body>;
  def MOVDQ#name#_copy : Producing<"movdq"#name, VR, VR, Sse<prefix, 0x0F6F>.Body>;
  def MOVDQ#name#_store : Storing<"movdq"#name, VR, Sse<prefix, 0x0F7F>.Body>;
  let Needs = [AVX] in {
    def VMOVDQ#name#_load : Producing<"{vex3} vmovdq"#name, VR, Mem, Vex<prefix, 0, 0x0F6F, (u4 15)>.Body>;
    def VMOVDQ#name#_store : Storing<"{vex3} vmovdq"#name, VR, Vex<prefix, 0, 0x0F7F, (u4 15)>.Body>;
  }
}

foreach p = Precisions in {
  let Needs = [FMA] in {
    def VFMADD132#p : Untying<"vfmadd132"#p.Suffix, 0x66, p.Bits.RexW, 0x0F3899>;
    def VFMADD213#p : Untying<"vfmadd213"#p.Suffix, 0x66, p.Bits.RexW, 0x0F38A9>;
  }
  let Needs = [FMA4] in
  def VFMADD4#p : Inst<(outs VR:$r), (ins VR:$v, VR:$b, VR:$rm), "vfmadd"#p.Suffix#" $rm, $b, $v, $r",
                       (seq Vex<0x66, 1, !add(0x0F3A6A, p.Bits.RexW)>.Body, (cat (u4 $b), 0b0000))>;
}

class OnStack<string name, int opcode> : Bare<name, Bytes<opcode>.Body>;
def FLD1 : OnStack<"fld1", 0xD9E8>;
def FLDZ : OnStack<"fldz", 0xD9EE>;
def FXAM : OnStack<"fxam", 0xD9E5>;
def FXCH : OnStack<"fxch", 0xD9C9>;
def F2XM1 : OnStack<"f2xm1", 0xD9F0>;
def FYL2X : OnStack<"fyl2x", 0xD9F1>;
def FPTAN : OnStack<"fptan", 0xD9F2>;
def FPATAN : OnStack<"fpatan", 0xD9F3>;
def FXTRACT : OnStack<"fxtract", 0xD9F4>;
def FPREM1 : OnStack<"fprem1", 0xD9F5>;
def FPREM : OnStack<"fprem", 0xD9F8>;
def FYL2XP1 : OnStack<"fyl2xp1", 0xD9F9>;
def FSINCOS : OnStack<"fsincos", 0xD9FB>;
def FRNDINT : OnStack<"frndint", 0xD9FC>;
def FSCALE : OnStack<"fscale", 0xD9FD>;
def FSIN : OnStack<"fsin", 0xD9FE>;
def FCOS : OnStack<"fcos", 0xD9FF>;
def FNCLEX : OnStack<"fnclex", 0xDBE2>;
def FNINIT : OnStack<"fninit", 0xDBE3>;
def FNSTSW_AX : OnStack<"fnstsw %ax", 0xDFE0>;
def FWAIT : OnStack<"fwait", 0x9B>;
def FLDENV : X87Memory<"fldenv", 0xD9, 4>;
def FNSTENV : X87Memory<"fnstenv", 0xD9, 6>;
def FNSTSW : X87Memory<"fnstsw", 0xDD, 7>;

// The compiler never asks for the sign flag alone.
def Sign : Choices<[Choice<slt, "s", 8>, Choice<sge, "ns", 9>]>;
def JUMP_ON_SIGN32 : Inst<(outs), (ins Sign:$c, near32:$to), JCC32.Asm, JCC32.Body>;
let Relaxed = JUMP_ON_SIGN32 in def JUMP_ON_SIGN8 : Inst<(outs), (ins Sign:$c, pc8:$to), JCC8.Asm, JCC8.Body>;
def SET_ON_SIGN : Inst<(outs GR8:$rm), (ins Sign:$c), SETCCr.Asm, SetBody>;
foreach s = ValueSizes in
  def MOVE_ON_SIGN#s.Width : Inst<(outs s.Regs:$r), (ins Sign:$c, (tied $a, $r), s.Regs:$rm),
                                  Of<"CMOV", s, "rr">.I.Asm, Of<"CMOV", s, "rr">.I.Body>;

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
  !foreach(name, ["lock", "rep"], AsmAlias<name#" $0", name#"; $0">),
  !foreach(name, ["xchg", "xchgb", "xchgw", "xchgl", "xchgq"], AsmAlias<name#" $0, $1", name#" $1, $0">),
  !foreach(name, ["shl", "shr", "sar", "rol", "ror"], AsmAlias<name#" $0", name#" $$1, $0">),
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
