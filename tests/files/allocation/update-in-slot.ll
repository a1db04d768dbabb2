; In a loop that leaves no register alone, the counter is changed in its slot.
; targets: x86_64
; compile: -O2
; check: addq $3, 0(%rsp)
; stats: splits by block
; stats: read-modify-writes folded

declare preserve_nonecc i1 @more()

define i64 @count() {
entry:
  br label %loop
loop:
  %total = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %total, 3
  call void asm sideeffect "", "~{rbp}"()
  %again = call preserve_nonecc i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i64 %next
}
