// Shifts and rotations.

// The processor reads only the low bits of an amount, so what changes only the others can be left out.
def covers_5_bits : Imm<[{ v & 31 == 31 }]>;
def covers_6_bits : Imm<[{ v & 63 == 63 }]>;
class RedundantlyMasked<Size s> {
  list<dag> Amounts = !if(!eq(s.Width, 32), [(and $n, covers_5_bits:$mask)],
                          [(and $n, covers_6_bits:$mask), (zext $n), (zext (and $n, covers_6_bits:$mask))]);
}

def shift_amount : Unsigned<6>;

multiclass Shift<string name, int digit, Op op> {
  foreach s = ValueSizes in {
    defvar asm = name # s.Suffix;
    defvar byImmediate = (when one:$i, M<s, 0xD1, digit>.Body, (seq M<s, 0xC1, digit>.Body, (u8 $i)));
    let WritesFlags = true in {
      def NAME#s.Width#ri : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), shift_amount:$i), asm#" $$$i, $rm",
                                 byImmediate, (op $a, $i)>;
      def NAME#s.Width#mi : Inst<(outs), (ins Mem:$rm, shift_amount:$i), asm#" $$$i, $rm", byImmediate,
                                 (store (op s.Loaded, $i), $rm)>;
      def NAME#s.Width#rc : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), CL:$n), asm#" $n, $rm",
                                 M<s, 0xD3, digit>.Body, (op $a, $n)>;
    }
    foreach amount = RedundantlyMasked<s>.Amounts in
      def : Pat<(s.Ty (op $a, amount)), (!cast<Inst>(NAME#s.Width#"rc") $a, $n)>;
  }
}
defm ROL : Shift<"rol", 0, rotl>;
defm ROR : Shift<"ror", 1, rotr>;
defm SHL : Shift<"shl", 4, shl>;
defm SHR : Shift<"shr", 5, lshr>;
defm SAR : Shift<"sar", 7, ashr>;

// BMI2 takes the amount in any register, and leaves its input and the flags alone.
multiclass FreeShift<string name, int prefix, Op op> {
  let Needs = [BMI2] in foreach s = ValueSizes in {
    defvar asm = name # s.Suffix # " $v, $rm, $r";
    defvar body = Vex<prefix, s.RexW, 0x0F38F7>.Body;
    def NAME#s.Width#rr : Inst<(outs s.Regs:$r), (ins s.Regs:$rm, s.Regs:$v), asm, body, (op $rm, $v)>;
    foreach amount = RedundantlyMasked<s>.Amounts in
      def : Pat<(s.Ty (op $a, amount)), (!cast<Inst>(NAME#s.Width#"rr") $a, $n)>;
  }
}
defm SHLX : FreeShift<"shlx", 0x66, shl>;
defm SARX : FreeShift<"sarx", 0xF3, ashr>;
defm SHRX : FreeShift<"shrx", 0xF2, lshr>;

foreach s = ValueSizes in {
  defvar lea = Of<"LEA", s>.I;
  defvar source = RegClass<[s.Ty], s.Regs.View, AllButStackPointer>;
  def SCALE_BY_LEA#s.Width : Macro<(outs s.Regs:$d), (ins source:$a, scale_shift:$i),
    (when one:$i, (lea $d, (Indexed $a, $a, 1, 0)), (lea $d, (Scaled $a, (power_of_two $i), 0)))>;
  let WritesFlags = true, Untied = Of<"SCALE_BY_LEA", s>.I, Cost = 0 in
  def SCALE#s.Width : Macro<(outs s.Regs:$d), (ins (tied $a, $d), scale_shift:$i),
    (when one:$i, (Of<"ADD", s, "rr">.I $d, $d, $d), (Of<"SHL", s, "ri">.I $d, $d, $i)), (shl $a, $i)>;

  let WritesFlags = true in
  def SHLD#s.Width : Inst<(outs s.Regs:$rm), (ins (tied $a, $rm), s.Regs:$r, shift_amount:$i),
                          "shld"#s.Suffix#" $$$i, $r, $rm", (seq RM<s, 0x0FA4>.Body, (u8 $i)), (fshl $a, $r, $i)>;

  let Needs = [BMI2] in {
    def RORX#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm, shift_amount:$i), "rorx"#s.Suffix#" $$$i, $rm, $r",
                            (seq Vex<0xF2, s.RexW, 0x0F3AF0, (u4 15)>.Body, (u8 $i))>;
    def : Pat<(s.Ty (rotl $a, shift_amount:$i)), (Of<"RORX", s>.I $a, (cut (negated $i), 5, 0))>;
  }
}

// A field that is scaled by more than an address can is shifted once, to where it will lie.
def field_position : Between<4, 31>;
def field_mask : Unsigned<27>;
def four_less : Calc<[{ v - 4 }]>;
def sixteenfold : Calc<[{ v << 4 }]>;
def : Pat<(i64 (shl (zext (and (lshr $a, field_position:$n), field_mask:$mask)), 4)),
          (AND32ri (SHR32ri $a, (four_less $n)), (sixteenfold $mask))>;
