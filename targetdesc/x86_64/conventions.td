// Calling conventions. An x86_fp80 argument has no rule, so it goes on the stack.

defvar IntegerArguments = [RDI, RSI, RDX, RCX, R8, R9];
defvar XmmArguments = Span<"XMM", 0, 7>.Regs;
defvar XmmTypes = !listconcat([f32, f64], VR.Types);
defvar CalleeSaved = [RBX, RBP, R12, R13, R14, R15];
defvar MostRegisters = !listconcat(CalleeSaved, IntegerArguments, [R10]);
def EveryXmm : Kept<v2i64, Xmms>;

class Family<list<string> names, list<Kept> preserved, list<Reg> integers = IntegerArguments,
             list<Reg> xmms = XmmArguments>
    : Convention<names, [ArgumentRule<[i32, i64], integers>, ArgumentRule<XmmTypes, xmms>],
                 [ArgumentRule<[i32, i64], [RAX, RDX, RCX]>, ArgumentRule<[f32, f64, f128], [XMM0, XMM1]>,
                  ArgumentRule<VectorTypes, Span<"XMM", 0, 3>.Regs>], preserved> {
  let SretReturnedIn = RAX;
  let NestIn = R10;
}

def SystemV : Family<["ccc", "fastcc", "x86_64_sysvcc"], [Kept<i64, CalleeSaved>]>;
def Tail : Family<["tailcc"], SystemV.Preserved> { let TailArea = 128; }
def Cold : Family<["coldcc"], [Kept<i64, !listconcat(MostRegisters, [R11])>, EveryXmm]>;
def PreserveMost : Family<["preserve_mostcc"], [Kept<i64, !listconcat(MostRegisters, [RAX])>]>;
def PreserveAll : Family<["preserve_allcc"], !listconcat(PreserveMost.Preserved, [EveryXmm])>;
def PreserveNone : Family<["preserve_nonecc"], [Kept<i64, [RBP]>],
                          !listconcat([R12, R13, R14, R15], IntegerArguments, [R11, RAX])>;
def Haskell : Family<["ghccc"], [], [R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15], Span<"XMM", 1, 6>.Regs>;

def SystemVVarargs : VaList<in_frame, [SaveArea<i64, IntegerArguments, 8>, SaveArea<v2i64, XmmArguments, 16>],
                            [VaField<i32, area_bytes_used, 0>, VaField<i32, area_bytes_used, 1, 48>,
                             VaField<i64, next_stack_argument>, VaField<i64, area_address, 0>]> {
  let FloatCountIn = RAX;
}
