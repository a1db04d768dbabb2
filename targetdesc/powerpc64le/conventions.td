// The calling convention. Every argument has a place in the parameter save area, even if it travels in a register.

defvar IntegerArguments = Span<"R", 3, 10>.Regs;
defvar AllTypes = !listconcat([i32, i64, f32, f64], QuadTypes);

let NamedOnly = true in {
  def InFloatRegisters : ArgumentRule<[f32, f64], Span<"F", 1, 13>.Regs, split_value>;
  def InVectorRegisters : ArgumentRule<QuadTypes, Span<"V", 2, 13>.Regs, split_value>;
}
let ByOffset = true, TakesByval = true in
  def InIntegerRegisters : ArgumentRule<AllTypes, IntegerArguments, split_value>;

class Standard<list<string> names> : Convention<names, [
  InFloatRegisters, InVectorRegisters, InIntegerRegisters
], [
  ArgumentRule<[i32, i64], Span<"R", 3, 6>.Regs>,
  ArgumentRule<[f32, f64], Span<"F", 1, 8>.Regs>,
  ArgumentRule<QuadTypes, Span<"V", 2, 9>.Regs>
], [
  Kept<i64, Span<"R", 14, 31>.Regs>,
  Kept<f64, Span<"F", 14, 31>.Regs>,
  Kept<f128, Span<"V", 20, 31>.Regs>
]> {
  let ExtendTo = i64;
  let MaxScalarAlign = 8;
  let HomeArea = 64;
  let NestIn = R11;
}
def ElfV2 : Standard<["ccc", "fastcc", "coldcc"]>;
def Tail : Standard<["tailcc"]> { let TailArea = 192; }

def ElfV2VaList : VaList<in_home_slots, [SaveArea<i64, IntegerArguments, 8>], [VaField<i64, first_free_save>]>;
