; A chain of insertions shares one list of parts, except where an earlier link has another use.
; expect: 1 20 3 4 5 1000

%wide = type { i8, i128, i64, {}, i64, i64, { i32, i64 }, i64, i64, [2 x i64], i64 }

@format = constant [25 x i8] c"%ld %ld %ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = insertvalue %wide zeroinitializer, i64 1, 2
  %b = insertvalue %wide %a, i64 2, 6, 1
  %c = insertvalue %wide %b, i64 3, 9, 1
  %shared = insertvalue %wide %c, i64 1000, 10
  %d = insertvalue %wide %shared, i64 4, 10
  %e = insertvalue %wide %d, i64 20, 6, 1
  %f = insertvalue %wide %e, i64 5, 9, 0
  %first = extractvalue %wide %f, 2
  %second = extractvalue %wide %f, 6, 1
  %third = extractvalue %wide %f, 9, 1
  %fourth = extractvalue %wide %f, 10
  %fifth = extractvalue %wide %f, 9, 0
  %old = extractvalue %wide %shared, 10
  call i32 (ptr, ...) @printf(ptr @format, i64 %first, i64 %second, i64 %third, i64 %fourth, i64 %fifth, i64 %old)
  ret i32 0
}
