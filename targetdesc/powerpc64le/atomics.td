// Atomic accesses: barriers around plain accesses, and loops that load and reserve, then store conditionally.

def SYNC : BareWord<"sync", 0x7c0004ac, (fence seq_cst)>;
def LWSYNC : BareWord<"lwsync", 0x7c2004ac>;
def : Pat<(fence imm64:$order), (LWSYNC)>;

def sequential : Between<seq_cst.Value, seq_cst.Value>;
defvar AtPointer = (Indexed ZERO, $a);

multiclass Atomics<int bytes, string size, int reserves, int stores, RegClass regs, Inst read, Inst write,
                   Inst compare> {
  def LARX#bytes : IndexedAccess<"l"#size#"arx", reserves, (outs regs:$t), (ins)>;
  let WritesFlags = true in def STCX#bytes : IndexedAccess<"st"#size#"cx.", stores, (outs), (ins regs:$t), 1>;

  def ATOMIC_LOAD#bytes : Macro<(outs regs:$t), (ins any_order:$order, GPR64:$a),
    (seq (when sequential:$order, (SYNC)), (read $t, AtPointer), (LWSYNC)), (atomic_load bytes, $order, $a)>;
  def ATOMIC_STORE#bytes : Macro<(outs), (ins any_order:$order, GPR64:$a, regs:$t),
    (seq (when sequential:$order, (SYNC), (LWSYNC)), (write AtPointer, $t)), (atomic_store bytes, $order, $a, $t)>;

  defvar Reserve = (seq (SYNC), (label $retry), (!cast<Inst>("LARX"#bytes) $t, AtPointer));
  defvar StoreIfReserved = !cast<Inst>("STCX"#bytes);
  defvar Old = (outs (early regs:$t));
  let WritesFlags = true in {
    foreach update = [ADD, AND, OR, XOR] in
      def ATOMIC_#update#bytes : Macro<Old, (ins GPR64:$a, regs:$b),
        !con(Reserve, (seq (update R0, $t, $b), (StoreIfReserved AtPointer, R0), (BC_near ne, $retry), (LWSYNC))),
        (!cast<Op>("atomic_" # !getdagop<Op>(update.Pattern)) bytes, $a, $b)>;
    def ATOMIC_SWAP#bytes : Macro<Old, (ins GPR64:$a, regs:$b),
      !con(Reserve, (seq (StoreIfReserved AtPointer, $b), (BC_near ne, $retry), (LWSYNC))),
      (atomic_swap bytes, $a, $b)>;
    def ATOMIC_CAS#bytes : Macro<Old, (ins GPR64:$a, regs:$expected, regs:$b),
      !con(Reserve, (seq (compare $t, $expected), (BC_near ne, $done), (StoreIfReserved AtPointer, $b),
                         (BC_near ne, $retry), (label $done), (LWSYNC))),
      (atomic_cas bytes, $a, $expected, $b)>;
  }
}
defm "" : Atomics<1, "b", 52, 694, GPR32, LBZX, STBX, CMPW>;
defm "" : Atomics<2, "h", 116, 726, GPR32, LHZX, STHX, CMPW>;
defm "" : Atomics<4, "w", 20, 150, GPR32, LWZX, STWX, CMPW>;
defm "" : Atomics<8, "d", 84, 214, GPR64, LDX, STDX, CMPD>;
