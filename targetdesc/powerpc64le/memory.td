// Addresses, loads and stores. Each access has one instruction with a displacement and another with an index.

def base_field : Part;
def displacement : Part;
def index_field : Part;

def multiple_of_4 : Imm<simm16.Fits # " && v & 3 == 0">;
class Displaced<Imm offset> : Mode<(ins Base:$base, offset:$disp), "$disp($base)"> {
  let Parts = (parts (base_field (u5 $base)), (displacement (u16 $disp)));
}
class PastSymbol<Fixup offset> : Mode<(ins Base:$base, offset:$sym), "$sym($base)"> {
  let Parts = (parts (base_field (u5 $base)), (displacement (u16 0)));
}
def Indexed : Mode<(ins Base:$base, GPR64:$index), "$base, $index"> {
  let Parts = (parts (base_field (u5 $base)), (index_field (u5 $index)));
}

// The displacement of some instructions has no two lowest bits.
class Displacements<Mode based, Mode inToc, Fixup low> {
  Mode InToc = inToc;
  Fixup Low = low;
  OneOf Near = OneOf<[based, inToc]>;
  OneOf Any = OneOf<[based, Indexed, inToc]>;
}
def Based : Displaced<simm16>;
def Based4 : Displaced<multiple_of_4>;
def InToc : PastSymbol<toc_low>;
def InToc4 : PastSymbol<toc_low4>;
def Bytewise : Displacements<Based, InToc, toc_low>;
def Wordwise : Displacements<Based4, InToc4, toc_low4>;

let Remat = true in
  def TOC_HIGH : Macro<(outs Base:$d), (ins toc_high:$sym), (ADDIS $d, R2, (toc_high $sym))>;

class IndexedAccess<string name, int extended, dag outputs, dag inputs, int records = 0>
  : Inst<outputs, !con((ins Indexed:$address), inputs), name#" $t, $address",
         XForm<31, (same $t), (base_field $address), (index_field $address), extended, records>.Bits>;

// `opcodes` are the primary one and the lowest two bits with a displacement, and the extended one with an index.
multiclass Access<string name, list<int> opcodes, Displacements modes, dag outputs, dag inputs> {
  defvar Offset = !if(!eq(modes, Bytewise), (displacement $address),
                      (cat (cut (displacement $address), 15, 2), (u2 opcodes[1])));
  def _near : Inst<outputs, !con((ins modes.Near:$address), inputs), name#" $t, $address",
                   DForm<opcodes[0], (same $t), (base_field $address), Offset>.Bits>;
  def X : IndexedAccess<name#"x", opcodes[2], outputs, inputs>;
}

multiclass Loads<string name, list<int> opcodes, Displacements modes, RegClass regs, Op op>
  : Access<name, opcodes, modes, (outs regs:$t), (ins)> {
  defvar Near = !cast<Inst>(NAME#"_near");
  def "" : Macro<(outs regs:$t), (ins modes.Any:$address),
                 (when Indexed:$address, (!cast<Inst>(NAME#"X") $t, $address), (Near $t, $address)), (op $address)>;
  if !eq(regs.Regs[0], F0) then {
    // This is how constants are loaded from the pool, so it must be one repeatable step.
    let Remat = true in def _symbol : Macro<(outs regs:$t), (ins modes.Low:$sym),
      (seq (TOC_HIGH R12, (toc_high $sym)), (Near $t, (modes.InToc R12, $sym))), (op (local_symbol $sym))>;
  } else {
    def : Pat<(op (local_symbol modes.Low:$sym)), (Near (modes.InToc (TOC_HIGH (toc_high $sym)), $sym))>;
  }
}

multiclass Stores<string name, list<int> opcodes, Displacements modes, RegClass regs, Op op>
  : Access<name, opcodes, modes, (outs), (ins regs:$t)> {
  defvar Near = !cast<Inst>(NAME#"_near");
  def "" : Macro<(outs), (ins modes.Any:$address, regs:$t),
                 (when Indexed:$address, (!cast<Inst>(NAME#"X") $address, $t), (Near $address, $t)), (op $t, $address)>;
  def : Pat<(op regs:$t, (local_symbol modes.Low:$sym)), (Near (modes.InToc (TOC_HIGH (toc_high $sym)), $sym), $t)>;
}

defm LBZ : Loads<"lbz", [34, 0, 87], Bytewise, Clean, zload8>;
defm LHZ : Loads<"lhz", [40, 0, 279], Bytewise, Clean, zload16>;
defm LHA : Loads<"lha", [42, 0, 343], Bytewise, GPR, sload16>;
defm LWZ : Loads<"lwz", [32, 0, 23], Bytewise, Clean32, load>;
defm LWZ64 : Loads<"lwz", [32, 0, 23], Bytewise, GPR64, zload32>;
defm LWA : Loads<"lwa", [58, 2, 341], Wordwise, GPR64, sload32>;
defm LD : Loads<"ld", [58, 0, 21], Wordwise, GPR64, load>;
defm LFS : Loads<"lfs", [48, 0, 535], Bytewise, FPR32, load>;
defm LFD : Loads<"lfd", [50, 0, 599], Bytewise, FPR64, load>;
def : Pat<(sload8 Bytewise.Any:$address), (EXTSB (LBZ $address))>;

defm STB : Stores<"stb", [38, 0, 215], Bytewise, GPR32, store8>;
defm STH : Stores<"sth", [44, 0, 407], Bytewise, GPR32, store16>;
defm STW : Stores<"stw", [36, 0, 151], Bytewise, GPR32, store>;
defm STD : Stores<"std", [62, 0, 149], Wordwise, GPR64, store>;
defm STFS : Stores<"stfs", [52, 0, 663], Bytewise, FPR32, store>;
defm STFD : Stores<"stfd", [54, 0, 727], Bytewise, FPR64, store>;

// These leave the address in the base register, which makes them the way to move the stack pointer.
defm STDU : Access<"stdu", [62, 1, 181], Wordwise, (outs), (ins GPR64:$t)>;

multiclass Reversed<string size, int loads, int stores, RegClass result, RegClass source> {
  def L#NAME#BRX : IndexedAccess<"l"#size#"brx", loads, (outs result:$t), (ins)>;
  def ST#NAME#BRX : IndexedAccess<"st"#size#"brx", stores, (outs), (ins source:$t)>;
  def : Pat<(bswap (load GPR64:$a)), (!cast<Inst>("L"#NAME#"BRX") (Indexed ZERO, $a))>;
  def : Pat<(store (bswap source:$t), GPR64:$a), (!cast<Inst>("ST"#NAME#"BRX") (Indexed ZERO, $a), $t)>;
}
defm W : Reversed<"w", 534, 662, Clean32, GPR32>;
defm D : Reversed<"d", 532, 660, GPR64, GPR64>;

def DCBT : Inst<(outs), (ins GPR64:$b), "dcbt 0, $b", XForm<31, Unused, Unused, RB, 278>.Bits, (prefetch $b)>;

def : Storage<[i32], GPR32, MR, LWZ, STW>;
def : Storage<[i64], GPR64, MR, LD, STD>;
