// Inline assembly: its operands, and other spellings of instructions.

include "aarch64/assembly_only.td"

defvar OtherCodes = [["cs", "hs"], ["cc", "lo"]];
defvar Opposites = !listconcat([["cs", "lo"], ["cc", "hs"]],
                               !foreach(n, !range(14), [CodeNames[n], CodeNames[!xor(n, 1)]]));
defvar Hints = [["yield", "1"], ["wfe", "2"], ["wfi", "3"], ["sev", "4"], ["csdb", "20"], ["bti c", "34"]];
defvar Domains = [["ishld", "9"], ["ishst", "10"], ["ish", "11"], ["ld", "13"], ["st", "14"], ["sy", "15"]];
defvar Spellings = !listconcat(
  !foreach(hint, Hints, AsmAlias<hint[0], "hint #"#hint[1]>),
  !listflatten(!foreach(name, ["dmb ", "dsb "], !foreach(pair, Domains, AsmAlias<name#pair[0], name#"#"#pair[1]>))),
  !listflatten(!foreach(zero, ["wzr", "xzr"], !foreach(pair, Opposites,
    AsmAlias<"csetm $0, "#pair[0], "csinv $0, "#zero#", "#zero#", "#pair[1]>))),
  !foreach(pair, Opposites, AsmAlias<"cneg $0, $1, "#pair[0], "csneg $0, $1, $1, "#pair[1]>),
  !foreach(zero, ["wzr", "xzr"], AsmAlias<"neg $0, $1", "sub $0, "#zero#", $1">),
  !listflatten(!foreach(zero, ["wzr", "xzr"], !foreach(pair, Opposites,
    AsmAlias<"cset $0, "#pair[0], "csinc $0, "#zero#", "#zero#", "#pair[1]>))),
  !foreach(pair, Opposites, AsmAlias<"cinc $0, $1, "#pair[0], "csinc $0, $1, $1, "#pair[1]>),
  !foreach(pair, Opposites, AsmAlias<"b"#pair[0]#" $0", "b."#pair[0]#" $0">),
  !foreach(pair, OtherCodes, AsmAlias<"b."#pair[0]#" $0", "b."#pair[1]#" $0">),
  !foreach(pair, OtherCodes, AsmAlias<"csel $0, $1, $2, "#pair[0], "csel $0, $1, $2, "#pair[1]>),
  !foreach(name, ["movz", "movk", "movn"], AsmAlias<name#" $0, #$1", name#" $0, #$1, lsl #0">),
  !foreach(name, ["u", "s"], AsmAlias<name#"bfx $0, $1, #$2, #$3", name#"bfm $0, $1, #$2, #($2)+($3)-1">),
  [AsmAlias<"mov $0, sp", "add $0, sp, #0">, AsmAlias<"mov sp, $0", "add sp, $0, #0">,
   AsmAlias<"ror $0, $1, #$2", "extr $0, $1, $1, #$2">, AsmAlias<"isb", "isb #15">,
   AsmAlias<"isb sy", "isb">]);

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
