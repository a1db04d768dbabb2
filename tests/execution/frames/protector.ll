; An overrun of a guarded array is noticed before the function returns, and leaves the other objects alone.
; expect: kept 7
; expect: whole
; expect: kept 7
; expect: smashed

@kept = private constant [10 x i8] c"kept %ld\0A\00"
@whole = private constant [6 x i8] c"whole\00"
@smashed = private constant [8 x i8] c"smashed\00"

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare ptr @memset(ptr, i32, i64)
declare void @exit(i32)

define void @__stack_chk_fail() {
  call i32 @puts(ptr @smashed)
  call void @exit(i32 0)
  unreachable
}

define void @fill(i64 %bytes) sspstrong noinline {
  %before = alloca i64
  %large = alloca [21 x i8]
  %small = alloca [1 x i32]
  %after = alloca i64
  store volatile i64 3, ptr %before
  store volatile i32 2, ptr %small
  store volatile i64 2, ptr %after
  call ptr @memset(ptr %large, i32 65, i64 %bytes) nobuiltin
  %a = load volatile i64, ptr %before
  %narrow = load volatile i32, ptr %small
  %b = zext i32 %narrow to i64
  %c = load volatile i64, ptr %after
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %c
  call i32 (ptr, ...) @printf(ptr @kept, i64 %sum)
  ret void
}

define i32 @main() {
  call void @fill(i64 21)
  call i32 @puts(ptr @whole)
  call void @fill(i64 23)
  ret i32 1
}
