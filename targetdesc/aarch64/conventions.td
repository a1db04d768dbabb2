// Calling conventions.

defvar IntegerArguments = Span<"X", 0, 7>.Regs;
defvar VectorArguments = Span<"V", 0, 7>.Regs;

class InIntegerRegisters<list<Reg> regs> : ArgumentRule<[i32, i64], regs, close_rule> { let EvenPairs = true; }
def InVectorRegisters : ArgumentRule<!listconcat([f32, f64], QuadTypes), VectorArguments, close_rule>;
defvar StandardRules = [InIntegerRegisters<IntegerArguments>, InVectorRegisters];

class Standard<list<string> names, list<Kept> preserved, list<ArgumentRule> arguments = StandardRules>
  : Convention<names, arguments, StandardRules, preserved> {
  let SretIn = X8;
  let NestIn = X15;
}

defvar CalleeSaved = Span<"X", 19, 29>.Regs;
defvar LowHalves = Kept<f64, Span<"V", 8, 15>.Regs>;
defvar MostIntegers = Kept<i64, !listconcat(CalleeSaved, Span<"X", 9, 15>.Regs)>;

def Aapcs : Standard<["ccc", "fastcc", "coldcc"], [Kept<i64, CalleeSaved>, LowHalves]>;
def Tail : Standard<["tailcc"], Aapcs.Preserved> { let TailArea = 128; }
def PreserveMost : Standard<["preserve_mostcc"], [MostIntegers, LowHalves]>;
def PreserveAll : Standard<["preserve_allcc"], [MostIntegers, Kept<f128, Span<"V", 8, 31>.Regs>]>;

// Arguments start in the registers that a C function preserves, so they stay put across calls to one.
defvar PreserveNoneArguments = !listconcat(Span<"X", 20, 28>.Regs, IntegerArguments, Span<"X", 10, 14>.Regs, [X9, X15]);
def PreserveNone : Standard<["preserve_nonecc"], [Kept<i64, [X29]>],
                            [ArgumentRule<[i32, i64], PreserveNoneArguments>, InVectorRegisters]>;

def Haskell : Convention<["ghccc"], [
  ArgumentRule<[i32, i64], Span<"X", 19, 28>.Regs>,
  ArgumentRule<[f32], Span<"V", 8, 11>.Regs>,
  ArgumentRule<[f64], Span<"V", 12, 15>.Regs>,
  ArgumentRule<QuadTypes, [V4, V5]>
], StandardRules, []>;

def AapcsVaList : VaList<in_frame, [SaveArea<i64, IntegerArguments, 8>, SaveArea<f128, VectorArguments, 16>], [
  VaField<i64, next_stack_argument>,        // __stack
  VaField<i64, area_address, 0, 64>,        // __gr_top
  VaField<i64, area_address, 1, 128>,       // __vr_top
  VaField<i32, minus_area_bytes_left, 0>,   // __gr_offs
  VaField<i32, minus_area_bytes_left, 1>    // __vr_offs
]>;
