// x86_fp80. Between operations a value lies in an SSE register, as its ten bytes. Each operation takes it through
// memory to the x87 stack, which is empty otherwise, so the allocator needs to know nothing of that stack.

def FR80 : Direct<[f80], 0, Xmms>;
def : Storage<[f80], FR80, MOVAPSrr, MOVUPSrm, MOVUPSmr>;
def : Pat<(f80 (load i64:$p)), (PINSRWm (MOVSDrm (Based $p, 0)), (Based $p, 8), 4)>;
def STORE80 : Macro<(outs (early GR32:$exponent)), (ins FR80:$a, GR64:$p),
  (seq (MOVSDmr (Based $p, 0), $a), (PEXTRW $exponent, $a, 4), (MOV16mr (Based $p, 8), $exponent))>;
def : Pat<(store f80:$a, i64:$p), (STORE80 $a, $p)>;
def : Pat<(f80 (fconst 0)), (ZERO_XMM)>;

class X87Memory<string name, int opcode, int digit>
    : Inst<(outs), (ins Mem:$rm), name#" $rm", M<S32, opcode, digit>.Body>;
def FLD32 : X87Memory<"flds", 0xD9, 0>;
def FLD64 : X87Memory<"fldl", 0xDD, 0>;
def FLD80 : X87Memory<"fldt", 0xDB, 5>;
def FSTP32 : X87Memory<"fstps", 0xD9, 3>;
def FSTP64 : X87Memory<"fstpl", 0xDD, 3>;
def FSTP80 : X87Memory<"fstpt", 0xDB, 7>;
def FILD32 : X87Memory<"fildl", 0xDB, 0>;
def FILD64 : X87Memory<"fildll", 0xDF, 5>;
def FISTP32 : X87Memory<"fistpl", 0xDB, 3>;
def FISTP64 : X87Memory<"fistpll", 0xDF, 7>;
def FLDCW : X87Memory<"fldcw", 0xD9, 5>;
def FNSTCW : X87Memory<"fnstcw", 0xD9, 7>;
// Each of these four puts %st on the left.
def FADDP : Bare<"faddp %st, %st(1)", (seq 0xDE, 0xC1)>;
def FMULP : Bare<"fmulp %st, %st(1)", (seq 0xDE, 0xC9)>;
def FSUBP : Bare<"fsubp %st, %st(1)", (seq 0xDE, 0xE1)>;
def FDIVP : Bare<"fdivp %st, %st(1)", (seq 0xDE, 0xF1)>;
def FCHS : Bare<"fchs", (seq 0xD9, 0xE0)>;
def FABS : Bare<"fabs", (seq 0xD9, 0xE1)>;
def FSQRT : Bare<"fsqrt", (seq 0xD9, 0xFA)>;
def FPOP : Bare<"fstp %st(0)", (seq 0xDD, 0xD8)>;
let WritesFlags = true in def FUCOMIP : Bare<"fucompi %st(1), %st", (seq 0xDF, 0xE9)>;

// $m is scratch memory.
defvar Scratch = (Based scratch_slot, 0);
def X87_PUSH : Macro<(outs), (ins Mem:$m, FR80:$a), (seq (MOVUPSmr $m, $a), (FLD80 $m))>;
def X87_POP : Macro<(outs FR80:$d), (ins Mem:$m), (seq (FSTP80 $m), (MOVUPSrm $d, $m))>;
def : Pat<(put_result f80:$a), (X87_PUSH Scratch, $a)>;
def : Pat<(f80 (take_result)), (X87_POP Scratch)>;

multiclass X87Unary<Op op, Inst inst> {
  def NAME : Macro<(outs FR80:$d), (ins Mem:$m, FR80:$a), (seq (X87_PUSH $m, $a), (inst), (X87_POP $d, $m))>;
  def : Pat<(f80 (op $a)), (!cast<Inst>(NAME) Scratch, $a)>;
}
defm X87_NEGATE : X87Unary<fneg, FCHS>;
defm X87_ABSOLUTE : X87Unary<fabs, FABS>;
defm X87_SQUARE_ROOT : X87Unary<fsqrt, FSQRT>;

defvar PushBoth = (seq (X87_PUSH $m, $b), (X87_PUSH $m, $a));
multiclass X87Binary<Op op, Inst inst> {
  def NAME : Macro<(outs FR80:$d), (ins Mem:$m, FR80:$a, FR80:$b), (seq PushBoth, (inst), (X87_POP $d, $m))>;
  def : Pat<(f80 (op $a, $b)), (!cast<Inst>(NAME) Scratch, $a, $b)>;
}
defm X87_ADD : X87Binary<fadd, FADDP>;
defm X87_MULTIPLY : X87Binary<fmul, FMULP>;
defm X87_SUBTRACT : X87Binary<fsub, FSUBP>;
defm X87_DIVIDE : X87Binary<fdiv, FDIVP>;

let WritesFlags = true in
def X87_COMPARE : Macro<(outs), (ins Mem:$m, FR80:$a, FR80:$b), (seq PushBoth, (FUCOMIP), (FPOP))>;
def : Pat<(fcmp f80:$a, $b), (X87_COMPARE Scratch, $a, $b)>;

def : Pat<(f80 (fcopysign $a, $b)),
          (PINSRW $a, (OR32rr (AND32ri (PEXTRW $a, 4), 0x7FFF), (AND32ri (PEXTRW $b, 4), 0x8000)), 4)>;

foreach p = Precisions in {
  defvar s = p.Bits;
  def X87_EXTEND#s.Width : Macro<(outs FR80:$d), (ins Mem:$m, p.Regs:$a),
    (seq (In<"MOV", p, "mr">.I $m, $a), (Of<"FLD", s>.I $m), (X87_POP $d, $m))>;
  def X87_TRUNCATE#s.Width : Macro<(outs p.Regs:$d), (ins Mem:$m, FR80:$a),
    (seq (X87_PUSH $m, $a), (Of<"FSTP", s>.I $m), (In<"MOV", p, "rm">.I $d, $m))>;
  def X87_FROM_INTEGER#s.Width : Macro<(outs FR80:$d), (ins Mem:$m, s.Regs:$a),
    (seq (Of<"MOV", s, "mr">.I $m, $a), (Of<"FILD", s>.I $m), (X87_POP $d, $m))>;
  // The control word is set to round toward zero, with every exception masked, and then put back from $saved.
  def X87_TO_INTEGER#s.Width : Macro<(outs s.Regs:$d), (ins Mem:$m, Mem:$saved, FR80:$a),
    (seq (X87_PUSH $m, $a), (FNSTCW $saved), (MOV16mi $m, 0x0F7F), (FLDCW $m), (Of<"FISTP", s>.I $m), (FLDCW $saved),
         (Of<"MOV", s, "rm">.I $d, $m))>;
  def : Pat<(f80 (fpext p.Ty:$a)), (Of<"X87_EXTEND", s>.I Scratch, $a)>;
  def : Pat<(p.Ty (fptrunc f80:$a)), (Of<"X87_TRUNCATE", s>.I Scratch, $a)>;
  def : Pat<(f80 (sitofp s.Ty:$a)), (Of<"X87_FROM_INTEGER", s>.I Scratch, $a)>;
  def : Pat<(s.Ty (fptosi f80:$a)), (Of<"X87_TO_INTEGER", s>.I Scratch, (Based scratch_slot, 16), $a)>;
}
