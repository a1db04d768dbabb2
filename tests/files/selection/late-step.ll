; The pointer steps on after its last use, so the loop needs no copy.
; targets: aarch64
; compile: -O2
; check: strb
; check: add x0, x0, #1
; not: mov x

define void @clear(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %at, i64 1
  store i8 0, ptr %at
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
