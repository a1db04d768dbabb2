; Prints a greeting, and records where a value is at one point. It names no target, so it compiles for any.

@greeting = private constant [22 x i8] c"Hello from cairn: %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main(i32 %argc) {
  %answer = mul i32 %argc, 42
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i32 %answer)
  call i32 (ptr, ...) @printf(ptr @greeting, i32 %answer)
  ret i32 0
}
