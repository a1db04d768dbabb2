; A leaf keeps its objects under the stack pointer, the hottest nearest to it, unless it is told not to.
; targets: x86_64
; compile: -O2
; check: leaf:
; check: movq %rdi, -8(%rsp)
; check: unzoned:
; check: pushq %rax
; check: movq %rdi, 0(%rsp)

define void @leaf(i64 %x) {
  %a = alloca i64
  store volatile i64 %x, ptr %a
  ret void
}

define void @unzoned(i64 %x) noredzone {
  %a = alloca i64
  store volatile i64 %x, ptr %a
  ret void
}
