// Registers, and the kinds of operand that instructions take.

// A word of the description language itself. The generator knows each by name.
class Word;
foreach name = ["outs", "ins", "tied", "early", "none", "parts", "seq", "cat", "cut", "when", "all", "opposite"] in
  def name : Word;

// One allocation unit. Narrower names are views of it, so aliasing needs no table.
class Reg<int encoding, int dwarf, list<string> views> {
  int Encoding = encoding;
  int Dwarf = dwarf;            // -1 if it has none, which only a register that is never allocated may do.
  list<string> Views = views;   // How assembly text spells it.
}
class Span<string prefix, int first, int last> {
  list<Reg> Regs = !foreach(n, !range(first, !add(last, 1)), !cast<Reg>(prefix#n));
}

// A set of operand values. `K:$x` declares x; in a body, it asks whether x is in K.
class Kind {
  dag Parts = (parts);          // Named pieces of an encoding: (parts (PART body), ...), where $self is the operand.
}
// `(PART $x)` in an encoding is that part of operand x.
class Part;

// The registers are listed in the order in which the allocator prefers them. A class of one fixes the register.
class RegClass<list<Type> types, int view, list<Reg> regs> : Kind {
  list<Type> Types = types;
  int View = view;
  list<Reg> Regs = regs;
  bit ClearsUpperBits = false;  // Writing an i32 output of this class zeroes the rest, so its `zext` is free.
  // For machines that compare whole registers. An output of this class is the sign extension of its low 32 bits. An i32
  // that a pattern passes to an input of this class is extended first, with the instruction for `sext`.
  bit SignExtended = false;
  bit PassesExtension = false;  // An output of this class is extended like that if all inputs of such classes are.
}
class Only<RegClass parent, Reg reg> : RegClass<parent.Types, parent.View, [reg]> {
  let Parts = parent.Parts;
  let ClearsUpperBits = parent.ClearsUpperBits;
  let SignExtended = parent.SignExtended;
  let PassesExtension = parent.PassesExtension;
}

// Code blocks are small, pure Rust expressions of `v: i64`.
class Imm<code fits, code encoded = [{ v }]> : Kind {
  code Fits = fits;
  code Field = encoded;           // What an encoding sees of it. Macros and assembly text see the value itself.
}
def imm64 : Imm<[{ true }]>;
def nonzero : Imm<[{ v != 0 }]>;
def low_mask : Imm<[{ v > 0 && v & v.wrapping_add(1) == 0 }]>;
def single_bit : Imm<[{ v.count_ones() == 1 }]>;
def power_of_two_plus_one : Imm<[{ v > 2 && (v - 1).count_ones() == 1 }]>;
class Between<int first, int last> : Imm<"(" # first # "..=" # last # ").contains(&v)">;
class Signed<int width> : Between<!sub(0, !shl(1, !sub(width, 1))), !sub(!shl(1, !sub(width, 1)), 1)>;
class Unsigned<int width> : Between<0, !sub(!shl(1, width), 1)>;
foreach n = [4, 5, 6, 8, 16, 32] in {
  def simm#n : Signed<n>;
  def uimm#n : Unsigned<n>;
}
def uimm31 : Unsigned<31>;
def within_word : Between<1, 31>;
def any_order : Between<acquire.Value, seq_cst.Value>;

// `(CALC $x)` or `(CALC $x, $y)` computes an immediate from `v` and `w`, in a pattern's result or in a body.
class Calc<code value> { code Value = value; }
def negated : Calc<[{ v.wrapping_neg() }]>;
def complement : Calc<[{ !v }]>;
def sum : Calc<[{ v.wrapping_add(w) }]>;
def difference : Calc<[{ v.wrapping_sub(w) }]>;
def masked : Calc<[{ v & w }]>;
def shifted_left : Calc<[{ v.wrapping_shl(w as u32) }]>;
def shifted_right : Calc<[{ v.wrapping_shr(w as u32) }]>;
def equal : Calc<[{ i64::from(v == w) }]>;
def least : Calc<[{ v.min(w) }]>;
def signed_word : Calc<[{ i64::from(v as i32) }]>;
def lowest_one : Calc<[{ i64::from(v.trailing_zeros()) }]>;
def leading_zeros : Calc<[{ i64::from(v.leading_zeros()) }]>;
def highest_one : Calc<[{ 63 - i64::from(v.leading_zeros()) }]>;
// Whether mask `v` is one run of ones that starts at bit `w`.
def is_run_from : Calc<[{ i64::from(v.trailing_zeros() == w as u32 && (v >> w) & (v >> w).wrapping_add(1) == 0) }]>;

// An immediate with a few values, each with its own field and spelling, such as a set of conditions.
class Choice<Named name, string asm, int encoded> {
  Named Name = name;
  string Asm = asm;
  int Field = encoded;
}
class Choices<list<Choice> members> : Kind { list<Choice> Members = members; }

// What a fixup refers to.
class FixupTarget;
def the_symbol : FixupTarget;
def its_got_entry : FixupTarget;
def known_to_linker : FixupTarget;  // Thread-local offsets and markers.
// What it is measured from.
class FixupOrigin;
def absolute : FixupOrigin;
def inst_start : FixupOrigin;
def inst_end : FixupOrigin;
def inst_page : FixupOrigin;        // The distance between the two 4 KiB pages.
def toc_pointer : FixupOrigin;
// The symbol is the label of the last instruction that had a fixup, in the same macro, and the value is that fixup's.
def paired_label : FixupOrigin;

// A symbol or label, whose value is known after layout or left to the linker. An encoding sees zero. The fixup lies
// where the encoding says `(fixup)`, or else at its start. `(FIXUP $x)` gives a symbol to any immediate operand.
class Fixup<int elf, string asm, FixupOrigin origin, code fits = [{ true }], code patch = [{ v }]> : Kind {
  int Elf = elf;                    // The relocation's number.
  string Asm = asm;                 // $sym is the symbol with its offset.
  FixupTarget RefersTo = the_symbol;
  FixupOrigin Origin = origin;
  code Fits = fits;
  code Patch = patch;               // The bits to set in the `Bytes` bytes there.
  int Bytes = 4;
  int Align = 1;                    // In a pattern, matches only a symbol known to be this aligned.
  bit DefinedHere = false;          // In a pattern, matches only a definition in this module that nothing can replace.
}
// Relocations in data, of 4 or 8 bytes.
class AddressFixup<int elf, int bytes>
  : Fixup<elf, "$sym", absolute, !if(!eq(bytes, 8), [{ true }], [{ (-1 << 31..1 << 32).contains(&v) }])> {
  let Bytes = bytes;
}
class DistanceFixup<int elf, int bytes>
  : Fixup<elf, "$sym-.", inst_start, !if(!eq(bytes, 8), [{ true }], simm32.Fits)> {
  let Bytes = bytes;
}
def fixup : Word;
// A symbol that a description names itself.
class Sym<string name, int offset = 0> {
  string Name = name;
  int Offset = offset;
}

class IndexExtension;
def whole_index : IndexExtension;
def signed_index : IndexExtension;  // The index is an i32.
def unsigned_index : IndexExtension;

// An address: $base + $index * $scale + $disp, or $sym. It declares the operands that it has, under those names.
// The selector takes an address apart itself, and picks the mode that absorbs most; no pattern is needed. A mode with
// both $base and $sym is used only where a pattern or a macro builds it: `(MODE $x, $y)`.
class Mode<dag operands, string asm> : Kind {
  dag Ins = operands;
  string Asm = asm;
  IndexExtension Extension = whole_index;
}
// Among equals the first wins. One of them has $base, and maybe $disp, and nothing else.
class OneOf<list<Mode> modes> : Kind { list<Mode> Modes = modes; }
