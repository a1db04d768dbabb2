; A fused multiply-add overwrites its addend if that ends there, and otherwise a factor. Neither takes a copy.
; targets: x86_64
; compile: -O2 -mattr=+fma
; check: vfmadd213sd %xmm0, %xmm2, %xmm1
; check: vfmadd231sd
; not: movaps

declare double @llvm.fma.f64(double, double, double)

define double @twice(double %sum, double %a, double %b, ptr %out) {
  %aside = call double @llvm.fma.f64(double %a, double %b, double %sum)
  store double %aside, ptr %out
  %doubled = fadd double %sum, %sum
  %more = call double @llvm.fma.f64(double %b, double %b, double %doubled)
  ret double %more
}
