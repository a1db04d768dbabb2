; One variable holds two values that never meet. Only the first needs a register that survives the call.
; targets: x86_64
; compile: -O2
; check: movq 0(%rdi), %rbx
; check: callq work
; check: movq 0(%rbx), %rax
; stats: webs

declare void @work()

define ptr @twice(ptr %p) {
  %variable = alloca ptr
  %first = load ptr, ptr %p
  store ptr %first, ptr %variable
  call void @work()
  %held = load ptr, ptr %variable
  %second = load ptr, ptr %held
  store ptr %second, ptr %variable
  %result = load ptr, ptr %variable
  ret ptr %result
}
