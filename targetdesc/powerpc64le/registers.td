// Registers and their classes. Assembly text spells a register as its bare number.
//
// R0 and R12 are never allocated: macros and far stack addresses use them as temporaries. The flags are CR0. The count
// register and the carry bit never hold anything from one macro to the next.

foreach n = 0...31 in
  def R#n : Reg<n, n, [""#n, "r"#n]>;
// What the number of R0 means as a base, and in a few other places.
def ZERO : Reg<0, -1, ["0"]>;
def LR : Reg<8, 65, ["lr"]>;

// The second view is the number among the 64 registers of VSX, which are these two files end to end.
foreach n = 0...31 in
  def F#n : Reg<n, !add(32, n), [""#n, ""#n, "f"#n, "vs"#n]>;
foreach n = 0...31 in
  def V#n : Reg<!add(32, n), !add(77, n), [""#n, ""#!add(32, n), "v"#n, "vs"#!add(32, n)]>;

// Callee-saved registers come last, from the top down.
class Downward<string prefix, int last> {
  list<Reg> Regs = !foreach(n, !range(31, !sub(last, 1), -1), !cast<Reg>(prefix#n));
}
defvar IntegerOrder = !listconcat(Span<"R", 3, 11>.Regs, Downward<"R", 14>.Regs, [R1, R2, R12, R13]);
defvar FloatOrder = !listconcat(Span<"F", 0, 13>.Regs, Downward<"F", 14>.Regs);
defvar VectorOrder = !listconcat(Span<"V", 2, 19>.Regs, [V0, V1], Downward<"V", 20>.Regs);

class Integers<list<Type> types, Reg numberZero = R0> : RegClass<types, 0, !listconcat(IntegerOrder, [numberZero])>;
def GPR : Integers<[i64, i32]>;
def GPR32 : Integers<[i32]>;
def GPR64 : Integers<[i64]>;
def GPRor0 : Integers<[i64, i32], ZERO>;
def Base : Integers<[i64], ZERO>;
// For results that have zeros in their upper half.
let ClearsUpperBits = true in {
  def Clean : Integers<[i64, i32]>;
  def Clean32 : Integers<[i32]>;
}

// An f32 in a register has the format of an f64.
def FPR : RegClass<[f64, f32], 0, FloatOrder>;
def FPR32 : RegClass<[f32], 0, FloatOrder>;
def FPR64 : RegClass<[f64], 0, FloatOrder>;

def VR : RegClass<QuadTypes, 0, VectorOrder>;
def VSR : RegClass<QuadTypes, 1, VectorOrder>;
