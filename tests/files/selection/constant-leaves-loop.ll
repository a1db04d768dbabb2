; A constant that takes an instruction of its own is made before the loop.
; targets: x86_64
; compile: -O2
; check: movabsq $6364136223846793005
; check: .LBB
; check: imulq

define i64 @scramble(i64 %seed, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %state = phi i64 [ %seed, %entry ], [ %mixed, %loop ]
  %mixed = mul i64 %state, 6364136223846793005
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %mixed
}
