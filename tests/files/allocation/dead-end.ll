; A call on the way to a `noreturn` function is cold without any branch weight, so only that path spills.
; targets: x86_64
; compile: -O2
; check: retq
; check: # spill
; check: callq report
; not: %rbx
; stats: callee-saved registers declined

declare void @report()
declare void @fail(i64) noreturn

define i64 @checked(i64 %number) {
entry:
  %bad = icmp eq i64 %number, 7
  br i1 %bad, label %error, label %fine
error:
  call void @report()
  call void @fail(i64 %number)
  unreachable
fine:
  %square = mul i64 %number, %number
  ret i64 %square
}
