// Addresses, loads and stores.

foreach name = ["base_bits", "offset_bits", "is_near4", "is_near8", "is_on_stack4", "is_on_stack8"] in
  def name : Part;

// The one mode. A compressed access reaches 32 values from a short register, or 64 from the stack pointer.
def Based : Mode<(ins GPR64:$base, simm12:$disp), "$disp($base)"> {
  let Parts = (parts
    (base_bits (u5 $base)),
    (offset_bits (u12 $disp)),
    (is_near4 (all Short:$base, Multiples<4, 0, 124>:$disp)),
    (is_near8 (all Short:$base, Multiples<8, 0, 248>:$disp)),
    (is_on_stack4 (all SP:$base, Multiples<4, 0, 252>:$disp)),
    (is_on_stack8 (all SP:$base, Multiples<8, 0, 504>:$disp)));
}
defvar Base = (base_bits $m);
defvar Offset = (offset_bits $m);

// How compressed accesses of one size are laid out.
class CompressedAccess<Part isNear, Part isOnStack, dag nearOffset, dag loadOffset, dag storeOffset> {
  dag IsNear = (isNear $m);
  dag IsOnStack = (isOnStack $m);
  dag Near = (cat (cut Offset, 5, 3), (u3 Base), nearOffset, (u3 $r), 0b00);
  dag StackLoad = (cat (cut Offset, 5, 5), (u5 $r), loadOffset, 0b10);
  dag StackStore = (cat storeOffset, (u5 $r), 0b10);
}
def Word4 : CompressedAccess<is_near4, is_on_stack4, (cat (cut Offset, 2, 2), (cut Offset, 6, 6)),
  (cat (cut Offset, 4, 2), (cut Offset, 7, 6)), (cat (cut Offset, 5, 2), (cut Offset, 7, 6))>;
def Word8 : CompressedAccess<is_near8, is_on_stack8, (cut Offset, 7, 6),
  (cat (cut Offset, 4, 3), (cut Offset, 8, 6)), (cat (cut Offset, 5, 3), (cut Offset, 8, 6))>;

class LoadFormat<int opcode, int funct3> {
  dag Bits = (cat Offset, Base, (u3 funct3), (u5 $r), (u7 opcode));
}
class StoreFormat<int opcode, int funct3> {
  dag Bits = (cat (cut Offset, 11, 5), (u5 $r), Base, (u3 funct3), (u5 Offset), (u7 opcode));
}
// `funct2` tells the compressed accesses apart.
class CompressibleLoad<int opcode, int funct3, CompressedAccess c, int funct2, RegClass short = Short> {
  dag Bits = (when c.IsOnStack, (cat 0b0, (u2 funct2), c.StackLoad),
                   (all c.IsNear, short:$r), (cat 0b0, (u2 funct2), c.Near), LoadFormat<opcode, funct3>.Bits);
}
class CompressibleStore<int opcode, int funct3, CompressedAccess c, int funct2, RegClass short = Short> {
  dag Bits = (when c.IsOnStack, (cat 0b1, (u2 funct2), c.StackStore),
                   (all c.IsNear, short:$r), (cat 0b1, (u2 funct2), c.Near), StoreFormat<opcode, funct3>.Bits);
}

def AUIPC : Inst<(outs GPR:$d), (ins uimm20:$i), "auipc $d, $i", (cat (u20 $i), (u5 $d), 0b0010111)>;

// Of an offset that is too large, the lower part still goes into the access.
def far_offset : Imm<!strconcat("!", simm12.Fits, " && ", UpperFits)>;
defvar Far = (add GPR64:$base, far_offset:$i);
defvar AtFar = (Based (ADD $base, (upper_part $i)), (lower_part $i));

multiclass Loads<string name, RegClass regs, dag body, Op op> {
  def "" : Inst<(outs regs:$r), (ins Based:$m), name#" $r, $m", body, (op $m)>;
  defvar Access = !cast<Inst>(NAME);
  def : Pat<(op Far), (Access AtFar)>;
  def _symbol : Macro<(outs regs:$r), (ins pcrel_high:$sym),
    (seq (label $here), (AUIPC T1, (pcrel_high $sym)), (Access $r, (Based T1, (pcrel_low $here)))),
    (op (local_symbol $sym))>;
}
multiclass Stores<string name, RegClass regs, dag body, Op op> {
  def "" : Inst<(outs), (ins Based:$m, regs:$r), name#" $r, $m", body, (op $r, $m)>;
  defvar Access = !cast<Inst>(NAME);
  def : Pat<(op regs:$r, Far), (Access AtFar, $r)>;
  def _symbol : Macro<(outs), (ins pcrel_high:$sym, regs:$r),
    (seq (label $here), (AUIPC T1, (pcrel_high $sym)), (Access (Based T1, (pcrel_low_store $here)), $r)),
    (op $r, (local_symbol $sym))>;
}

let SignExtended = true in {
  def Extended32 : RegClass<[i32], 0, IntegerOrder>;
  def Extended64 : RegClass<[i64], 0, IntegerOrder>;
}
defvar LoadWord = CompressibleLoad<LOAD, 2, Word4, 2>.Bits;
defm LB : Loads<"lb", Extended, LoadFormat<LOAD, 0>.Bits, sload8>;
defm LH : Loads<"lh", Extended, LoadFormat<LOAD, 1>.Bits, sload16>;
defm LW : Loads<"lw", Extended32, LoadWord, load>;
defm LW64 : Loads<"lw", Extended64, LoadWord, sload32>;
defm LD : Loads<"ld", GPR64, CompressibleLoad<LOAD, 3, Word8, 3>.Bits, load>;
defm LBU : Loads<"lbu", Extended, LoadFormat<LOAD, 4>.Bits, zload8>;
defm LHU : Loads<"lhu", Extended, LoadFormat<LOAD, 5>.Bits, zload16>;
defm LWU : Loads<"lwu", GPR64, LoadFormat<LOAD, 6>.Bits, zload32>;
defm FLW : Loads<"flw", FPR32, LoadFormat<LOAD_FP, 2>.Bits, load>;
defm FLD : Loads<"fld", FPR64, CompressibleLoad<LOAD_FP, 3, Word8, 1, ShortFloat>.Bits, load>;

def GPR32z : RegClass<[i32], 0, OrZero>;
def GPR64z : RegClass<[i64], 0, OrZero>;
defm SB : Stores<"sb", GPR32z, StoreFormat<STORE, 0>.Bits, store8>;
defm SH : Stores<"sh", GPR32z, StoreFormat<STORE, 1>.Bits, store16>;
defm SW : Stores<"sw", GPR32z, CompressibleStore<STORE, 2, Word4, 2>.Bits, store>;
defm SD : Stores<"sd", GPR64z, CompressibleStore<STORE, 3, Word8, 3>.Bits, store>;
defm FSW : Stores<"fsw", FPR32, StoreFormat<STORE_FP, 2>.Bits, store>;
defm FSD : Stores<"fsd", FPR64, CompressibleStore<STORE_FP, 3, Word8, 1, ShortFloat>.Bits, store>;
def : Pat<(store (f32 (fconst 0)), Based:$m), (SW $m, 0)>;
def : Pat<(store (f64 (fconst 0)), Based:$m), (SD $m, 0)>;

def : Storage<[i32], GPR32, MV, LW, SW>;
def : Storage<[i64], GPR64, MV, LD, SD>;
