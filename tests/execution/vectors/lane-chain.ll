; Insertions into a vector that is kept lane by lane, where an earlier one has another use.
; expect: 1 20 3 2

@format = constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = insertelement <3 x i128> poison, i128 18446744073709551616, i32 0
  %b = insertelement <3 x i128> %a, i128 36893488147419103232, i32 1
  %shared = insertelement <3 x i128> %b, i128 0, i32 2
  %c = insertelement <3 x i128> %shared, i128 368934881474191032320, i32 1
  %d = insertelement <3 x i128> %c, i128 55340232221128654848, i8 2
  %old = extractelement <3 x i128> %shared, i64 1
  %old.high = lshr i128 %old, 64
  %fourth = trunc i128 %old.high to i64
  %words = bitcast <3 x i128> %d to <6 x i64>
  %first = extractelement <6 x i64> %words, i32 1
  %second = extractelement <6 x i64> %words, i32 3
  %third = extractelement <6 x i64> %words, i32 5
  call i32 (ptr, ...) @printf(ptr @format, i64 %first, i64 %second, i64 %third, i64 %fourth)
  ret i32 0
}
