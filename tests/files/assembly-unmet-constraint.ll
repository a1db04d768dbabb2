; targets: x86_64 aarch64 powerpc64le
; refuse: -O2
; check: the constraint `i`
; check: case.ll:6
define void @f(i64 %x) {
  call void asm "", "i"(i64 %x)
  ret void
}
