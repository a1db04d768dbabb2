; Counts polls: one at each entry, and one each time round the loop that has no safepoint of its own.

@polls = global i64 0

define void @gc.safepoint_poll() {
  %old = load i64, ptr @polls
  %new = add i64 %old, 1
  store i64 %new, ptr @polls
  ret void
}

define void @nothing() {
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  br label %quiet
quiet:
  %i = phi i64 [ 0, %entry ], [ %next.i, %quiet ]
  call void @nothing() "gc-leaf-function"
  %next.i = add i64 %i, 1
  %more.i = icmp ult i64 %next.i, 10
  br i1 %more.i, label %quiet, label %calling
calling:
  %j = phi i64 [ 0, %quiet ], [ %next.j, %calling ]
  call void @nothing()
  %next.j = add i64 %j, 1
  %more.j = icmp ult i64 %next.j, 100
  br i1 %more.j, label %calling, label %done
done:
  %polls = load i64, ptr @polls
  call void @print(i64 %polls)
  ret i32 0
}

@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

define void @print(i64 %number) nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}
