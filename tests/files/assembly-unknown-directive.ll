; targets: x86_64 aarch64 powerpc64le
; refuse: -O2
; check: the directive `.pushsection` is not supported
; check: case.ll:6
define void @f(i64 %x) {
  call void asm ".pushsection .data", "r"(i64 %x)
  ret void
}
