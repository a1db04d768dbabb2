; An addition whose input lives on becomes a `lea`, not a copy and an `add`.
; targets: x86_64
; compile: -O2
; check: leaq 40(%rdi), %rax
; stats: three-address forms chosen

define i64 @next(i64 %number, ptr %p) {
  %sum = add i64 %number, 40
  store volatile i64 %sum, ptr %p
  store volatile i64 %number, ptr %p
  ret i64 %sum
}
