// x86-64 on Linux, with the System V ABI. Assembly text is in AT&T syntax.
//
// An instruction's name ends in its operands, the destination first: r is a register, m memory and i an immediate.

include "base/base.td"
include "x86_64/features.td"
include "x86_64/registers.td"
include "x86_64/operands.td"
include "x86_64/encoding.td"
include "x86_64/moves.td"
include "x86_64/arithmetic.td"
include "x86_64/multiply.td"
include "x86_64/shifts.td"
include "x86_64/bits.td"
include "x86_64/compare.td"
include "x86_64/carry.td"
include "x86_64/control.td"
include "x86_64/conditions.td"
include "x86_64/atomics.td"
include "x86_64/symbols.td"
include "x86_64/float.td"
include "x86_64/quad.td"
include "x86_64/vector_integer.td"
include "x86_64/vector_float.td"
include "x86_64/vector_shuffle.td"
include "x86_64/vector_lanes.td"
include "x86_64/x87.td"
include "x86_64/system.td"
include "x86_64/intrinsics.td"
include "x86_64/hardening.td"
include "x86_64/frame.td"
include "x86_64/conventions.td"
include "x86_64/assembly.td"

def X86_64 : Target<"x86_64-linux-gnu", ["x86_64", "x86-64", "amd64"]> {
  let Emulator = "qemu-x86_64";
  let ElfMachine = 62;
  let DefaultFeatures = Baseline;
  let RequiredFeatures = Baseline;
  let Reserved = [RSP, RIP];
  let C = SystemV;
  let Varargs = SystemVVarargs;
  let Stack = StackFrame;
  let Patching = PatchRules<[R11], CALL_ADDRESS, CALL>;
  let Assembly = InlineAssembly;
  let ExceptionRegs = [RAX, RDX];
  let Jump = JMP8;
  let Nops = !foreach(n, !range(1, 10), !cast<Inst>("NOP"#n));
  let FloatConditions = [foeq, fune, fogt, fule, foge, fult, fone, fueq, ford, funo];
  let CompareExchangePair = ATOMIC_CAS_PAIR;
  let Intrinsics = AllIntrinsics;
  let WideVectorFeatures = [AVX];
  let SpecialAddressSpaces = [256, 257, 258, 270, 271, 272];  // Three segments, and pointers of other sizes.
  let Absolute64 = abs64;
  let Absolute32 = abs32;
  let Relative32 = data_pc32;
  let Relative64 = data_pc64;
  let ThreadOffset64 = dtpoff64;
}
