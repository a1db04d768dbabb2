// Calling conventions.

// What happens to a value of several registers (an i128 or an array) that doesn't fit in those that are left.
class Overflow;
def skip_rule : Overflow;
def close_rule : Overflow;    // And later arguments get none of them either.
def split_value : Overflow;

// The first rule with the type and a free register wins; otherwise the value goes on the stack. Rules that start with
// the same register share a cursor. The fields of a struct are passed one by one.
class ArgumentRule<list<Type> types, list<Reg> regs, Overflow whenFull = skip_rule> {
  list<Type> Types = types;
  list<Reg> Regs = regs;
  Overflow WhenFull = whenFull;
  bit NamedOnly = false;      // Not for the variadic tail.
  bit EvenPairs = false;      // A 16-byte-aligned value starts at an even register.
  bit ByOffset = false;       // The stack offset picks the register, so other arguments shadow these.
  bit TakesByval = false;     // The words of a byval argument go here too. Otherwise it is copied to the stack.
}

// A variadic function stores argument registers in areas that lie back to back.
class SaveArea<Type type, list<Reg> regs, int stride> {
  Type Ty = type;
  list<Reg> Regs = regs;
  int Stride = stride;
}
class SavePlace;
def in_frame : SavePlace;
def in_home_slots : SavePlace;
def below_stack_arguments : SavePlace;

class VaSource;
def next_stack_argument : VaSource;
def area_address : VaSource;
def area_bytes_used : VaSource;         // By named arguments.
def minus_area_bytes_left : VaSource;
def first_free_save : VaSource;         // Or the next stack argument, if named arguments took every register.
class VaField<Type type, VaSource source, int area = 0, int plus = 0> {
  Type Ty = type;
  VaSource Source = source;
  int Area = area;
  int Plus = plus;
}
// `va_start` fills the fields in order.
class VaList<SavePlace place, list<SaveArea> areas, list<VaField> fields> {
  SavePlace Place = place;
  list<SaveArea> Areas = areas;
  list<VaField> Fields = fields;
  Reg FloatCountIn = ?;       // Tells a variadic callee how many floating-point registers hold arguments.
}

// A call leaves these registers alone, as far as a value of the type reaches.
class Kept<Type type, list<Reg> regs> {
  Type Ty = type;
  list<Reg> Regs = regs;
}

// `names` are LLVM's keywords, such as "ccc".
class Convention<list<string> names, list<ArgumentRule> arguments, list<ArgumentRule> results, list<Kept> preserved> {
  list<string> Names = names;
  list<ArgumentRule> Arguments = arguments;
  list<ArgumentRule> Results = results;   // What doesn't fit is returned in memory, as if by sret.
  list<Kept> Preserved = preserved;
  Type ExtendTo = i32;        // How far signext and zeroext reach.
  int MaxScalarAlign = 16;    // On the stack, where every argument takes a multiple of 8 bytes.
  // If not 0, register arguments have stack slots too, and a call that needs any reserves at least this many bytes.
  int HomeArea = 0;
  int TailArea = 0;           // Every call reserves this many bytes, so a tail call may pass more than its caller got.
  Reg SretIn = ?;             // If the sret pointer is not an ordinary argument.
  Reg SretReturnedIn = ?;
  Reg NestIn = ?;
}
