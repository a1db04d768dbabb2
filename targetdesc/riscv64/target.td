// 64-bit RISC-V on Linux: RV64GC, with the lp64d ABI. No relocation asks the linker to relax code, since that would
// move the places that stack maps record.

include "base/base.td"

include "riscv64/features.td"
include "riscv64/registers.td"
include "riscv64/fixups.td"
include "riscv64/formats.td"
include "riscv64/arithmetic.td"
include "riscv64/bits.td"
include "riscv64/constants.td"
include "riscv64/memory.td"
include "riscv64/control.td"
include "riscv64/compare.td"
include "riscv64/symbols.td"
include "riscv64/float.td"
include "riscv64/atomics.td"
include "riscv64/frame.td"
include "riscv64/conventions.td"
include "riscv64/assembly.td"

defvar Architecture = "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0";

def RISCV64 : Target<"riscv64-linux-gnu", ["riscv64", "riscv64gc"]> {
  let Emulator = "qemu-riscv64";
  let ElfMachine = 243;
  let ElfFlags = 5;     // Compressed instructions, and doubles in floating-point registers.
  let Abi = "lp64d";
  let Attributes = BuildAttributes<"riscv", [BuildAttribute<5, Architecture>]>;
  let AsmPreamble = [!strconcat(".attribute arch, \"", Architecture, "\""), ".option norelax"];

  let DefaultFeatures = Baseline;
  let RequiredFeatures = Baseline;
  let Reserved = [ZERO, RA, SP, GP, TP, T1];
  let ZeroRegister = ZERO;
  let C = Lp64d;
  let Varargs = Lp64dVaList;
  let Stack = StackFrame;
  let Patching = PatchRules<[T1], CALL_ADDRESS, CALL>;
  let Assembly = InlineAssembly;
  let ExceptionRegs = [A0, A1];

  let Jump = J_short;
  let Nops = [NOP];
  let FloatConditions = [foeq, fune, folt, fuge, fole, fugt];
  let FunctionAlign = 2;
  let LoopAlign = 2;
  let InstAlign = 2;

  let Absolute64 = abs64;
  let Absolute32 = abs32;
  let Relative32 = pcrel32;
}
