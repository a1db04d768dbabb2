; A value that crosses just one cold call is spilled there, and takes no callee-saved register.
; targets: x86_64
; compile: -O2
; check: # spill
; check: callq rare
; check: # reload
; not: %rbx
; stats: callee-saved registers declined

declare void @rare()

define i64 @mostly_leaf(i64 %number, i1 %odd) {
entry:
  br i1 %odd, label %slow, label %done, !prof !0
slow:
  call void @rare()
  br label %done
done:
  %result = mul i64 %number, %number
  ret i64 %result
}

!0 = !{!"branch_weights", i32 1, i32 2000}
