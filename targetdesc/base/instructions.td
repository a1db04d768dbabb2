// Instructions, and macros made of them.

// An encoding is a dag of fields:
//   0b0101, 0x0F      a binary literal is as wide as it is written; any other number is a byte
//   (cut x, hi, lo)   bits of x: a register's encoding, an immediate's field, a number or a Calc
//   (u5 x)            its low five bits
//   (cat f, ...)      fields joined, the most significant first
//   (PART $x)         a part of operand x
//   K:$x              one bit: is x in K? K is a register class, an immediate kind or a mode
//   (when f, a, b)    a if f is not zero, else b, if given. More tests may follow a: (when f, a, g, b, c)
//   (all f, ...)      one bit: is none of them zero?
//   (seq ...)         each in turn; fields are whole bytes, written little-endian
//   (fixup)           no bytes: the instruction's symbol goes here
class Low<int width> { int Width = width; }
foreach n = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 20, 32, 64] in def u#n : Low<n>;

// A processor feature, under its name in -mattr and "target-features".
class Feature<string name, list<Feature> implies = []> {
  string Name = name;
  list<Feature> Implies = implies;
}

// Outputs are `CLASS:$x`, or `(early CLASS:$x)` if written before all inputs are read. One that nothing reads is a
// temporary. Inputs are `KIND:$x`, or `(tied $x, $output)` for one that arrives in that output's register.
class Inst<dag outputs, dag inputs, string asm, dag body, dag pattern = (none)> {
  dag Outs = outputs;
  dag Ins = inputs;
  string Asm = asm;           // $x or ${x} is an operand, and $$ a dollar sign.
  dag Body = body;
  dag Pattern = pattern;      // The first output's value, or the flags, or the effect. Folds are derived from it.
  list<Reg> Clobbers = [];    // Destroyed once the inputs are read.
  list<Feature> Needs = [];
  int Cost = 1;
  bit ReadsFlags = false;
  bit WritesFlags = false;
  bit TestsOutput = false;    // Its flags answer `eq` and `ne` as if its first output had been compared with zero.
  bit Remat = false;          // Cheaper to repeat than to reload. It has one output, and reads no allocated register.
  bit IsCall = false;         // Overwrites the return address, and what the calling convention doesn't preserve.

  // Stand-ins, each with the same operands in the same order.
  Inst Relaxed = ?;           // For when the label is out of its fixup's range.
  Inst Opposite = ?;          // Branches when this doesn't. Not needed if a condition operand can be flipped.
  Inst Untied = ?;            // Has no tied input, and may leave other flags.
  Inst KeepingFlags = ?;      // For a Remat that writes flags, where they are live.
}

// Instructions without operands.
class Bare<string asm, dag body, dag pattern = (none)> : Inst<(outs), (ins), asm, body, pattern>;
class BareWord<string asm, int word, dag pattern = (none)> : Bare<asm, (u32 word), pattern>;

// One instruction to the allocator, so nothing lands inside it. It is expanded once registers are known:
//   (INST x, ...)     an instruction or macro, outputs first; a tied input is given too
//   (label $name)     a place that the macro's own branches can name
//   (return_address)  where a call returns to, if not at the macro's end
//   (seq ...), (when f, a, b), as in an encoding
// An operand is $x, a register, a number, a Sym, (CALC x), (cut x, hi, lo), (opposite $c), (FIXUP x) or (MODE x, ...).
// `(inside $m, "disp")` is an operand of the address $m, whose modes must agree on where it is.
class Macro<dag outputs, dag inputs, dag body, dag pattern = (none)> : Inst<outputs, inputs, "", body, pattern>;
def label : Word;
def return_address : Word;
def inside : Word;

// How to keep values of some types in registers. A type without a Storage is not legal. None of the three instructions
// may write flags.
class Storage<list<Type> types, RegClass registers, Inst copy, Inst reload, Inst spill> {
  list<Type> Types = types;
  RegClass Class = registers;
  Inst Copy = copy;           // (outs register), (ins register)
  Inst Reload = reload;       // (outs register), (ins address)
  Inst Spill = spill;         // (outs), (ins address, register)
  Inst ReloadPair = ?;        // (outs register, register), (ins address): two neighbours at once.
  Inst SpillPair = ?;         // (outs), (ins address, register, register)
}
