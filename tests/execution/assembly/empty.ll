; Empty templates hide values from the optimiser, whatever their types and constraints.
; expect: 5 2.5 7 9 1
@format = private constant [18 x i8] c"%d %g %ld %ld %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %place = alloca i64
  %narrow = call i32 asm "", "=r,0"(i64 5)
  %real = call double asm "", "=r,0"(double 2.5)
  %wide = call i128 asm "", "=r,0"(i128 129127208515966861312)
  %shifted = lshr i128 %wide, 64
  %high = trunc i128 %shifted to i64
  call void asm "", "=*imr,0"(ptr elementtype(i64) %place, i64 9)
  call void asm sideeffect "", "*m,m,X,imr,~{memory}"(ptr elementtype(i64) %place, double %real, ptr @main, i64 3)
  %stored = load i64, ptr %place
  %truth = call i1 asm "", "=r,0"(i32 3)
  %bit = zext i1 %truth to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %narrow, double %real, i64 %high, i64 %stored, i32 %bit)
  ret i32 0
}
