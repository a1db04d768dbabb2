// Moving whole vector registers, which is all that an f128 needs. Their loads and stores have no displacement.

def VMR : Inst<(outs VR:$d), (ins VR:$a), "vmr $d, $a", (cat (u6 4), (u5 $d), (u5 $a), (u5 $a), (u11 1156))>;
def SELECT_VECTOR : BranchingSelect<VR, VMR>;
def XXSWAPD : Inst<(outs VSR:$d), (ins VSR:$a), "xxswapd $d, $a", XXForm<RA, RA, 74>.Bits>;

// These ignore the low four bits of the address.
def LVX : IndexedAccess<"lvx", 103, (outs VR:$t), (ins)>;
def STVX : IndexedAccess<"stvx", 231, (outs), (ins VR:$t)>;
// These take any address, but swap the two doublewords.
def LXVD2X : IndexedAccess<"lxvd2x", 844, (outs VSR:$t), (ins), 1>;
def STXVD2X : IndexedAccess<"stxvd2x", 972, (outs), (ins VSR:$t), 1>;

// The steps that take $address to an instruction that wants an index. `before` and `after` are its other operands.
def QuadAddress : OneOf<[Based, Indexed]>;
class WithIndex<dag before, dag after> {
  defvar Access = !getdagop<Inst>(before);
  defvar Displacement = (inside $address, "disp");
  defvar BaseOnly = (Access (Indexed ZERO, (inside $address, "base")));
  dag Steps = (when Indexed:$address, !con(before, (Access $address), after),
    (when Displacement,
      (seq (ADDI R0, ZERO, Displacement), !con(before, (Access (Indexed (inside $address, "base"), R0)), after)),
      !con(before, BaseOnly, after)));
}
class QuadLoad<Inst access> : Macro<(outs VR:$t), (ins QuadAddress:$address), WithIndex<(access $t), (access)>.Steps>;
class QuadStore<Inst access>
  : Macro<(outs), (ins QuadAddress:$address, VR:$t), WithIndex<(access), (access $t)>.Steps>;

def LOAD_ALIGNED : QuadLoad<LVX>;
def STORE_ALIGNED : QuadStore<STVX>;
def LOAD_SWAPPED : QuadLoad<LXVD2X>;
def STORE_SWAPPED : QuadStore<STXVD2X>;
def : Pat<(load QuadAddress:$address), (XXSWAPD (LOAD_SWAPPED $address))>;
def : Pat<(store VR:$t, QuadAddress:$address), (STORE_SWAPPED $address, (XXSWAPD $t))>;
def : Pat<(swap_halves VR:$a), (XXSWAPD $a)>;
def : Pat<(load_swapped QuadAddress:$address), (LOAD_SWAPPED $address)>;
def : Pat<(store (swap_halves VR:$t), QuadAddress:$address), (STORE_SWAPPED $address, $t)>;

let Align = 16 in def toc_quadword : High<50, "$sym@toc", toc_pointer>;
let Remat = true in
  def LOAD_QUAD_SYMBOL : Macro<(outs VR:$t), (ins toc_quadword:$sym),
    (seq (ADDRESS R12, (toc_high $sym)), (LVX $t, (Indexed ZERO, R12))), (load (local_symbol $sym))>;

def : Storage<QuadTypes, VR, VMR, LOAD_ALIGNED, STORE_ALIGNED>;
