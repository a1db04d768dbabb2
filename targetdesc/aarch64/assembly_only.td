// Instructions that only assembly asks for.

def CLREX : BareWord<"clrex", 0xd5033f5f>;
def UNDEFINED_WORD : Inst<(outs), (ins uimm16:$k), "udf #$k", (cat (u16 0), (u16 $k))>;
def SVC : Inst<(outs), (ins uimm16:$k), "svc #$k", (cat 0b11010100000, (u16 $k), 0b00001)>;
def BRK : Inst<(outs), (ins uimm16:$k), "brk #$k", (cat 0b11010100001, (u16 $k), 0b00000)>;
class OnLine<string name, int word> : Inst<(outs), (ins GPR64:$t), name#", $t", (cat (cut word, 31, 5), (u5 $t))>;
def CLEAN_LINE : OnLine<"dc cvau", 0xd50b7b20>;
def FLUSH_LINE : OnLine<"dc civac", 0xd50b7e20>;
def ZERO_LINE : OnLine<"dc zva", 0xd50b7420>;
def INVALIDATE_LINE : OnLine<"ic ivau", 0xd50b7520>;

class SystemRegister<string name, int number> : Choice<Named<number>, name, number>;
def SystemRegisters : Choices<[
  SystemRegister<"CTR_EL0", 0x5801>, SystemRegister<"DCZID_EL0", 0x5807>, SystemRegister<"NZCV", 0x5a10>,
  SystemRegister<"FPCR", 0x5a20>, SystemRegister<"FPSR", 0x5a21>, SystemRegister<"CNTFRQ_EL0", 0x5f00>,
  SystemRegister<"CNTVCT_EL0", 0x5f02>, SystemRegister<"TPIDR_EL0", 0x5e82>, SystemRegister<"MIDR_EL1", 0x4000>,
  SystemRegister<"ID_AA64PFR0_EL1", 0x4020>, SystemRegister<"ID_AA64ISAR0_EL1", 0x4030>,
  SystemRegister<"ID_AA64ISAR1_EL1", 0x4031>, SystemRegister<"ID_AA64MMFR2_EL1", 0x403a>
]>;
def WritableRegisters : Choices<!filter(choice, SystemRegisters.Members, !eq(!and(choice.Field, 0x7b00), 0x5a00))>;
def MRS : Inst<(outs GPR64:$t), (ins SystemRegisters:$s), "mrs $t, $s",
               (cat 0b110101010011, (cut $s, 14, 0), (u5 $t))>;
def MSR : Inst<(outs), (ins WritableRegisters:$s, GPR64:$t), "msr $s, $t",
               (cat 0b110101010001, (cut $s, 14, 0), (u5 $t))>;

// `opcode` is bits 30 to 21.
class WritingFlags<string name, Size s, int opcode>
  : Inst<(outs s.R:$d), (ins s.R:$n, s.R:$m), name#" $d, $n, $m",
         (cat s.Sf, (u10 opcode), (u5 $m), 0b000000, (u5 $n), (u5 $d))>;
class WritingFlagsWithNumber<string name, Size s, int subtracts>
  : Inst<(outs s.R:$d), (ins s.OrSp:$n, Unsigned<12>:$k), name#" $d, $n, #$k",
         (cat s.Sf, (u1 subtracts), 0b11000100, (u12 $k), (u5 $n), (u5 $d))>;
foreach s = Sizes in {
  def FLAGGED_ADD#s : WritingFlags<"adds", s, 0x158>;
  def FLAGGED_SUB#s : WritingFlags<"subs", s, 0x358>;
  def FLAGGED_AND#s : WritingFlags<"ands", s, 0x350>;
  def FLAGGED_ADD#s#i : WritingFlagsWithNumber<"adds", s, 0>;
  def FLAGGED_SUB#s#i : WritingFlagsWithNumber<"subs", s, 1>;
  def CARRYING_ADD#s : WritingFlags<"adc", s, 0x0d0>;
  def CARRYING_SUB#s : WritingFlags<"sbc", s, 0x2d0>;
  def FLAGGED_CARRYING_ADD#s : WritingFlags<"adcs", s, 0x1d0>;
  def FLAGGED_CARRYING_SUB#s : WritingFlags<"sbcs", s, 0x3d0>;
}

// Accesses that move their base, afterwards or first. An assembler refuses one whose base is among its data.
defvar Steps = [["after", "[$n], #$k"], ["first", "[$n, #$k]!"]];
multiclass Stepping<string suffix, RegClass regs, int size, int bank = 0, int upper = 0> {
  foreach loads = [0, 1] in foreach first = [0, 1] in
    def NAME#_#!if(loads, "LOAD", "STORE")#_#!cast<string>(Steps[first][0])
      : Inst<(outs (early GPR64sp:$n)), (ins (tied $base, $n), regs:$t, Signed<9>:$k),
             !if(loads, "ldr", "str") # suffix # " $t, " # !cast<string>(Steps[first][1]),
             (cat (u2 size), 0b111, (u1 bank), 0b00, (u1 upper), (u1 loads), 0b0, (u9 $k), (u1 first), 0b1, (u5 $n),
                  (u5 $t))>;
}
defm BYTE : Stepping<"b", GPR32, 0>;
defm HALF : Stepping<"h", GPR32, 1>;
defm WORD : Stepping<"", GPR32, 2>;
defm DOUBLEWORD : Stepping<"", GPR64, 3>;
defm QUADWORD : Stepping<"", FPR128, 0, 1, 1>;
def pair_step : Imm<[{ v % 8 == 0 && (-512..512).contains(&v) }], [{ v / 8 }]>;
foreach first = [0, 1] in {
  defvar Fields = (cat (u7 $k), (u5 $u), (u5 $n), (u5 $t));
  def PAIR_LOAD_#!cast<string>(Steps[first][0])
    : Inst<(outs (early GPR64sp:$n), GPR64:$t, GPR64:$u), (ins (tied $base, $n), pair_step:$k),
           "ldp $t, $u, " # !cast<string>(Steps[first][1]), (cat 0b1010100, (u1 first), 0b11, Fields)>;
  def PAIR_STORE_#!cast<string>(Steps[first][0])
    : Inst<(outs (early GPR64sp:$n)), (ins (tied $base, $n), GPR64:$t, GPR64:$u, pair_step:$k),
           "stp $t, $u, " # !cast<string>(Steps[first][1]), (cat 0b1010100, (u1 first), 0b10, Fields)>;
}

// Exclusive accesses that order nothing.
foreach s = Sizes in {
  defvar Size = (u2 !logtwo(s.Ty.Bytes));
  def LDXR#s : Inst<(outs s.R:$t), (ins GPR64sp:$n), "ldxr $t, [$n]",
                    (cat Size, 0b00100001011111011111, (u5 $n), (u5 $t))>;
  def STXR#s : Inst<(outs GPR32:$failed), (ins s.R:$t, GPR64sp:$n), "stxr $failed, $t, [$n]",
                    (cat Size, 0b001000000, (u5 $failed), 0b011111, (u5 $n), (u5 $t))>;
}

let Needs = [AES] in
  def PMULL2_D2 : Neon<(outs D2.R:$d), (ins D2.R:$n, D2.R:$m), "pmull2 $d.1q, $n.2d, $m.2d", 0,
                       (cat 0b111, (u5 $m), 0b111000), (none)>;
foreach l = IntegerLanes in foreach loads = [0, 1] in
  def !if(loads, "LOAD_LANES_", "STORE_LANES_")#l : Inst<(outs), (ins l.R:$t, GPR64sp:$n),
    !if(loads, "ld1", "st1") # " {$t" # l.Whole # "}, [$n]",
    (cat 0b010011000, (u1 loads), 0b0000000111, (u2 l.Size), (u5 $n), (u5 $t))>;

let Asm = "mov $d, #$value" in {
  def MOV_ANYW : Macro<(outs GPR32:$d), (ins simm32:$value), (CONSTANTW $d, $value)>;
  def MOV_ANYX : Macro<(outs GPR64:$d), (ins imm64:$value), (CONSTANTX $d, $value)>;
}

