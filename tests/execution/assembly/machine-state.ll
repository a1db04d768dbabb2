; Each line has a rounding mode, and 1.5 and -1.5 as the C library rounds them under it.
; link: -lm
; expect: 0 1 -1
; expect: 2 2 -1
; expect: 3 1 -2
; expect: 1 2 -2
; expect: 1 1
@three = private constant [10 x i8] c"%d %g %g\0A\00"
@two = private constant [7 x i8] c"%d %d\0A\00"
@own = internal thread_local global i32 0
declare i32 @printf(ptr, ...)
declare double @rint(double)

define void @show(i32 %mode) noinline strictfp {
  call void @llvm.set.rounding(i32 %mode)
  %read = call i32 @llvm.get.rounding()
  %up = call double @rint(double 1.5) strictfp
  %down = call double @rint(double -1.5) strictfp
  call i32 (ptr, ...) @printf(ptr @three, i32 %read, double %up, double %down) strictfp
  ret void
}

define i32 @main() {
  %start = call i64 @llvm.readcyclecounter()
  call void @show(i32 0)
  call void @show(i32 2)
  call void @show(i32 3)
  call void @show(i32 1)
  %thread = call ptr @llvm.thread.pointer.p0()
  %variable = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %from = ptrtoint ptr %thread to i64
  %to = ptrtoint ptr %variable to i64
  %distance = sub i64 %to, %from
  %size = call i64 @llvm.abs.i64(i64 %distance, i1 false)
  %is_near = icmp ult i64 %size, 65536
  %near = zext i1 %is_near to i32
  %has_counted = icmp ne i64 %start, 0
  %counted = zext i1 %has_counted to i32
  call i32 (ptr, ...) @printf(ptr @two, i32 %near, i32 %counted)
  ret i32 0
}
