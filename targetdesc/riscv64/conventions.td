// Calling conventions.

// A float that finds no floating-point register, or is variadic, travels as an integer. A pair of words may be split
// between the last register and the stack.
class AsInteger<list<Reg> regs> : ArgumentRule<[i32, i64, f32, f64], regs, split_value>;
let NamedOnly = true in {
  def NamedFloat : ArgumentRule<[f32, f64], FloatArguments>;
  def NamedInteger : AsInteger<IntegerArguments>;
}
let EvenPairs = true in def Variadic : AsInteger<IntegerArguments>;

defvar Results = [ArgumentRule<[f32, f64], [FA0, FA1]>, AsInteger<[A0, A1]>];

let ExtendTo = i64 in {
  def Lp64d : Convention<["ccc", "fastcc", "coldcc"], [NamedFloat, NamedInteger, Variadic], Results,
                         [Kept<i64, SavedIntegers>, Kept<f64, SavedFloats>]> {
    let NestIn = T2;
  }

  def Tail : Convention<["tailcc"], Lp64d.Arguments, Results, Lp64d.Preserved> {
    let NestIn = T2;
    let TailArea = 128;
  }

  def Haskell : Convention<["ghccc"], [
    ArgumentRule<[i32, i64], Span<"S", 1, 11>.Regs>,
    ArgumentRule<[f32], Span<"FS", 0, 5>.Regs>,
    ArgumentRule<[f64], Span<"FS", 6, 11>.Regs>
  ], Results, []>;
}

def Lp64dVaList : VaList<below_stack_arguments, [SaveArea<i64, IntegerArguments, 8>], [VaField<i64, first_free_save>]>;
