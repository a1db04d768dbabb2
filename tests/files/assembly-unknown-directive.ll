; refuse: -O2
; check: case.ll:5
; check: the directive `.pushsection` is not supported
define void @f(i64 %x) {
  call void asm ".pushsection .data", "r"(i64 %x)
  ret void
}
