// AArch64 on Linux, with the AAPCS64 calling standard.

include "base/base.td"

include "aarch64/features.td"
include "aarch64/registers.td"
include "aarch64/immediates.td"
include "aarch64/fixups.td"
include "aarch64/arithmetic.td"
include "aarch64/multiply.td"
include "aarch64/bits.td"
include "aarch64/constants.td"
include "aarch64/memory.td"
include "aarch64/control.td"
include "aarch64/conditional.td"
include "aarch64/symbols.td"
include "aarch64/float.td"
include "aarch64/vector_formats.td"
include "aarch64/vector_lanes.td"
include "aarch64/vector_arithmetic.td"
include "aarch64/intrinsics.td"
include "aarch64/atomics.td"
include "aarch64/hardening.td"
include "aarch64/frame.td"
include "aarch64/conventions.td"
include "aarch64/assembly.td"

def AArch64 : Target<"aarch64-linux-gnu", ["aarch64", "arm64"]> {
  let Emulator = "qemu-aarch64";
  let ElfMachine = 183;
  let AsmComment = "//";

  let DefaultFeatures = Baseline;
  let RequiredFeatures = Baseline;
  let Reserved = [X16, X30, SP, XZR];
  let ZeroRegister = XZR;
  let C = Aapcs;
  let Varargs = AapcsVaList;
  let Stack = StackFrame;
  let Patching = PatchRules<[X16, X17, X30], CALL_ADDRESS, BL>;
  let Assembly = InlineAssembly;
  let ExceptionRegs = [X0, X1];

  let CompareExchangePair = LOOP_CAS_PAIR;
  let Intrinsics = AllIntrinsics;
  let Jump = B;
  let Nops = [NOP];
  let FloatConditions = [foeq, fune, folt, fuge, fogt, fule, fole, fugt, foge, fult, ford, funo];
  let FunctionAlign = 4;
  let LoopAlign = 4;
  let InstAlign = 4;

  let Absolute64 = abs64;
  let Absolute32 = abs32;
  let Relative32 = prel32;
  let Relative64 = prel64;
}
