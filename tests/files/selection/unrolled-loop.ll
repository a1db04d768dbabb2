; The steps of an unrolled loop share one base, and the scaled stride is computed before the loop.
; targets: aarch64
; compile: -O2
; check: lsl
; check: .LBB0_1:
; check: ldp
; check: b.ne

define float @columns(ptr %values, ptr %rows, i64 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = phi ptr [ %rows, %entry ], [ %below, %loop ]
  %odd = or disjoint i64 %i, 1
  %at.even = getelementptr float, ptr %values, i64 %i
  %at.odd = getelementptr float, ptr %values, i64 %odd
  %first = load float, ptr %at.even
  %second = load float, ptr %at.odd
  %sum = fadd float %first, %second
  store float %sum, ptr %row
  %below = getelementptr [8 x float], ptr %row, i64 %stride
  %next = add i64 %i, 2
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum
}
