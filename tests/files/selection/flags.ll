; A comparison is left out where the flags are there already.
; targets: x86_64
; compile: -O2
; check: count_down:
; check: decl
; check: jne
; check: checked_sum:
; check: addq
; check: jo
; not: test
; not: lea

define void @count_down(ptr %to, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %to
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @checked_sum(i64 %a, i64 %b) {
  %pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %a, i64 %b)
  %overflowed = extractvalue { i64, i1 } %pair, 1
  br i1 %overflowed, label %fail, label %done
fail:
  call void @llvm.trap()
  unreachable
done:
  %sum = extractvalue { i64, i1 } %pair, 0
  ret i64 %sum
}
