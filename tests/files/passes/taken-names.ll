; What a pass calls may already be declared as something else.
; compile: -O2
; check: __stack_chk_fail

@__stack_chk_fail = external global [4 x i8]
declare i8 @llvm.threadlocal.address.p0(i8, i8)
declare void @use(ptr)

define void @guarded() sspreq {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @moved() safestack {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}
