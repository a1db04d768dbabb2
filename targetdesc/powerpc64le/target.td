// Little-endian 64-bit PowerPC on Linux, with the ELFv2 ABI. POWER8 is the oldest processor that runs it.

include "base/base.td"

include "powerpc64le/registers.td"
include "powerpc64le/formats.td"
include "powerpc64le/fixups.td"
include "powerpc64le/arithmetic.td"
include "powerpc64le/bits.td"
include "powerpc64le/constants.td"
include "powerpc64le/memory.td"
include "powerpc64le/compare.td"
include "powerpc64le/control.td"
include "powerpc64le/symbols.td"
include "powerpc64le/float.td"
include "powerpc64le/quadwords.td"
include "powerpc64le/float_conditions.td"
include "powerpc64le/vector_lanes.td"
include "powerpc64le/vector_arithmetic.td"
include "powerpc64le/atomics.td"
include "powerpc64le/jit.td"
include "powerpc64le/hardening.td"
include "powerpc64le/frame.td"
include "powerpc64le/conventions.td"
include "powerpc64le/assembly.td"

def Altivec : Feature<"altivec">;
def VSX : Feature<"vsx">;
defvar Baseline = [Altivec, VSX];

foreach name = ["generic", "ppc64le", "pwr8", "pwr9", "pwr10", "pwr11"] in
  def : Cpu<name, []>;

def PowerPC : Target<"powerpc64le-linux-gnu", ["powerpc64le", "ppc64le"]> {
  let Emulator = "qemu-ppc64le";
  let ElfMachine = 21;
  let ElfFlags = 2;
  let AsmPreamble = [".abiversion 2"];

  let QuadMode = "kf";
  let DefaultFeatures = Baseline;
  let RequiredFeatures = Baseline;
  let Reserved = [R0, R1, R2, R12, R13, ZERO, LR];
  let ZeroRegister = ZERO;
  let C = ElfV2;
  let Varargs = ElfV2VaList;
  let Stack = StackFrame;
  let Patching = PatchRules<[R0, R12], CALL_ADDRESS, CALL_EXTERN>;
  let Assembly = InlineAssembly;
  let ExceptionRegs = [R3, R4];

  let Jump = B;
  let Nops = [NOP];
  let FloatConditions = [foeq, fune, folt, fuge, fogt, fule, fole, fugt, foge, fult, fone, fueq, ford, funo];
  let InstAlign = 4;

  let Absolute64 = addr64;
  let Absolute32 = addr32;
  let Relative32 = rel32;
  let Relative64 = rel64;
  let ThreadOffset64 = dtprel64;
  let ThreadOffsetBias = 0x8000;
}
