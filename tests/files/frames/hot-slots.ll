; The small, busy object gets the short displacement, whatever the order of the allocas.
; targets: x86_64
; compile: -O2
; check: movq %rdi, 0(%rsp)
; check: leaq 8(%rsp), %rdi

declare void @use(ptr)

define void @f(i64 %x) {
  %large = alloca [1000 x i64]
  %small = alloca i64
  store volatile i64 %x, ptr %small
  call void @use(ptr %large)
  ret void
}
