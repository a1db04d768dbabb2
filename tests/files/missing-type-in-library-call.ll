; A type that the target lacks is refused, even if the operation would go on to call the library.
; targets: aarch64 powerpc64le riscv64
; refuse: -O2
; check: has no type x86_fp80

define void @widen(ptr %place, double %narrow) {
  %wide = fpext double %narrow to x86_fp80
  store x86_fp80 %wide, ptr %place
  ret void
}
