; Only one register survives the calls, so the other counter is changed in its slot.
; targets: x86_64
; compile: -O2
; check: callq more
; check: , 0(%rsp)
; check: callq more
; stats: splits by block
; stats: read-modify-writes folded

declare preserve_nonecc i1 @more()

define i64 @count() {
entry:
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next.sum, %loop ]
  %bits = phi i64 [ 0, %entry ], [ %next.bits, %loop ]
  %ignored = call preserve_nonecc i1 @more()
  %next.sum = add i64 %sum, 3
  %next.bits = xor i64 %bits, 5
  %again = call preserve_nonecc i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %result = sub i64 %next.sum, %next.bits
  ret i64 %result
}
