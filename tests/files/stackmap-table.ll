; inspect: cairn stackmap
; check: observed at 0x0: stack size
; check: site, id 7
; check: values -5, 1099511627776,
; check: statepoint, id 9
; check: deopt 3
; check: roots [

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @callee()

define ptr addrspace(1) @observed(ptr addrspace(1) %object, i64 %number) gc "statepoint-example" {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 7, i32 0, i64 -5, i64 1099511627776, i64 %number)
  call void @callee() "statepoint-id"="9" [ "deopt"(i32 3) ]
  ret ptr addrspace(1) %object
}
