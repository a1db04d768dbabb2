; Assembly text says what is spilled and reloaded, and where each record finds its values and roots.
; targets: x86_64
; compile: -O2
; check: # spill slot
; check: callq allocate
; check: ; deopt 5; roots [RSP+
; check: # reload slot
; check: # stackmap 9, 0 bytes; values RAX, 3

declare void @allocate()
declare void @llvm.experimental.stackmap(i64, i32, ...)

define i64 @managed(ptr addrspace(1) %object) gc "statepoint-example" {
  call void @allocate() [ "deopt"(i32 5) ]
  %field = load i64, ptr addrspace(1) %object
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 9, i32 0, i64 %field, i64 3)
  ret i64 %field
}
