; refuse: -O2
; check: case.ll:5
; check: the directive `.macro twice` is not supported
define void @f(i64 %x) {
  call void asm ".macro twice", "r"(i64 %x)
  ret void
}
