; targets: x86_64 aarch64 powerpc64le
; refuse: -O2
; check: the instruction `frobnicate $0` is not described
; check: case.ll:6
define void @f(i64 %x) {
  call void asm "nop; frobnicate $0", "r"(i64 %x)
  ret void
}
