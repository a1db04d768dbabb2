// Addition, subtraction, logic and comparison. Each takes its second operand in several forms.

// A second operand: what it declares, how it is written, its bits 23 to 10, and the value that it stands for.
class Second<string suffix, dag inputs, string asm, dag fields, dag tree> {
  string Suffix = suffix;
  dag Ins = inputs;
  string Asm = asm;
  dag Fields = fields;
  dag Tree = tree;
}

// `inverts` is the bit that makes a logical operation complement this operand.
class Plain<Size s, int inverts>
  : Second<"", (ins s.R:$m), "$m", (cat (u3 inverts), (u5 $m), 0b000000), (same $m)>;
class Shifted<Size s, int inverts, string name, int kind, Op op>
  : Second<"_"#name, (ins s.R:$m, s.BitNumber:$amount), "$m, "#name#" #$amount",
           (cat (u2 kind), (u1 inverts), (u5 $m), (u6 $amount)), (op $m, $amount)>;
class RegisterForms<Size s, int inverts = 0> {
  list<Second> All = [Plain<s, inverts>, Shifted<s, inverts, "lsl", 0, shl>, Shifted<s, inverts, "lsr", 1, lshr>,
                      Shifted<s, inverts, "asr", 2, ashr>];
}

def extension_shift : Between<1, 4>;
class Extension<string name, int option, dag tree> {
  list<Second> Forms = [
    Second<"_"#name, (ins AnyW:$m), "$m, "#name, (cat 0b001, (u5 $m), (u3 option), 0b000), tree>,
    Second<"_"#name#"_lsl", (ins AnyW:$m, extension_shift:$amount), "$m, "#name#" #$amount",
           (cat 0b001, (u5 $m), (u3 option), (u3 $amount)), (shl tree, $amount)>
  ];
}
defvar NarrowExtensions = !listconcat(
  Extension<"uxtb", 0, (and $m, 255)>.Forms, Extension<"uxth", 1, (and $m, 65535)>.Forms,
  Extension<"sxtb", 4, (sext8 $m)>.Forms, Extension<"sxth", 5, (sext16 $m)>.Forms);
defvar WordExtensions = !listconcat(Extension<"uxtw", 2, (zext $m)>.Forms, Extension<"sxtw", 6, (sext $m)>.Forms);
class ExtendedForms<Size s> {
  list<Second> All = !if(!eq(s.Bits, 64), !listconcat(NarrowExtensions, WordExtensions), NarrowExtensions);
}

def AddImmediate : Second<"i", (ins add_imm:$imm), "#$imm", (u14 $imm), (same $imm)>;
class LogicalImmediate<Size s> : Second<"i", (ins s.Logical:$imm), "#$imm", (cat 0b0, (u13 $imm)), (same $imm)>;

// `opcode` is bits 30 to 24.
class Binary<string name, int opcode, Size s, RegClass result, RegClass first, Second second, dag pattern>
  : Inst<(outs result:$d), !con((ins first:$n), second.Ins), name#" $d, $n, "#second.Asm,
         (cat s.Sf, (u7 opcode), second.Fields, (u5 $n), (u5 $d)), pattern>;
// The same, but it sets the flags and drops its result.
class Compare<string name, int opcode, Size s, RegClass first, Second second, dag pattern>
  : Inst<(outs), !con((ins first:$n), second.Ins), name#" $n, "#second.Asm,
         (cat s.Sf, (u7 opcode), second.Fields, (u5 $n), 0b11111), pattern> {
  let WritesFlags = true;
}

def compare_or_subtract : AnyOf<[cmp_equal, cmp_signed, cmp_unsigned, ssub_overflows]>;
// After `tst`, the carry flag is not what a comparison with zero would leave.
def compare_without_carry : AnyOf<[cmp_equal, cmp_signed]>;

multiclass Additive<string suffix, int group, Size s, RegClass regs, Second second> {
  def ADD#NAME#suffix : Binary<"add", group, s, regs, regs, second, (add $n, second.Tree)>;
  def SUB#NAME#suffix : Binary<"sub", !or(0x40, group), s, regs, regs, second, (sub $n, second.Tree)>;
  def CMN#NAME#suffix : Compare<"cmn", !or(0x20, group), s, regs, second, (sadd_overflows $n, second.Tree)>;
  def CMP#NAME#suffix : Compare<"cmp", !or(0x60, group), s, regs, second, (compare_or_subtract $n, second.Tree)>;
}

multiclass Logical<string suffix, int group, Size s, RegClass result, Second second> {
  def AND#NAME#suffix : Binary<"and", group, s, result, s.R, second, (and $n, second.Tree)>;
  def ORR#NAME#suffix : Binary<"orr", !or(0x20, group), s, result, s.R, second, (or $n, second.Tree)>;
  def EOR#NAME#suffix : Binary<"eor", !or(0x40, group), s, result, s.R, second, (xor $n, second.Tree)>;
  def TST#NAME#suffix
    : Compare<"tst", !or(0x60, group), s, s.R, second, (compare_without_carry (and $n, second.Tree), 0)>;
}

multiclass Complementing<string suffix, Size s, Second second> {
  defvar Complement = (xor second.Tree, -1);
  def BIC#NAME#suffix : Binary<"bic", 0x0a, s, s.R, s.R, second, (and $n, Complement)>;
  def ORN#NAME#suffix : Binary<"orn", 0x2a, s, s.R, s.R, second, (or $n, Complement)>;
  def EON#NAME#suffix : Binary<"eon", 0x4a, s, s.R, s.R, second, (xor $n, Complement)>;
  def MVN#NAME#suffix : Inst<(outs s.R:$d), second.Ins, "mvn $d, "#second.Asm,
                             (cat s.Sf, 0b0101010, second.Fields, 0b11111, (u5 $d)), Complement>;
}

// The instruction whose name is `stem`, the size's name and `suffix`.
class Sized<string stem, Size s, string suffix = ""> { Inst I = !cast<Inst>(stem # s # suffix); }

foreach s = Sizes in {
  defm ""#s : Additive<"i", 0x11, s, s.OrSp, AddImmediate>;
  defm ""#s : Logical<"i", 0x12, s, s.OrSp, LogicalImmediate<s>>;
  foreach second = RegisterForms<s>.All in {
    defm ""#s : Additive<second.Suffix, 0x0b, s, s.R, second>;
    defm ""#s : Logical<second.Suffix, 0x0a, s, s.R, second>;
  }
  foreach second = RegisterForms<s, 1>.All in
    defm ""#s : Complementing<second.Suffix, s, second>;
  foreach second = ExtendedForms<s>.All in
    defm ""#s : Additive<second.Suffix, 0x0b, s, s.OrSp, second>;

  def MOV#s : Inst<(outs s.R:$d), (ins s.R:$m), "mov $d, $m",
                   (cat s.Sf, 0b0101010000, (u5 $m), 0b00000011111, (u5 $d))>;

  def : Pat<(add s.R:$n, negated_add_imm:$imm), (Sized<"SUB", s, "i">.I $n, (negated $imm))>;
  def : Pat<(cmp s.R:$n, negated_add_imm:$imm), (Sized<"CMN", s, "i">.I $n, (negated $imm))>;
  def : Pat<(sadd_overflows s.R:$n, negated_add_imm:$imm), (Sized<"CMP", s, "i">.I $n, (negated $imm))>;
  def : Pat<(cmp_equal s.R:$n, (sub 0, s.R:$m)), (Sized<"CMN", s>.I $n, $m)>;
  def : Pat<(cmp_equal (add s.R:$n, s.R:$m), 0), (Sized<"CMN", s>.I $n, $m)>;
  def : Pat<(xor (xor s.R:$n, s.R:$m), -1), (Sized<"EON", s>.I $n, $m)>;
}

// The only way to add a register to the stack pointer.
def ADDX_uxtx : Binary<"add", 0x0b, X, GPR64sp, GPR64sp,
                       Second<"", (ins GPR64:$m), "$m, uxtx", (cat 0b001, (u5 $m), 0b011000), (same $m)>, (none)>;

// Two words, with the carry between them in the flags.
multiclass TwoWords<string name, string carrying, int subtracts, Op op> {
  let WritesFlags = true in
  def S : Binary<name#"s", !or(0x2b, !shl(subtracts, 6)), X, GPR64, GPR64, Plain<X, 0>, (none)>;
  let ReadsFlags = true in
  def _carrying : Binary<carrying, !or(0x1a, !shl(subtracts, 6)), X, GPR64, GPR64, Plain<X, 0>, (none)>;
  let WritesFlags = true in
  def _WIDE : Macro<(outs GPR64:$h, (early GPR64:$l)), (ins GPR64:$ah, GPR64:$al, GPR64:$bh, GPR64:$bl),
                    (seq (!cast<Inst>(NAME#"S") $l, $al, $bl), (!cast<Inst>(NAME#"_carrying") $h, $ah, $bh)),
                    (op $ah, $al, $bh, $bl)>;
}
defm ADD : TwoWords<"add", "adc", 0, add_wide>;
defm SUB : TwoWords<"sub", "sbc", 1, sub_wide>;

def UXTW : Inst<(outs AnyW:$d), (ins GPR32:$m), "mov $d, $m", MOVW.Body, (i64 (zext $m))>;

def : Pat<(trunc $a), (same $a)>;
