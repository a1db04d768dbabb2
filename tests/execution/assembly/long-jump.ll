; targets: x86_64 powerpc64le
; expect: first 7
; expect: again 7
@first = private constant [10 x i8] c"first %d\0A\00"
@again = private constant [10 x i8] c"again %d\0A\00"
@buffer = internal global [5 x ptr] zeroinitializer
declare i32 @printf(ptr, ...)

define void @leave() noinline {
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define i32 @main(i32 %count) {
  %kept = add i32 %count, 6
  %is_back = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %has_jumped = icmp ne i32 %is_back, 0
  br i1 %has_jumped, label %back, label %start
start:
  call i32 (ptr, ...) @printf(ptr @first, i32 %kept)
  call void @leave()
  unreachable
back:
  call i32 (ptr, ...) @printf(ptr @again, i32 %kept)
  ret i32 0
}
