; refuse: -O2
; check: case.ll:9
; check: patchpoint 8 of 4 bytes is too small for its call
; check: reserve at least

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define void @f() {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 8, i32 4, ptr inttoptr (i64 4886718345 to ptr), i32 0)
  ret void
}
