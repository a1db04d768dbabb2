; refuse: -O2
; check: case.ll:5
; check: the instruction `frobnicate $0` is not described
define void @f(i64 %x) {
  call void asm "nop; frobnicate $0", "r"(i64 %x)
  ret void
}
