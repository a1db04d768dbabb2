; The unlikely block goes last although it comes first, and the loop ends in its only branch.
; targets: x86_64
; compile: -O2
; check: callq usual
; check: retq
; check: callq rare
; check: rotated:
; check: jmp
; check: nop
; check: callq body
; check: callq more
; check: jne

declare void @usual()
declare void @rare()
declare void @body()
declare i32 @more()

define void @cold_last(i1 %odd) {
entry:
  br i1 %odd, label %unlikely, label %likely, !prof !0
unlikely:
  call void @rare()
  br label %likely
likely:
  call void @usual()
  ret void
}

define void @rotated() {
entry:
  br label %test
test:
  %count = call i32 @more()
  %again = icmp ne i32 %count, 0
  br i1 %again, label %work, label %done
work:
  call void @body()
  br label %test
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
