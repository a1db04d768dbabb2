; The sum stays in one register all round the loop, although it is the second operand of the tied instruction.
; targets: x86_64
; compile: -O2
; check: imulq
; not: # spill
; stats: copies coalesced
; stats: instructions commuted

define i64 @product(ptr %p, i64 %count) {
entry:
  br label %loop
loop:
  %total = phi i64 [ 1, %entry ], [ %next, %loop ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %next = mul i64 %left, %total
  %fewer = add i64 %left, -1
  %done = icmp eq i64 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}
