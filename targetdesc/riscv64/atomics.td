// Atomic accesses, as the psABI maps C's onto fences and the A extension.

// A fence orders earlier accesses of some sorts before later ones.
def Accesses : Choices<[Spelled<"0", 0>, Spelled<"w", 1>, Spelled<"r", 2>, Spelled<"rw", 3>, Spelled<"o", 4>,
                        Spelled<"ow", 5>, Spelled<"i", 8>, Spelled<"ir", 10>, Spelled<"io", 12>, Spelled<"iorw", 15>]>;
def FENCE : Inst<(outs), (ins Accesses:$earlier, Accesses:$later), "fence $earlier, $later",
                 (cat (u4 0), (u4 $earlier), (u4 $later), (u20 0x0f))>;
defvar AcquireFence = (FENCE 2, 3);
defvar ReleaseFence = (FENCE 3, 1);
defvar FullFence = (FENCE 3, 3);
def : Pat<(fence acquire), AcquireFence>;
def : Pat<(fence release), ReleaseFence>;
def : Pat<(fence seq_cst), FullFence>;
def FENCE_TSO : BareWord<"fence.tso", 0x8330000f, (fence acq_rel)>;

multiclass Ordered<int bytes, RegClass regs, Inst read, Inst write> {
  defvar IfSequential = (when seq_cst:$order, FullFence);
  def ATOMIC_LOAD#bytes : Macro<(outs regs:$r), (ins any_order:$order, Based:$m),
    (seq IfSequential, (read $r, $m), AcquireFence), (atomic_load bytes, $order, $m)>;
  def ATOMIC_STORE#bytes : Macro<(outs), (ins any_order:$order, Based:$m, regs:$r),
    (seq ReleaseFence, (write $m, $r), IfSequential), (atomic_store bytes, $order, $m, $r)>;
}
defm "" : Ordered<1, GPR32, LBU, SB>;
defm "" : Ordered<2, GPR32, LHU, SH>;
defm "" : Ordered<4, GPR32, LW, SW>;
defm "" : Ordered<8, GPR64, LD, SD>;

def Ordering : Choices<[Spelled<"", 0>, Spelled<".rl", 1>, Spelled<".aq", 2>, Spelled<".aqrl", 3>]>;
defvar Release = 1;
defvar AcquireRelease = 3;

class Atomic<string asm, RegClass regs, dag inputs, int bytes, int funct5, dag second = (u5 $b)>
  : Inst<(outs regs:$d), !con((ins Ordering:$order, GPR64:$a), inputs), asm#", ($a)",
         (cat (u5 funct5), (u2 $order), second, (u5 $a), (u3 !logtwo(bytes)), (u5 $d), (u7 AMO))>;
class Update<string name, RegClass regs, int bytes, int funct5>
  : Atomic<name#"$order $d, $b", regs, (ins regs:$b), bytes, funct5>;
multiclass Updates<string name, RegClass regs, int bytes, int funct5, Op op> {
  def "" : Update<name, regs, bytes, funct5>;
  def : Pat<(op bytes, GPR64:$a, regs:$b), (!cast<Inst>(NAME) AcquireRelease, $a, $b)>;
}

multiclass Atomics<int bytes, string size, RegClass regs> {
  defm AMOADD#bytes : Updates<"amoadd."#size, regs, bytes, 0, atomic_add>;
  defm AMOSWAP#bytes : Updates<"amoswap."#size, regs, bytes, 1, atomic_swap>;
  defm AMOXOR#bytes : Updates<"amoxor."#size, regs, bytes, 4, atomic_xor>;
  defm AMOOR#bytes : Updates<"amoor."#size, regs, bytes, 8, atomic_or>;
  defm AMOAND#bytes : Updates<"amoand."#size, regs, bytes, 12, atomic_and>;

  def LR#bytes : Atomic<"lr."#size#"$order $d", regs, (ins), bytes, 2, (u5 0)>;
  def SC#bytes : Update<"sc."#size, regs, bytes, 3>;
  def CAS#bytes : Macro<(outs (early regs:$old)), (ins GPR64:$a, Extended:$expected, regs:$new), (seq
      (label $retry),
      (!cast<Inst>("LR"#bytes) $old, AcquireRelease, $a),
      (B_near ne, $old, $expected, $done),
      (!cast<Inst>("SC"#bytes) T1, Release, $a, $new),
      (B_near ne, T1, ZERO, $retry),
      (label $done)),
    (atomic_cas bytes, $a, $expected, $new)>;
}
defm "" : Atomics<4, "w", GPR32>;
defm "" : Atomics<8, "d", GPR64>;

// A byte or a halfword is exchanged within its word, by flipping the bits in which the new value differs.
class NarrowExchange<int bytes, int ones>
  : Macro<(outs (early GPR32:$old), (early GPR:$word), (early GPR:$shift), (early GPR:$mask), (early GPR:$flips)),
          (ins GPR64:$a, Extended:$expected, GPR32:$new), (seq
      (ANDI $word, $a, -4),
      (SLLI $shift, $a, 3),
      (LI32 $mask, ones),
      (XOR $flips, $expected, $new),
      (AND $flips, $flips, $mask),
      (SLLW $flips, $flips, $shift),
      (label $retry),
      (LR4 T1, AcquireRelease, $word),
      (SRLW $old, T1, $shift),
      (AND $old, $old, $mask),
      (B_near ne, $old, $expected, $done),
      (XOR T1, T1, $flips),
      (SC4 T1, Release, $word, T1),
      (B_near ne, T1, ZERO, $retry),
      (label $done)),
    (atomic_cas bytes, $a, $expected, $new)>;
def CAS1 : NarrowExchange<1, 0xff>;
def CAS2 : NarrowExchange<2, 0xffff>;
