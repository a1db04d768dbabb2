; `bcmp` and `sqrt` keep their meaning when they are done in line, `errno` included.
; link: -lm
; expect: 0 1 1 0 3 0 33

@left = constant [13 x i8] c"abcdefghijklm"
@right = constant [13 x i8] c"abcdefghijkLm"
@format = private constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @bcmp(ptr, ptr, i64)
declare double @sqrt(double)
declare ptr @__errno_location()

define i32 @main() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %eleven = call i32 @bcmp(ptr @left, ptr @right, i64 11)
  %twelve = call i32 @bcmp(ptr @left, ptr @right, i64 12)
  %shifted = call i32 @bcmp(ptr @left, ptr getelementptr (i8, ptr @right, i64 1), i64 2)
  ; The library may give any number but zero for a difference.
  %twelve.differs = icmp ne i32 %twelve, 0
  %twelve.bit = zext i1 %twelve.differs to i32
  %shifted.differs = icmp ne i32 %shifted, 0
  %shifted.bit = zext i1 %shifted.differs to i32
  %none = call i32 @bcmp(ptr @left, ptr null, i64 0)
  %root = call double @sqrt(double 9.0)
  %three = fptosi double %root to i32
  %before = load i32, ptr %errno
  call double @sqrt(double -1.0)
  %after = load i32, ptr %errno
  call i32 (ptr, ...) @printf(ptr @format, i32 %eleven, i32 %twelve.bit, i32 %shifted.bit, i32 %none, i32 %three, i32 %before, i32 %after)
  ret i32 0
}
