// Addition, subtraction and logic.

// The eight classic operations share their encodings, and differ in one digit.
class AluEncodings<Size s, int digit> {
  defvar first = !shl(digit, 3);
  defvar full = (seq SizedM<s, 0x80, digit>.Body, s.ImmediateField);
  defvar onRegister = AccumulatorForm<s, !add(first, 4), full>.Body;
  defvar short = (seq M<s, 0x83, digit>.Body, (u8 $i));
  dag ToRM = SizedRM<s, first>.Body;
  dag FromRM = SizedRM<s, !add(first, 2)>.Body;
  dag RegisterImmediate = !if(!eq(s.Width, 8), onRegister, (when simm8:$i, short, onRegister));
  dag MemoryImmediate = !if(!eq(s.Width, 8), full, (when simm8:$i, short, full));
}

// `lea` adds without overwriting an input.
foreach s = ValueSizes in {
  defvar lea = Of<"LEA", s>.I;
  defvar addend = RegClass<[s.Ty], s.Regs.View, AllButStackPointer>;
  def SUM#s.Width#rr : Macro<(outs s.Regs:$d), (ins s.Regs:$a, addend:$b), (lea $d, (Indexed $a, $b, 1, 0))>;
  def SUM#s.Width#ri : Macro<(outs s.Regs:$d), (ins s.Regs:$a, simm32:$i), (lea $d, (Based $a, $i))>;
  def SUCCESSOR#s.Width : Macro<(outs s.Regs:$d), (ins s.Regs:$a), (lea $d, (Based $a, 1))>;
  def PREDECESSOR#s.Width : Macro<(outs s.Regs:$d), (ins s.Regs:$a), (lea $d, (Based $a, -1))>;
}

// Bytes and words are computed only in memory.
multiclass Alu<string name, int digit, Op op> {
  foreach s = AllSizes in {
    defvar mnemonic = name # s.Suffix;
    defvar forms = AluEncodings<s, digit>;
    defvar isValue = !ge(s.Width, 32);
    defvar hasUntied = !and(isValue, !eq(name, "add"));
    def NAME#s.Width#rr : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r), mnemonic#" $r, $rm", forms.ToRM,
                               !if(isValue, (op $a, $r), (none))> {
      let Untied = !if(hasUntied, !cast<Inst>("SUM"#!if(isValue, s.Width, 32)#"rr"), ?);
    }
    def NAME#s.Width#ri : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Immediate:$i), mnemonic#" $$$i, $rm",
                               forms.RegisterImmediate, !if(isValue, (op $a, $i), (none))> {
      let Untied = !if(hasUntied, !cast<Inst>("SUM"#!if(isValue, s.Width, 32)#"ri"), ?);
    }
    def NAME#s.Width#rm : Inst<(outs s.Regs:$r), (ins (tied $a, $r), Mem:$rm), mnemonic#" $rm, $r", forms.FromRM,
                               !if(isValue, (op $a, s.Loaded), (none))>;
    def NAME#s.Width#mr : Inst<(outs), (ins Mem:$rm, s.Regs:$r), mnemonic#" $r, $rm", forms.ToRM,
                               (s.Stores (op s.Loaded, $r), $rm)>;
    def NAME#s.Width#mi : Inst<(outs), (ins Mem:$rm, s.Immediate:$i), mnemonic#" $$$i, $rm", forms.MemoryImmediate,
                               !if(isValue, (store (op s.Loaded, $i), $rm), (none))>;
  }
}

// `before` and `after` are the operands of `op` around the one that the instruction changes.
multiclass Unary<string name, int opcode, int digit, dag before, dag after, string untied = ""> {
  defvar op = !getdagop<Op>(before);
  foreach s = AllSizes in {
    defvar asm = name # s.Suffix # " $rm";
    if !ge(s.Width, 32) then
      def NAME#s.Width#r : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm)), asm, SizedM<s, opcode, digit>.Body,
                                !con(before, (op $a), after)> {
        let Untied = !if(!empty(untied), ?, !cast<Inst>(untied # s.Width));
      }
    def NAME#s.Width#m : Inst<(outs), (ins Mem:$rm), asm, SizedM<s, opcode, digit>.Body,
                              (s.Stores !con(before, (op s.Loaded), after), $rm)>;
  }
}

let Cost = 0 in defm NOT : Unary<"not", 0xF6, 2, (xor), (xor -1)>;
let WritesFlags = true, TestsOutput = true in {
  defm ADD : Alu<"add", 0, add>;
  defm OR : Alu<"or", 1, or>;
  defm AND : Alu<"and", 4, and>;
  defm SUB : Alu<"sub", 5, sub>;
  defm XOR : Alu<"xor", 6, xor>;
  let Cost = 0 in {
    defm NEG : Unary<"neg", 0xF6, 3, (sub 0), (sub)>;
    defm INC : Unary<"inc", 0xFE, 0, (add), (add 1), "SUCCESSOR">;
    defm DEC : Unary<"dec", 0xFE, 1, (add), (add -1), "PREDECESSOR">;
  }
}

foreach s = [S8, S16] in
  foreach op = [add, or, and, xor] in
    def : Pat<(s.Stores (op s.LoadedInPat, imm64:$i), $rm),
              (Of<!toupper(!cast<string>(op)), s, "mi">.I $rm, (s.Wrap $i))>;

// A mask that clears the upper half needs only the lower.
def : Pat<(i64 (and $a, uimm32:$i)), (AND32ri $a, (low_long $i))> { let Cost = 0; }

let Remat = true in {
  def ZERO_BY_MOV : Macro<(outs GR32:$d), (ins), (MOV32ri $d, 0)>;
  let WritesFlags = true, KeepingFlags = ZERO_BY_MOV, Cost = 0 in
  def ZERO : Macro<(outs GR32:$d), (ins), (XOR32rr $d, $d, $d), (constant 0)>;
}
def : Pat<(i64 (constant 0)), (ZERO)> { let Cost = 0; }

def scale_shift : Between<1, 3>;
foreach s = ValueSizes in {
  defvar lea = Of<"LEA", s>.I;
  defvar scaled = (shl $b, scale_shift:$n);
  def : Pat<(s.Ty (add (add $a, $b), simm32:$i)), (lea (Indexed $a, $b, 1, $i))>;
  def : Pat<(s.Ty (add (add $a, simm32:$i), $b)), (lea (Indexed $a, $b, 1, $i))>;
  def : Pat<(s.Ty (add scaled, simm32:$i)), (lea (Scaled $b, (power_of_two $n), $i))>;
  def : Pat<(s.Ty (add $a, scaled)), (lea (Indexed $a, $b, (power_of_two $n), 0))>;
  def : Pat<(s.Ty (add (add $a, scaled), simm32:$i)), (lea (Indexed $a, $b, (power_of_two $n), $i))>;
  def : Pat<(s.Ty (add (add $a, simm32:$i), scaled)), (lea (Indexed $a, $b, (power_of_two $n), $i))>;

  def : Pat<(sadd_overflows s.Ty:$a, $b), (Of<"ADD", s, "rr">.I $a, $b)>;
  def : Pat<(sadd_overflows s.Ty:$a, simm32:$i), (Of<"ADD", s, "ri">.I $a, $i)>;
}
