// Copies, loads, stores, constants and extensions of integers.

foreach s = AllSizes in {
  defvar mov = "mov" # s.Suffix;
  defvar isValue = !ge(s.Width, 32);
  def MOV#s.Width#rr : Inst<(outs s.Regs:$rm), (ins s.Regs:$r), mov#" $r, $rm", SizedRM<s, 0x88>.Body>;
  def MOV#s.Width#rm : Inst<(outs s.Regs:$r), (ins Mem:$rm), mov#" $rm, $r", SizedRM<s, 0x8A>.Body,
                            !if(isValue, (load $rm), (none))>;
  def MOV#s.Width#mr : Inst<(outs), (ins Mem:$rm, s.Regs:$r), mov#" $r, $rm", SizedRM<s, 0x88>.Body,
                            (s.Stores $r, $rm)>;
  def MOV#s.Width#mi : Inst<(outs), (ins Mem:$rm, s.Immediate:$i), mov#" $$$i, $rm",
                            (seq SizedM<s, 0xC6, 0>.Body, s.ImmediateField)>;
  defvar storable = !if(isValue, simm32, imm64);
  def : Pat<(s.Stores (s.Ty (constant storable:$i)), Mem:$rm), (Of<"MOV", s, "mi">.I $rm, (s.Wrap $i))>;
}
def : Storage<[i32], GR32, MOV32rr, MOV32rm, MOV32mr>;
def : Storage<[i64], GR64, MOV64rr, MOV64rm, MOV64mr>;

let Remat = true in {
  def MOV32ri : Inst<(outs GR32:$r), (ins simm32:$i), "movl $$$i, $r", (seq PlusR<0, 0, 0xB8>.Body, (u32 $i)),
                     (constant $i)>;
  def MOV64ru : Inst<(outs Zeroed64:$r), (ins uimm32:$i), MOV32ri.Asm, MOV32ri.Body, (constant $i)>;
  def MOV64ri : Inst<(outs GR64:$rm), (ins simm32:$i), "movq $$$i, $rm", MOV64mi.Body, (constant $i)>;
  def MOVABS : Inst<(outs GR64:$r), (ins imm64:$i), "movabsq $$$i, $r", (seq PlusR<1, 0, 0xB8>.Body, (u64 $i)),
                    (constant $i)>;
}

def LEA32 : Inst<(outs GR32:$r), (ins Mem:$rm), "leal $rm, $r", RM<S32, 0x8D>.Body>;
def LEA64 : Inst<(outs GR64:$r), (ins Mem:$rm), "leaq $rm, $r", RM<S64, 0x8D>.Body>;

multiclass Extend<string name, int opcode, Size from, Size to, dag ofRegister, dag ofMemory> {
  defvar asm = name # from.Suffix # to.Suffix # " $rm, $r";
  def rr : Inst<(outs to.Regs:$r), (ins from.Regs:$rm), asm, RM<to, opcode>.Body, ofRegister>;
  def rm : Inst<(outs to.Regs:$r), (ins Mem:$rm), asm, RM<to, opcode>.Body, ofMemory>;
}
let Cost = 0 in {
  defm MOVZBL : Extend<"movz", 0x0FB6, S8, S32, (and $rm, 255), (zload8 $rm)>;
  defm MOVZWL : Extend<"movz", 0x0FB7, S16, S32, (and $rm, 65535), (zload16 $rm)>;
}
defm MOVSBL : Extend<"movs", 0x0FBE, S8, S32, (sext8 $rm), (sload8 $rm)>;
defm MOVSWL : Extend<"movs", 0x0FBF, S16, S32, (sext16 $rm), (sload16 $rm)>;
defm MOVSBQ : Extend<"movs", 0x0FBE, S8, S64, (sext8 $rm), (sload8 $rm)>;
defm MOVSWQ : Extend<"movs", 0x0FBF, S16, S64, (sext16 $rm), (sload16 $rm)>;
defm MOVSLQ : Extend<"movs", 0x63, S32, S64, (sext $rm), (sext S32.Loaded)>;
def MOVZLQrr : Inst<(outs Zeroed64:$rm), (ins GR32:$r), MOV32rr.Asm, MOV32rr.Body, (zext $r)>;
def MOVZLQrm : Inst<(outs Zeroed64:$r), (ins Mem:$rm), MOV32rm.Asm, MOV32rm.Body, (zext S32.Loaded)>;

def : Pat<(trunc $a), (same $a)>;
def : Pat<(sload32 Mem:$rm), (MOVSLQrm $rm)>;
def : Pat<(zload32 Mem:$rm), (MOVZLQrm $rm)>;
def : Pat<(i64 (zload8 Mem:$rm)), (MOVZBLrm $rm)>;
def : Pat<(i64 (zload16 Mem:$rm)), (MOVZWLrm $rm)>;
def : Pat<(sext (sext8 $a)), (MOVSBQrr $a)>;
def : Pat<(sext (sext16 $a)), (MOVSWQrr $a)>;
def : Pat<(sext (sload8 Mem:$rm)), (MOVSBQrm $rm)>;
def : Pat<(sext (sload16 Mem:$rm)), (MOVSWQrm $rm)>;
let Cost = 0 in {
  def : Pat<(i64 (and $a, 0xFF)), (MOVZBLrr $a)>;
  def : Pat<(i64 (and $a, 0xFFFF)), (MOVZWLrr $a)>;
  def : Pat<(i64 (and $a, 0xFFFFFFFF)), (MOVZLQrr $a)>;
}

def PREFETCHT0 : Inst<(outs), (ins Mem:$rm), "prefetcht0 $rm", M<S32, 0x0F18, 1>.Body, (prefetch $rm)>;
