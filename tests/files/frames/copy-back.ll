; An argument that was copied to a preserved register is still in its own for the first call.
; targets: x86_64
; compile: -O2
; check: movq %rdi, %rbx
; check: callq use
; not: movq %rbx, %rdi

declare void @use(ptr)

define ptr @f(ptr %p) {
  call void @use(ptr %p)
  ret ptr %p
}
