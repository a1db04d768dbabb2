; The rows say at every instruction whether the return address is signed, on paths with and without a frame.
; targets: aarch64
; with: stepper.c
; expect: signed 0 unwinds
; expect: signed 6 unwinds

@name = private constant [7 x i8] c"signed\00"

declare void @step_through(ptr, ptr, i64)
declare i64 @identity(i64)

define i64 @signed(i64 %x) "sign-return-address"="non-leaf" "branch-target-enforcement" {
  %none = icmp eq i64 %x, 0
  br i1 %none, label %early, label %work
early:
  ret i64 %x
work:
  %y = call i64 @identity(i64 %x)
  %sum = add i64 %x, %y
  ret i64 %sum
}

define i32 @main() {
  call void @step_through(ptr @name, ptr @signed, i64 0)
  call void @step_through(ptr @name, ptr @signed, i64 3)
  ret i32 0
}
