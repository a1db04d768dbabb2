// Registers and their classes. T1 is never allocated: macros and far stack addresses use it as a temporary.

defvar IntegerNames = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2",
                       "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7",
                       "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"];
defvar FloatNames = ["ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7",
                     "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
                     "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7",
                     "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"];
foreach n = 0...31 in
  def !toupper(IntegerNames[n]) : Reg<n, n, [IntegerNames[n]]>;
foreach n = 0...31 in
  def !toupper(FloatNames[n]) : Reg<n, !add(32, n), [FloatNames[n]]>;

defvar IntegerArguments = Span<"A", 0, 7>.Regs;
defvar FloatArguments = Span<"FA", 0, 7>.Regs;
defvar SavedIntegers = Span<"S", 0, 11>.Regs;
defvar SavedFloats = Span<"FS", 0, 11>.Regs;

// Those that a compressed instruction can name come first, and those that a callee saves come last.
defvar IntegerOrder = !listconcat(IntegerArguments, [T0, T2, T3, T4, T5, T6], SavedIntegers, [RA, SP, TP, T1]);
defvar FloatOrder = !listconcat(FloatArguments, Span<"FT", 0, 11>.Regs, SavedFloats);

class Integers<list<Reg> regs = IntegerOrder> : RegClass<[i64, i32], 0, regs>;
defvar OrZero = !listconcat(IntegerOrder, [ZERO]);

def GPR : Integers;
def GPRz : Integers<OrZero>;
def GPR64 : RegClass<[i64], 0, IntegerOrder>;
def GPR32 : RegClass<[i32], 0, IntegerOrder>;
// A jump through RA or T0 would be predicted as a return.
def JumpTarget : RegClass<[i64], 0, !listremove(IntegerOrder, [RA, T0])>;

// Instructions on words extend the sign of their result, and comparisons look at all 64 bits.
let SignExtended = true in {
  def Extended : Integers;
  def Extendedz : Integers<OrZero>;
}
let PassesExtension = true in def Bitwise : Integers;

def FPR32 : RegClass<[f32], 0, FloatOrder>;
def FPR64 : RegClass<[f64], 0, FloatOrder>;

// The eight of each bank that fit a three-bit field.
def Short : Integers<!listconcat(Span<"A", 0, 5>.Regs, [S0, S1])>;
def ShortFloat : RegClass<[f64], 0, !listconcat(Span<"FA", 0, 5>.Regs, [FS0, FS1])>;
