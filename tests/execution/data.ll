; Initialisers: addresses, distances, aliases, odd names and packed bits all read back as written.
; expect: two 3
; expect: one two
; expect: 30 30 0 7
; expect: 165 1 a"b\c

@one = private unnamed_addr constant [4 x i8] c"one\00"
@two = private unnamed_addr constant [4 x i8] c"two\00"
@numbers = global [3 x i32] [i32 10, i32 20, i32 30]
@mixed = constant { i8, ptr, i16 } { i8 1, ptr @two, i16 3 }
@relative = private constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @two to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@last = alias i32, getelementptr (i8, ptr @middle, i64 4)
@middle = internal alias i32, getelementptr (i8, ptr @numbers, i64 4)
@to_last = global ptr @last
@tentative = common global i32 0
@seven = internal alias i32 (), ptr @prefixed
@bits = global <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 1, i1 0, i1 1>
@absent = extern_weak global i32
@"größe; \22x\22 \\" = constant [6 x i8] c"a\22b\\c\00"
@to_odd_name = global ptr @"größe; \22x\22 \\"

@string_number = private unnamed_addr constant [7 x i8] c"%s %d\0A\00"
@strings = private unnamed_addr constant [7 x i8] c"%s %s\0A\00"
@four = private unnamed_addr constant [13 x i8] c"%d %d %d %d\0A\00"
@three = private unnamed_addr constant [10 x i8] c"%d %d %s\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @prefixed() prefix i32 7 {
  %data = load i32, ptr getelementptr (i8, ptr @prefixed, i64 -4)
  ret i32 %data
}

define internal ptr @name(i64 %index) noinline {
  %entry = getelementptr i32, ptr @relative, i64 %index
  %distance = load i32, ptr %entry
  %name = getelementptr i8, ptr @relative, i32 %distance
  ret ptr %name
}

define i32 @main() {
  %string = load volatile ptr, ptr getelementptr (i8, ptr @mixed, i64 8)
  %short = load volatile i16, ptr getelementptr (i8, ptr @mixed, i64 16)
  %number = zext i16 %short to i32
  call i32 (ptr, ...) @printf(ptr @string_number, ptr %string, i32 %number)

  %first = call ptr @name(i64 0)
  %second = call ptr @name(i64 1)
  call i32 (ptr, ...) @printf(ptr @strings, ptr %first, ptr %second)

  %direct = load i32, ptr @last
  %pointer = load ptr, ptr @to_last
  %indirect = load i32, ptr %pointer
  %zero = load i32, ptr @tentative
  %prefix = call i32 @seven()
  call i32 (ptr, ...) @printf(ptr @four, i32 %direct, i32 %indirect, i32 %zero, i32 %prefix)

  %byte = load i8, ptr @bits
  %packed = zext i8 %byte to i32
  %is_null = icmp eq ptr @absent, null
  %missing = zext i1 %is_null to i32
  %odd = load volatile ptr, ptr @to_odd_name
  call i32 (ptr, ...) @printf(ptr @three, i32 %packed, i32 %missing, ptr %odd)
  ret i32 0
}
