// Multiplication and division.

def CLTD : Bare<"cltd", (seq 0x99)>;
def CQTO : Bare<"cqto", (seq 0x48, 0x99)>;

// These work on %rdx:%rax, which the macros below declare.
multiclass DoubleWidth<string name, int digit> {
  foreach s = ValueSizes in {
    def NAME#s.Width : Inst<(outs), (ins s.Regs:$rm), name # s.Suffix # " $rm", M<s, 0xF7, digit>.Body>;
    def NAME#s.Width#m : Inst<(outs), (ins Mem:$rm), name # s.Suffix # " $rm", M<s, 0xF7, digit>.Body>;
  }
}

let WritesFlags = true in {
  defm MUL : DoubleWidth<"mul", 4>;
  defm IMUL : DoubleWidth<"imul", 5>;
  defm DIV : DoubleWidth<"div", 6>;
  defm IDIV : DoubleWidth<"idiv", 7>;

  foreach s = ValueSizes in {
    defvar asm = "imul" # s.Suffix;
    defvar byImmediate = (when simm8:$i, (seq RM<s, 0x6B>.Body, (u8 $i)), (seq RM<s, 0x69>.Body, (u32 $i)));
    def IMUL#s.Width#rr : Inst<(outs s.Regs:$r), (ins (tied $a, $r), s.Regs:$rm), asm#" $rm, $r", RM<s, 0x0FAF>.Body,
                               (mul $a, $rm)>;
    def IMUL#s.Width#rm : Inst<(outs s.Regs:$r), (ins (tied $a, $r), Mem:$rm), asm#" $rm, $r", RM<s, 0x0FAF>.Body,
                               (mul $a, s.Loaded)>;
    let Cost = 3 in {
      def IMUL#s.Width#rri : Inst<(outs s.Regs:$r), (ins s.Regs:$rm, simm32:$i), asm#" $$$i, $rm, $r", byImmediate,
                                  (mul $rm, $i)>;
      def IMUL#s.Width#rmi : Inst<(outs s.Regs:$r), (ins Mem:$rm, simm32:$i), asm#" $$$i, $rm, $r", byImmediate,
                                  (mul s.Loaded, $i)>;
    }

    defvar low = s.Accumulator;
    defvar high = !if(!eq(s.Width, 64), RDX64, EDX);
    defvar inputs = (ins low:$a, s.Regs:$b);
    defvar signExtend = !if(!eq(s.Width, 64), CQTO, CLTD);
    def UMULHI#s.Width : Macro<(outs high:$h, low:$l), inputs, (Of<"MUL", s>.I $b), (umulhi $a, $b)>;
    def SMULHI#s.Width : Macro<(outs high:$h, low:$l), inputs, (Of<"IMUL", s>.I $b), (smulhi $a, $b)>;
    def UMULHI#s.Width#m : Macro<(outs high:$h, low:$l), (ins low:$a, Mem:$rm), (Of<"MUL", s, "m">.I $rm),
                                 (umulhi $a, s.Loaded)>;
    def SMULHI#s.Width#m : Macro<(outs high:$h, low:$l), (ins low:$a, Mem:$rm), (Of<"IMUL", s, "m">.I $rm),
                                 (smulhi $a, s.Loaded)>;
    def UDIVREM#s.Width : Macro<(outs low:$q, (early high:$r)), inputs, (seq (ZERO RDX), (Of<"DIV", s>.I $b)),
                                (udiv $a, $b)>;
    def SDIVREM#s.Width : Macro<(outs low:$q, (early high:$r)), inputs, (seq (signExtend), (Of<"IDIV", s>.I $b)),
                                (sdiv $a, $b)>;
  }
}

def lea_factor : Imm<[{ matches!(v, 3 | 5 | 9) }]>;

foreach s = ValueSizes in {
  defvar lea = Of<"LEA", s>.I;
  def : Pat<(s.Ty (by_product (udiv $a, $b))), (output 1, (Of<"UDIVREM", s>.I $a, $b))>;
  def : Pat<(s.Ty (by_product (sdiv $a, $b))), (output 1, (Of<"SDIVREM", s>.I $a, $b))>;
  def : Pat<(s.Ty (by_product (umulhi $a, $b))), (output 1, (Of<"UMULHI", s>.I $a, $b))>;
  def : Pat<(s.Ty (by_product (smulhi $a, $b))), (output 1, (Of<"SMULHI", s>.I $a, $b))>;
  def : Pat<(smul_overflows s.Ty:$a, $b), (Of<"IMUL", s, "rr">.I $a, $b)>;
  def : Pat<(umul_overflows s.Ty:$a, $b), (Of<"UMULHI", s>.I $a, $b)>;
  def : Pat<(s.Ty (mul $a, lea_factor:$n)), (lea (Indexed $a, $a, (sum $n, -1), 0))>;
  def : Pat<(s.Ty (add (mul $a, lea_factor:$n), simm32:$i)), (lea (Indexed $a, $a, (sum $n, -1), $i))>;
}

// Two steps of one cycle are quicker than `imul`, and the shift may become part of an address.
def shifted_lea_factor : Imm<[{ v > 0 && v & 1 == 0 && matches!(v >> v.trailing_zeros(), 3 | 5 | 9) }]>;
def odd_part : Calc<[{ v.wrapping_shr(v.trailing_zeros()) }]>;
def : Rewrite<(mul $a, shifted_lea_factor:$n), (shl (mul $a, (odd_part $n)), (lowest_one $n))>;
