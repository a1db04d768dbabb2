; Each object fits, but not both.
; refuse: -O2
; check: the stack frame is too large

declare void @use(ptr, ptr)

define void @f() {
  %a = alloca [1500000000 x i8]
  %b = alloca [1500000000 x i8]
  call void @use(ptr %a, ptr %b)
  ret void
}
