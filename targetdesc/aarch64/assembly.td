// Inline assembly: its operands, other spellings of instructions, and the instructions that only it asks for.

def YIELD : BareWord<"yield", 0xd503203f>;
def ISB : BareWord<"isb", 0xd5033fdf>;
def CLREX : BareWord<"clrex", 0xd5033f5f>;
def DMB_SY : BareWord<"dmb sy", 0xd5033fbf>;
def DMB_ISHST : BareWord<"dmb ishst", 0xd5033abf>;
def DSB_SY : BareWord<"dsb sy", 0xd5033f9f>;
def DSB_ISH : BareWord<"dsb ish", 0xd5033b9f>;
def SVC : Inst<(outs), (ins uimm16:$k), "svc #$k", (cat 0b11010100000, (u16 $k), 0b00001)>;
def BRK : Inst<(outs), (ins uimm16:$k), "brk #$k", (cat 0b11010100001, (u16 $k), 0b00000)>;
def CLEAN_LINE : Inst<(outs), (ins GPR64:$t), "dc cvau, $t", (cat (cut 0xd50b7b20, 31, 5), (u5 $t))>;
def INVALIDATE_LINE : Inst<(outs), (ins GPR64:$t), "ic ivau, $t", (cat (cut 0xd50b7520, 31, 5), (u5 $t))>;

class SystemRegister<string name, int number> : Choice<Named<number>, name, number>;
def SystemRegisters : Choices<[
  SystemRegister<"CTR_EL0", 0x5801>, SystemRegister<"DCZID_EL0", 0x5807>, SystemRegister<"NZCV", 0x5a10>,
  SystemRegister<"FPCR", 0x5a20>, SystemRegister<"FPSR", 0x5a21>, SystemRegister<"CNTFRQ_EL0", 0x5f00>,
  SystemRegister<"CNTVCT_EL0", 0x5f02>
]>;
def WritableRegisters : Choices<!filter(choice, SystemRegisters.Members, !eq(!srl(choice.Field, 8), 0x5a))>;
def MRS : Inst<(outs GPR64:$t), (ins SystemRegisters:$s), "mrs $t, $s",
               (cat 0b110101010011, (cut $s, 14, 0), (u5 $t))>;
def MSR : Inst<(outs), (ins WritableRegisters:$s, GPR64:$t), "msr $s, $t",
               (cat 0b110101010001, (cut $s, 14, 0), (u5 $t))>;

foreach s = Sizes in {
  defvar Size = (u2 !logtwo(s.Ty.Bytes));
  def LDXR#s : Inst<(outs s.R:$t), (ins GPR64sp:$n), "ldxr $t, [$n]",
                    (cat Size, 0b00100001011111011111, (u5 $n), (u5 $t))>;
  def STXR#s : Inst<(outs GPR32:$failed), (ins s.R:$t, GPR64sp:$n), "stxr $failed, $t, [$n]",
                    (cat Size, 0b001000000, (u5 $failed), 0b011111, (u5 $n), (u5 $t))>;
}
let Asm = "mov $d, #$value" in {
  def MOV_ANYW : Macro<(outs GPR32:$d), (ins simm32:$value), (CONSTANTW $d, $value)>;
  def MOV_ANYX : Macro<(outs GPR64:$d), (ins imm64:$value), (CONSTANTX $d, $value)>;
}

defvar OtherCodes = [["cs", "hs"], ["cc", "lo"]];
defvar Opposites = !listconcat([["cs", "lo"], ["cc", "hs"]],
                               !foreach(n, !range(14), [CodeNames[n], CodeNames[!xor(n, 1)]]));
defvar Spellings = !listconcat(
  !listflatten(!foreach(zero, ["wzr", "xzr"], !foreach(pair, Opposites,
    AsmAlias<"cset $0, "#pair[0], "csinc $0, "#zero#", "#zero#", "#pair[1]>))),
  !foreach(pair, Opposites, AsmAlias<"cinc $0, $1, "#pair[0], "csinc $0, $1, $1, "#pair[1]>),
  !foreach(pair, Opposites, AsmAlias<"b"#pair[0]#" $0", "b."#pair[0]#" $0">),
  !foreach(pair, OtherCodes, AsmAlias<"b."#pair[0]#" $0", "b."#pair[1]#" $0">),
  !foreach(pair, OtherCodes, AsmAlias<"csel $0, $1, $2, "#pair[0], "csel $0, $1, $2, "#pair[1]>),
  !foreach(name, ["movz", "movk", "movn"], AsmAlias<name#" $0, #$1", name#" $0, #$1, lsl #0">),
  !foreach(name, ["u", "s"], AsmAlias<name#"bfx $0, $1, #$2, #$3", name#"bfm $0, $1, #$2, #($2)+($3)-1">),
  [AsmAlias<"mov $0, sp", "add $0, sp, #0">, AsmAlias<"mov sp, $0", "add sp, $0, #0">,
   AsmAlias<"ror $0, $1, #$2", "extr $0, $1, $1, #$2">, AsmAlias<"isb sy", "isb">]);

def InlineAssembly : AsmRules {
  let Banks = [AsmBank<GPR64sp, [1, 1, 1, 1, 1], ["w", "x"]>, AsmBank<VPR, [5, 5, 5, 5, 5], ["b", "h", "s", "d", "q"]>];
  let Classes = [AsmRegisters<"r", GPR64>, AsmRegisters<"w", VPR>,
                 AsmRegisters<"x", RegClass<QuadTypes, 5, Span<"V", 0, 15>.Regs>>];
  let Immediates = [AsmImmediate<"I", add_imm>, AsmImmediate<"J", negated_add_imm>, AsmImmediate<"K", logical_imm32>,
                    AsmImmediate<"L", logical_imm64>, AsmImmediate<"M", simm32>, AsmImmediate<"N", imm64>];
  let MemoryCodes = ["Q"];
  let Names = !listconcat([AsmName<"fp", X29>, AsmName<"lr", X30>],
                          !foreach(n, !range(31), AsmName<"r"#n, !cast<Reg>("X"#n)>),
                          !foreach(n, !range(32), AsmName<"z"#n, !cast<Reg>("V"#n), true>));
  let Modifiers = [MemoryModifier<"", "[{}]">, RegisterModifier<"a", "[{}]">];
  let ReadFlag = "cset ${$n:w}, $c";
  let SetNumber = CONSTANTW;

  let Aliases = Spellings;
  let ShortAddresses = ["[$base]", "[$base, $index]"];
  let Fixups = [AsmFixup<ADRP, got_page>, AsmFixup<LDRX, got_low>];
  let Optional = "#";
  let Ignored = [".arch", ".cpu"];

  // The register numbers the rounding modes one lower than the IR does.
  let Intrinsics = [
    AsmIntrinsic<"get.rounding", ["mrs $0, fpcr", "add $0, $0, #0x400000", "ubfx $0, $0, #22, #2"], "=r">,
    AsmIntrinsic<"set.rounding", ["mrs x16, fpcr", "and x16, x16, #~0xc00000", "sub x17, $0, #1", "and x17, x17, #3",
                                  "orr x16, x16, x17, lsl #22", "msr fpcr, x16"], "r,~{x17}">,
    AsmIntrinsic<"thread.pointer", ["mrs $0, tpidr_el0"], "=r">,
    AsmIntrinsic<"readcyclecounter", ["mrs $0, cntvct_el0"], "=r">
  ];
}
