; Counters that start and step alike are merged, and others aren't. A step is seen by what follows it.
; expect: 0 0 1 0 1 | 2 2 3 3 3 | 4 4 5 6 5 | 6 9

@row = constant [18 x i8] c"%d %d %d %d %d | \00"
@last = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %index.next, %loop ]
  %twin = phi i32 [ 0, %entry ], [ %twin.next, %loop ]
  %later = phi i32 [ 1, %entry ], [ %later.next, %loop ]
  %faster = phi i32 [ 0, %entry ], [ %faster.next, %loop ]
  %trailing = phi i32 [ 1, %entry ], [ %later.next, %loop ]
  %index.next = add i32 %index, 2
  %twin.next = add i32 %twin, 2
  %later.next = add i32 %later, 2
  %faster.next = add i32 %faster, 3
  call i32 (ptr, ...) @printf(ptr @row, i32 %index, i32 %twin, i32 %later, i32 %faster, i32 %trailing)
  %done = icmp eq i32 %twin.next, 6
  br i1 %done, label %exit, label %loop
exit:
  call i32 (ptr, ...) @printf(ptr @last, i32 %index.next, i32 %faster.next)
  ret i32 0
}
