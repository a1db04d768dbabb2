// Atomic accesses, as the psABI maps C's onto fences and the A extension.

// The two sets are of earlier and later accesses: 2 for reads, and 1 for writes.
class Fence<string sets, int earlier, int later, dag pattern = (none)>
  : Bare<"fence "#sets, (cat (u4 0), (u4 earlier), (u4 later), (u20 0x0f)), pattern>;
def FENCE_acquire : Fence<"r, rw", 2, 3, (fence acquire)>;
def FENCE_release : Fence<"rw, w", 3, 1, (fence release)>;
def FENCE : Fence<"rw, rw", 3, 3, (fence seq_cst)>;
def FENCE_TSO : Bare<"fence.tso", (u32 0x8330000f), (fence acq_rel)>;

def any_order : Between<acquire.Value, seq_cst.Value>;
multiclass Ordered<int bytes, RegClass regs, Inst read, Inst write> {
  defvar IfSequential = (when seq_cst:$order, (FENCE));
  def ATOMIC_LOAD#bytes : Macro<(outs regs:$r), (ins any_order:$order, Based:$m),
    (seq IfSequential, (read $r, $m), (FENCE_acquire)), (atomic_load bytes, $order, $m)>;
  def ATOMIC_STORE#bytes : Macro<(outs), (ins any_order:$order, Based:$m, regs:$r),
    (seq (FENCE_release), (write $m, $r), IfSequential), (atomic_store bytes, $order, $m, $r)>;
}
defm "" : Ordered<1, GPR32, LBU, SB>;
defm "" : Ordered<2, GPR32, LHU, SH>;
defm "" : Ordered<4, GPR32, LW, SW>;
defm "" : Ordered<8, GPR64, LD, SD>;

// `order` is the bits aq and rl.
class AtomicFormat<int bytes, int funct5, int order = 3, dag second = (u5 $b)>
  : RFormat<AMO, !logtwo(bytes), !or(!shl(funct5, 2), order), second>;
class Update<string name, RegClass regs, AtomicFormat format, dag pattern = (none)>
  : Inst<(outs regs:$d), (ins GPR64:$a, regs:$b), name#" $d, $b, ($a)", format.Bits, pattern>;

multiclass Atomics<int bytes, string size, RegClass regs> {
  defvar Suffix = "."#size#".aqrl";
  def AMOADD#bytes : Update<"amoadd"#Suffix, regs, AtomicFormat<bytes, 0>, (atomic_add bytes, $a, $b)>;
  def AMOSWAP#bytes : Update<"amoswap"#Suffix, regs, AtomicFormat<bytes, 1>, (atomic_swap bytes, $a, $b)>;
  def AMOXOR#bytes : Update<"amoxor"#Suffix, regs, AtomicFormat<bytes, 4>, (atomic_xor bytes, $a, $b)>;
  def AMOOR#bytes : Update<"amoor"#Suffix, regs, AtomicFormat<bytes, 8>, (atomic_or bytes, $a, $b)>;
  def AMOAND#bytes : Update<"amoand"#Suffix, regs, AtomicFormat<bytes, 12>, (atomic_and bytes, $a, $b)>;

  def LR#bytes : Inst<(outs regs:$d), (ins GPR64:$a), "lr"#Suffix#" $d, ($a)", AtomicFormat<bytes, 2, 3, (u5 0)>.Bits>;
  def SC#bytes : Update<"sc."#size#".rl", regs, AtomicFormat<bytes, 3, 1>>;
  def CAS#bytes : Macro<(outs (early regs:$old)), (ins GPR64:$a, Extended:$expected, regs:$new), (seq
      (label $retry),
      (!cast<Inst>("LR"#bytes) $old, $a),
      (B_near ne, $old, $expected, $done),
      (!cast<Inst>("SC"#bytes) T1, $a, $new),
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
      (LR4 T1, $word),
      (SRLW $old, T1, $shift),
      (AND $old, $old, $mask),
      (B_near ne, $old, $expected, $done),
      (XOR T1, T1, $flips),
      (SC4 T1, $word, T1),
      (B_near ne, T1, ZERO, $retry),
      (label $done)),
    (atomic_cas bytes, $a, $expected, $new)>;
def CAS1 : NarrowExchange<1, 0xff>;
def CAS2 : NarrowExchange<2, 0xffff>;
