; A conservative collector calls this to get its callers' registers on to the stack.
; targets: x86_64
; compile: -O2
; check: .cfi_offset 15
; check: callq scan
declare void @scan()
define void @collect() {
  call void @llvm.eh.unwind.init()
  call void @scan()
  ret void
}
