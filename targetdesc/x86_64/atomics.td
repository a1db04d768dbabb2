// Atomic operations. Every load acquires and every store releases, so only sequential consistency costs anything.

def LOCK : Bare<"lock", (seq 0xF0)>;
def weaker_order : Between<acquire.Value, acq_rel.Value>;

foreach s = AllSizes in {
  defvar operands = s.Suffix # " $r, $rm";
  def XCHG#s.Width#mr : Inst<(outs s.Regs:$r), (ins Mem:$rm, (tied $a, $r)), "xchg"#operands, SizedRM<s, 0x86>.Body>;
  let WritesFlags = true in {
    def XADD#s.Width : Inst<(outs s.Regs:$r), (ins Mem:$rm, (tied $a, $r)), "xadd"#operands, SizedRM<s, 0x0FC0>.Body>;
    def CMPXCHG#s.Width : Inst<(outs), (ins Mem:$rm, s.Regs:$r), "cmpxchg"#operands, SizedRM<s, 0x0FB0>.Body>;
  }

  defvar bytes = !div(s.Width, 8);
  defvar regs = !if(!eq(s.Width, 64), GR64, GR32);
  defvar extend = !cond(!eq(s.Width, 8): (MOVZBLrr $old, $old), !eq(s.Width, 16): (MOVZWLrr $old, $old), true: (seq));
  defvar loader = !cond(!eq(s.Width, 8): MOVZBLrm, !eq(s.Width, 16): MOVZWLrm, true: Of<"MOV", s, "rm">.I);
  defvar exchange = Of<"XCHG", s, "mr">.I;
  def ATOMIC_SWAP#s.Width : Macro<(outs regs:$old), (ins Mem:$m, (tied $a, $old)),
    (seq (exchange $old, $m, $old), extend), (atomic_swap bytes, $m, $a)>;
  let WritesFlags = true in {
    def ATOMIC_ADD#s.Width : Macro<(outs regs:$old), (ins Mem:$m, (tied $a, $old)),
      (seq (LOCK), (Of<"XADD", s>.I $old, $m, $old), extend), (atomic_add bytes, $m, $a)>;
    def ATOMIC_CAS#s.Width : Macro<(outs s.Accumulator:$old), (ins Mem:$m, s.Accumulator:$expected, regs:$new),
      (seq (LOCK), (Of<"CMPXCHG", s>.I $m, $new)), (atomic_cas bytes, $m, $expected, $new)>;
  }
  def : Pat<(s.Ty (atomic_load bytes, imm64:$order, Mem:$m)), (loader $m)>;
  def : Pat<(atomic_store bytes, weaker_order:$order, Mem:$m, s.Ty:$a), (Of<"MOV", s, "mr">.I $m, $a)>;
  def : Pat<(atomic_store bytes, seq_cst, Mem:$m, s.Ty:$a), (exchange $m, $a)> { let Cost = 0; }
}

// A locked update orders memory as `mfence` does, and sooner.
let WritesFlags = true, Cost = 0 in
def FULL_FENCE : Macro<(outs), (ins), (seq (LOCK), (OR32mi (Based RSP, 0), 0)), (fence seq_cst)>;
def COMPILER_FENCE : Macro<(outs), (ins weaker_order:$order), (seq), (fence $order)>;
