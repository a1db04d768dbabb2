; targets: aarch64 powerpc64le
; refuse: -O2
; check: patchpoint 1 of 7 bytes can't be filled with instructions

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define void @f() {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 7, ptr null, i32 0)
  ret void
}
