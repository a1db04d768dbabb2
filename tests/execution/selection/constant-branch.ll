; The side that a constant condition rules out is dropped even without optimisation, so what it calls need not exist.
; expect: taken

@text = constant [6 x i8] c"taken\00"
declare i32 @puts(ptr)
declare void @defined_nowhere()

define i32 @main() noinline optnone {
  br i1 false, label %dead, label %live
dead:
  call void @defined_nowhere()
  br label %live
live:
  call i32 @puts(ptr @text)
  ret i32 0
}
