// Patterns choose instructions for trees of operations, and rewrite one tree to another.
//
// On the left:
//   (OP x, ...)       an operation or an AnyOf; `(TYPE (OP ...))` also gives its type
//   KIND:$x           a register of one of the class's types, an immediate that fits, a symbol, a block or an address
//   TYPE:$x           any value of that type; `flags:$f` is how flags are named
//   $x                an operand of the instruction; in a Pat anything; used twice, the same value
//   0, eq             that constant
// On the right:
//   $x                a match; alone, it makes the operation free
//   (INST x, ...)     its inputs only, then, if it ReadsFlags, the flags: a match or an instruction that WritesFlags.
//                     Its value is its first output, and `(output N, (INST ...))` is another
//   (...):$x          names a value, to use it again further right
//   scratch_slot      as the base of an address, 32 bytes of the frame that are free within this pattern
//   and the other operands of a macro. A constant where a register is wanted is put in one.
//
// The largest match wins, then the one with fewer register leaves, then the one that needs more features, then the
// lower Cost. Equal patterns that differ only in their immediate kinds are tried in the order of definition; any other
// tie is an error. An operation is legal where some pattern takes it with every operand but sizes, orders, conditions,
// symbols and addresses in a register.
class Pat<dag from, dag to> {
  dag From = from;
  dag To = to;
  list<Feature> Needs = [];
  int Cost = 1;
}
def output : Word;
def scratch_slot : Word;
// Makes `$x` or a number a whole tree: `(same $x)`.
def same : Word;

// Trees of operations on both sides. An operation on the right has the type of the root, unless it gives one or is a
// comparison. A number or an immediate has the type of the operation that takes it. `width` is the root's size in bits.
class TreeRule<dag from, dag to> {
  dag From = from;
  dag To = to;
  list<Type> Types = [i32, i64];  // Of the root.
}
def width : Word;
// Always worth doing, even if the inner values have other uses.
class Rewrite<dag from, dag to> : TreeRule<from, to>;
// For an operation that is not legal. The first is taken whose right side is legal, or failing that the last.
class Expand<dag from, dag to> : TreeRule<from, to>;

// The last resort: a function of the C library or of the compiler's runtime.
class LibCall<Op op, Type result, Type operand, string name> {
  Op Operation = op;
  Type Result = result;
  Type Operand = operand;
  string Name = name;
}
