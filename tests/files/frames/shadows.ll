; Ordinary code fills a shadow, a call may end exactly where it does, and nops make up the rest.
; targets: x86_64
; compile: -O2
; check: filled:
; check: # stackmap 1, 8 bytes
; check: movq $1, 0(%rdi)
; check: before_call:
; check: # stackmap 2, 8 bytes
; check: nopl (%rax)
; check: callq other
; inspect: llvm-nm-22 --print-size
; check: 0000000000000021 T at_end

declare void @other()
declare void @llvm.experimental.stackmap(i64, i32, ...)

define void @filled(ptr %p) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 8)
  store volatile i64 1, ptr %p
  store volatile i64 2, ptr %p
  ret void
}

define void @before_call() {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 8)
  call void @other()
  ret void
}

define void @at_end() {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 3, i32 32)
  ret void
}
