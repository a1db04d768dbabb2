; What LLVM 23 added.

source_filename = "new"
module asm(target_features: "+avx")
    "first:"
    "nop"
module asm "second:"

@bytes = global { b8, b128, [2 x b8], <2 x b32> } { b8 5, b128 -18446744073709551617, [2 x b8] c"ab", <2 x b32> splat (b32 7) }
@rounded = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 }
                  { half 0.1, bfloat 0.1, float 0.1, double 0.1, x86_fp80 0.1, fp128 0.1, ppc_fp128 0.1 }
@tiny = global [3 x float] [float 1.4013e-45, float -0x1.8p-148, float -0.0]
@bits = global { float, x86_fp80, ppc_fp128 }
               { float f0x40490FDB, x86_fp80 f0x4000C90FDAA22168C235, ppc_fp128 f0x3CA1A62633145C07400921FB54442D18 }
@special = global { float, double, double, float, x86_fp80, fp128, ppc_fp128 }
                  { float +inf, double -qnan, double +nan(0x12), float -snan(0x1), x86_fp80 +qnan, fp128 +snan(0x5),
                    ppc_fp128 -inf }

define ptr @copy(ptr dead_on_return(8) %from, i32 %n) denormal_fpenv(preservesign) flatten noipa nooutline prefalign(16) {
  %word = load b64, ptr %from, align 8
  %pointer = bitcast b64 %word to ptr
  %back = bitcast ptr %pointer to b64
  store b64 %back, ptr %from, align 8
  %real = sitofp nsz i32 %n to float
  store float %real, ptr %pointer
  ret ptr %pointer
}
