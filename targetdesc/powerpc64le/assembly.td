// Inline assembly: its operands, other spellings of instructions, and the instructions that only it asks for.

def SYSTEM_CALL : BareWord<"sc", 0x44000002>;
def EIEIO : BareWord<"eieio", 0x7c0006ac>;
def STORE_LINE : Inst<(outs), (ins GPR64:$b), "dcbst 0, $b", XForm<31, Unused, Unused, RB, 54>.Bits>;
def INVALIDATE_LINE : Inst<(outs), (ins GPR64:$b), "icbi 0, $b", XForm<31, Unused, Unused, RB, 982>.Bits>;
def ADD_CARRY : Inst<(outs GPR64:$d), (ins GPR64:$a), "addze $d, $a", XForm<31, RD, RA, Unused, 202>.Bits>;
def READ_CONDITIONS : Inst<(outs GPR64:$d), (ins), "mfcr $d", XForm<31, RD, Unused, Unused, 19>.Bits>;
def WRITE_CONDITIONS : Inst<(outs), (ins GPR64:$d), "mtcr $d", (cat (u6 31), (u5 $d), 0b0, 0xFF, 0b0, (u10 144), 0b0)>;
def READ_CTR : Inst<(outs GPR64:$d), (ins), "mfctr $d", XForm<31, RD, (same 9), Unused, 339>.Bits>;
def READ_TIME : Inst<(outs GPR64:$d), (ins), "mfspr $d, 268", XForm<31, RD, (same 12), (same 8), 339>.Bits>;
def READ_FPSCR : Inst<(outs FPR64:$d), (ins), "mffs $d", XForm<63, RD, Unused, Unused, 583>.Bits>;
def WRITE_FPSCR : Inst<(outs), (ins uimm8:$k, FPR64:$b), "mtfsf $k, $b",
                       (cat (u6 63), 0b0, (u8 $k), 0b0, (u5 $b), (u10 711), 0b0)>;

defvar Branches = !foreach(name, !listconcat(SetNames, ClearNames), "b"#name);
defvar Compares = ["cmpw", "cmpd", "cmplw", "cmpld", "cmpwi", "cmpdi", "cmplwi", "cmpldi"];
defvar Spellings = !listconcat(
  // A hint of which way a branch goes is dropped.
  !listflatten(!foreach(name, Branches, [
    AsmAlias<name#"- $0", name#" $0">, AsmAlias<name#"+ $0", name#" $0">, AsmAlias<name#" cr0, $0", name#" 0, $0">,
    AsmAlias<name#" $0", name#" 0, $0">])),
  !listflatten(!foreach(name, Compares, [AsmAlias<name#" 0, $0, $1", name#" $0, $1">,
                                         AsmAlias<name#" cr0, $0, $1", name#" $0, $1">])),
  [AsmAlias<"li $0, $1", "addi $0, 0, $1">, AsmAlias<"lis $0, $1", "addis $0, 0, $1">,
   AsmAlias<"sub $0, $1, $2", "subf $0, $2, $1">, AsmAlias<"subi $0, $1, $2", "addi $0, $1, -($2)">,
   AsmAlias<"not $0, $1", "nor $0, $1, $1">, AsmAlias<"mftb $0", "mfspr $0, 268">, AsmAlias<"hwsync", "sync">,
   AsmAlias<"sldi $0, $1, $2", "rldicr $0, $1, $2, 63-($2)">,
   AsmAlias<"srdi $0, $1, $2", "rldicl $0, $1, (64-($2))&63, $2">,
   AsmAlias<"slwi $0, $1, $2", "rlwinm $0, $1, $2, 0, 31-($2)">,
   AsmAlias<"srwi $0, $1, $2", "rlwinm $0, $1, (32-($2))&31, $2, 31">,
   AsmAlias<"clrldi $0, $1, $2", "rldicl $0, $1, 0, $2">, AsmAlias<"rotldi $0, $1, $2", "rldicl $0, $1, $2, 0">,
   AsmAlias<"rotlwi $0, $1, $2", "rlwinm $0, $1, $2, 0, 31">]);

// The buffer of __builtin_setjmp has five words: the frame pointer, the address, the stack pointer and two spare ones.
def SetJump : AsmIntrinsic<"eh.sjlj.setjmp", [
  "std 31, 0(3)", "std 1, 16(3)", "std 2, 24(3)", "std 30, 32(3)", "bl 1f", "li 3, 1", "b 2f",
  "1: mflr 0", "std 0, 8(3)", "li 3, 0", "2:"
], "={r3},{r3}">;
def LongJump : AsmIntrinsic<"eh.sjlj.longjmp", [
  "ld 31, 0(3)", "ld 0, 8(3)", "ld 1, 16(3)", "ld 2, 24(3)", "ld 30, 32(3)", "mtctr 0", "bctr"
], "{r3}">;
// The register and the IR number the rounding modes alike, but for 0 and 1, which trade places.
defvar SwapModes = ["nor 0, 12, 12", "rldicl 0, 0, 63, 63", "xor 12, 12, 0"];
def GetRounding : AsmIntrinsic<"get.rounding",
  !listconcat(["mffs 0", "mfvsrd 12, 0"], SwapModes, ["clrldi $0, 12, 62"]), "=r,~{f0}">;
def SetRounding : AsmIntrinsic<"set.rounding",
  !listconcat(["mr 12, $0"], SwapModes, ["mffs 0", "mfvsrd 0, 0", "rldimi 0, 12, 0, 62",
                                        "mtvsrd 0, 0", "mtfsf 255, 0"]),
  "r,~{f0}">;

def InlineAssembly : AsmRules {
  let Banks = [AsmBank<GPR, [0, 0, 0, 0, 0], []>, AsmBank<FPR, [0, 0, 0, 0, 0], ["", "x"]>,
               AsmBank<VR, [0, 0, 0, 0, 0], ["", "x"]>];
  let Classes = [
    AsmRegisters<"r", GPR>, AsmRegisters<"b", GPR>, AsmRegisters<"f", FPR>, AsmRegisters<"d", FPR>,
    AsmRegisters<"v", VR>, AsmRegisters<"wa", FPR>, AsmRegisters<"wa", VR>
  ];
  let Immediates = [AsmImmediate<"I", simm16>, AsmImmediate<"J", unsigned_high>, AsmImmediate<"K", uimm16>,
                    AsmImmediate<"L", signed_high>, AsmImmediate<"N", single_bit>];
  let MemoryCodes = ["Z", "Q", "Y", "es"];
  let Unsaved = ["cr2", "cr3", "cr4"];
  let Modifiers = [
    MemoryModifier<"", "0({})">, MemoryModifier<"y", "0, {}">, MemoryModifier<"U", "">, MemoryModifier<"X", "">,
    RegisterModifier<"I", "">, ImmediateModifier<"I", "i">
  ];
  let Variant = 1;
  let SetNumber = CONSTANT;

  let Aliases = Spellings;
  let Fixups = [AsmFixup<ADDIS, toc_high>, AsmFixup<ADDI, toc_low>];
  let WordBytes = 2;
  let Ignored = [".machine"];

  let Intrinsics = [
    SetJump, LongJump, GetRounding, SetRounding,
    AsmIntrinsic<"thread.pointer", ["mr $0, 13"], "=r">, AsmIntrinsic<"readcyclecounter", ["mftb $0"], "=r">
  ];
}
