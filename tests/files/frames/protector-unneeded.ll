; What is below its level gets no guard.
; compile: -O2
; check: number:
; not: __stack_chk_fail

declare void @use(ptr)

define void @small() ssp {
  %bytes = alloca [7 x i8]
  %words = alloca [9 x i64]
  call void @use(ptr %bytes)
  call void @use(ptr %words)
  ret void
}

define void @number() sspstrong {
  %a = alloca i64
  store volatile i64 1, ptr %a
  ret void
}
