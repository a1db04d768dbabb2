; The early return runs without the frame, and without the copy to a preserved register.
; targets: x86_64
; compile: -O2
; check: testq %rdi, %rdi
; check: pushq %rbx
; check: movq %rdi, %rbx
; check: callq next
; not: movq %rbx, %rdi

declare i64 @next(i64)

define i64 @sum(i64 %n) {
entry:
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %more
more:
  %rest = call i64 @next(i64 %n)
  %total = add i64 %rest, %n
  br label %out
out:
  %result = phi i64 [0, %entry], [%total, %more]
  ret i64 %result
}
