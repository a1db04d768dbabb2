; In managed code the call comes last in a patchpoint's bytes, and its return address has a record of its own.
; targets: x86_64
; compile: -O2
; check: # patchpoint 7, 16 bytes
; check: nopl
; check: callq *%r11
; check: # safepoint 7

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define ptr addrspace(1) @f(ptr addrspace(1) %object) gc "statepoint-example" {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 7, i32 16, ptr inttoptr (i64 4886718345 to ptr), i32 0)
  ret ptr addrspace(1) %object
}
