; refuse: -O2
; check: case.ll:5
; check: the constraint `i`
define void @f(i64 %x) {
  call void asm "", "i"(i64 %x)
  ret void
}
