; Data may hold the address of a block, or the distance between two.
; expect: 1 2

@table = constant [2 x ptr] [ptr blockaddress(@jump, %one), ptr blockaddress(@jump, %two)]
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jump, %two) to i64),
                                         i64 ptrtoint (ptr blockaddress(@jump, %one) to i64)) to i32)
@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @jump(ptr %to) noinline {
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

define i32 @main() {
  %one = load volatile ptr, ptr @table
  %distance = load volatile i32, ptr @distance
  %two = getelementptr i8, ptr %one, i32 %distance
  %first = call i32 @jump(ptr %one)
  %second = call i32 @jump(ptr %two)
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second)
  ret i32 0
}
