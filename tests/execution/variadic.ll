; `va_arg` reads from the save areas and then from the stack, and `musttail` passes the whole variadic tail on.
; expect: 0 1.5 7 2.5 -8 9
; expect: 1 3.5 10 4.5 11 12
; expect: 2 5.5 13 6.5 14 15
; expect: 3 7.5 16 8.5 17 18
; expect: 4 9.5 19 0.5 20 21

@format = constant [26 x i8] c"%d %.1f %d %.1f %ld %ld\0A\00\00"
declare i32 @printf(ptr, ...)

define internal void @show(i32 %rows, ...) noinline {
entry:
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  br label %row
row:
  %n = phi i32 [ 0, %entry ], [ %next, %row ]
  %a = va_arg ptr %list, double
  %b = va_arg ptr %list, i32
  %c = va_arg ptr %list, double
  %wide = va_arg ptr %list, i128
  %low = trunc i128 %wide to i64
  %shifted = lshr i128 %wide, 64
  %high = trunc i128 %shifted to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %n, double %a, i32 %b, double %c, i64 %low, i64 %high)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %rows
  br i1 %more, label %row, label %done
done:
  ret void
}

define internal void @thunk(i32 %last, ...) noinline {
  call i32 (ptr, ...) @printf(ptr getelementptr (i8, ptr @format, i64 24), double 0.0, i64 0, i64 0)
  %rows = add i32 %last, 1
  musttail call void (i32, ...) @show(i32 %rows, ...)
  ret void
}

define i32 @main() {
  call void (i32, ...) @thunk(i32 4,
    double 1.5, i32 7, double 2.5, i128 u0x9FFFFFFFFFFFFFFF8,
    double 3.5, i32 10, double 4.5, i128 u0xC000000000000000B,
    double 5.5, i32 13, double 6.5, i128 u0xF000000000000000E,
    double 7.5, i32 16, double 8.5, i128 u0x120000000000000011,
    double 9.5, i32 19, double 0.5, i128 u0x150000000000000014)
  ret i32 0
}
