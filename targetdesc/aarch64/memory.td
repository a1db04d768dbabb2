// Addresses, loads and stores.

def is_scaled : Part;     // Bit 24.
def offset_bits : Part;   // Bits 21 to 5.

// Twelve unsigned bits in units of the access, or else nine signed bits in bytes.
class ScaledOffset<int bytes> : Imm<"(0..4096 * " # bytes # ").contains(&v) && v.trailing_zeros() >= " # !logtwo(bytes),
                                    "v >> " # !logtwo(bytes)>;
class Offset<int bytes> : Imm<ScaledOffset<bytes>.Fits # " || " # Signed<9>.Fits>;

class Based<int bytes> : Mode<(ins GPR64sp:$base, Offset<bytes>:$disp), "[$base, #$disp]"> {
  defvar Shift = !logtwo(bytes);
  let Parts = (parts
    (is_scaled ScaledOffset<bytes>:$disp),
    (offset_bits (cat (when ScaledOffset<bytes>:$disp, (cut $disp, !add(Shift, 11), Shift),
                            (cat 0b0, (u9 $disp), 0b00)),
                      (u5 $base))));
}

// An index is scaled by the size of the access, or not at all.
class IndexScale<int bytes> : Choices<!listconcat([Choice<Named<bytes>, ""#!logtwo(bytes), 1>],
                                                  !if(!eq(bytes, 1), []<Choice>, [Choice<Named<1>, "0", 0>]))>;
class Indexed<int bytes, RegClass index, string name, int option, IndexExtension extension>
  : Mode<(ins GPR64sp:$base, index:$index, IndexScale<bytes>:$scale), "[$base, $index, "#name#" #$scale]"> {
  let Extension = extension;
  let Parts = (parts (is_scaled 0b0), (offset_bits (cat 0b1, (u5 $index), (u3 option), (u1 $scale), 0b10, (u5 $base))));
}

class InPage<Fixup offset> : Mode<(ins GPR64sp:$base, offset:$sym), "[$base, $sym]"> {
  let Parts = (parts (is_scaled 0b1), (offset_bits (cat (u12 0), (u5 $base))));
}

foreach bytes = [1, 2, 4, 8, 16] in {
  def Based#bytes : Based<bytes>;
  def Indexed#bytes : Indexed<bytes, GPR64, "lsl", 3, whole_index>;
  def SignedIndexed#bytes : Indexed<bytes, GPR32, "sxtw", 6, signed_index>;
  def UnsignedIndexed#bytes : Indexed<bytes, GPR32, "uxtw", 2, unsigned_index>;
  def InPage#bytes : InPage<!cast<Fixup>("low"#bytes)>;
  def Address#bytes : OneOf<!foreach(name, ["Based", "Indexed", "SignedIndexed", "UnsignedIndexed", "InPage"],
                                     !cast<Mode>(name#bytes))>;
}

let Remat = true in
  def ADRP : Inst<(outs GPR64:$d), (ins page:$sym), "adrp $d, $sym", (cat 0b10010000, (u16 0), 0b000, (u5 $d))>;

class Access<int bytes, int isVector, int opcode, dag register> {
  OneOf Modes = !cast<OneOf>("Address"#bytes);
  dag Body = (cat (u2 !logtwo(bytes)), 0b111, (u1 isVector), 0b0, (is_scaled $address), (u2 opcode),
                  (offset_bits $address), register);
  // An aligned symbol's offset in its page folds into the access.
  Fixup Low = !cast<Fixup>("low"#bytes);
  Mode InPage = !cast<Mode>("InPage"#bytes);
  dag Symbol = (local_symbol Low:$sym);
  dag AtSymbol = (InPage (ADRP (page $sym)), $sym);
}

multiclass Loads<string name, RegClass regs, int bytes, int isVector, int opcode, Op op> {
  defvar A = Access<bytes, isVector, opcode, (u5 $t)>;
  def "" : Inst<(outs regs:$t), (ins A.Modes:$address), name#" $t, $address", A.Body, (op $address)>;
  if isVector then {
    // This is how constants are loaded from the pool, so it must be one repeatable step.
    let Remat = true in def _symbol : Macro<(outs regs:$t), (ins A.Low:$sym),
      (seq (ADRP X16, (page $sym)), (!cast<Inst>(NAME) $t, (A.InPage X16, $sym))), (op (local_symbol $sym))>;
  } else {
    def : Pat<(op A.Symbol), (!cast<Inst>(NAME) A.AtSymbol)>;
  }
}
multiclass Stores<string name, RegClass regs, int bytes, int isVector, int opcode, Op op> {
  defvar A = Access<bytes, isVector, opcode, (u5 $t)>;
  def "" : Inst<(outs), (ins A.Modes:$address, regs:$t), name#" $t, $address", A.Body, (op $t, $address)>;
  def : Pat<(op regs:$t, A.Symbol), (!cast<Inst>(NAME) A.AtSymbol, $t)>;
}

def WordInX : WRegs<[i64], XZR>;
defm LDRB : Loads<"ldrb", AnyW, 1, 0, 1, zload8>;
defm LDRH : Loads<"ldrh", AnyW, 2, 0, 1, zload16>;
defm LDRW : Loads<"ldr", GPR32, 4, 0, 1, load>;
defm LDRUW : Loads<"ldr", WordInX, 4, 0, 1, zload32>;
defm LDRX : Loads<"ldr", GPR64, 8, 0, 1, load>;
defm LDRSBW : Loads<"ldrsb", GPR32, 1, 0, 3, sload8>;
defm LDRSBX : Loads<"ldrsb", GPR64, 1, 0, 2, sload8>;
defm LDRSHW : Loads<"ldrsh", GPR32, 2, 0, 3, sload16>;
defm LDRSHX : Loads<"ldrsh", GPR64, 2, 0, 2, sload16>;
defm LDRSW : Loads<"ldrsw", GPR64, 4, 0, 2, sload32>;
defm LDRS : Loads<"ldr", FPR32, 4, 1, 1, load>;
defm LDRD : Loads<"ldr", FPR64, 8, 1, 1, load>;
defm LDRQ : Loads<"ldr", FPR128, 16, 1, 3, load>;

defm STRB : Stores<"strb", GPR32, 1, 0, 0, store8>;
defm STRH : Stores<"strh", GPR32, 2, 0, 0, store16>;
defm STRW : Stores<"str", GPR32, 4, 0, 0, store>;
defm STRX : Stores<"str", GPR64, 8, 0, 0, store>;
defm STRS : Stores<"str", FPR32, 4, 1, 0, store>;
defm STRD : Stores<"str", FPR64, 8, 1, 0, store>;
defm STRQ : Stores<"str", FPR128, 16, 1, 2, store>;

def PRFM : Inst<(outs), (ins Address8:$address), "prfm pldl1keep, $address", Access<8, 0, 2, (u5 0)>.Body,
                (prefetch $address)>;

// Two neighbours at once, at seven signed bits of offset in units of one of them.
class PairOffset<int bytes> : Imm<"v % " # bytes # " == 0 && (-64..64).contains(&(v / " # bytes # "))", "v / " # bytes>;
def pair_offset : Part;
def pair_base : Part;
class PairAddress<int bytes> : Mode<(ins GPR64sp:$base, PairOffset<bytes>:$disp), "[$base, #$disp]"> {
  let Parts = (parts (pair_offset (u7 $disp)), (pair_base (u5 $base)));
}
class PairAccess<int size, int isVector, int loads> {
  dag Body = (cat (u2 size), 0b101, (u1 isVector), 0b010, (u1 loads), (pair_offset $address), (u5 $u),
                  (pair_base $address), (u5 $t));
}
multiclass Pairs<RegClass regs, int bytes, int size, int isVector> {
  def LDP#NAME : Inst<(outs regs:$t, regs:$u), (ins PairAddress<bytes>:$address), "ldp $t, $u, $address",
                      PairAccess<size, isVector, 1>.Body>;
  def STP#NAME : Inst<(outs), (ins PairAddress<bytes>:$address, regs:$t, regs:$u), "stp $t, $u, $address",
                      PairAccess<size, isVector, 0>.Body>;
}
defm W : Pairs<GPR32, 4, 0, 0>;
defm X : Pairs<GPR64, 8, 2, 0>;
defm S : Pairs<FPR32, 4, 0, 1>;
defm D : Pairs<FPR64, 8, 1, 1>;
defm Q : Pairs<FPR128, 16, 2, 1>;

// The loads and stores are those whose names end in `suffix`.
class PairedStorage<list<Type> types, RegClass regs, Inst copy, string suffix>
  : Storage<types, regs, copy, !cast<Inst>("LDR"#suffix), !cast<Inst>("STR"#suffix)> {
  let ReloadPair = !cast<Inst>("LDP"#suffix);
  let SpillPair = !cast<Inst>("STP"#suffix);
}
def : PairedStorage<[i32], GPR32, MOVW, "W">;
def : PairedStorage<[i64], GPR64, MOVX, "X">;
