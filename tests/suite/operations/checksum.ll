@format = constant [8 x i8] c"%016lx\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @memset(ptr, i32, i64)

define void @check(ptr %function) {
entry:
  %out = alloca [OUTPUT_BYTES x i8]
  br label %run
run:
  %turn = phi i64 [0, %entry], [%next_turn, %ran]
  %before = phi i64 [0, %entry], [%after, %ran]
  %in = getelementptr i8, ptr @input, i64 %turn
  call ptr @memset(ptr %out, i32 85, i64 OUTPUT_BYTES)
  call void %function(ptr %in, ptr %out)
  br label %add
add:
  %offset = phi i64 [0, %run], [%next_offset, %add]
  %sum = phi i64 [%before, %run], [%after, %add]
  %address = getelementptr i8, ptr %out, i64 %offset
  %word = load i32, ptr %address, align 1
  %wide = zext i32 %word to i64
  %mixed = xor i64 %sum, %wide
  %after = mul i64 %mixed, 1099511628211
  %next_offset = add i64 %offset, 4
  %is_added = icmp eq i64 %next_offset, OUTPUT_BYTES
  br i1 %is_added, label %ran, label %add
ran:
  %next_turn = add i64 %turn, 1
  %is_done = icmp eq i64 %next_turn, RUNS
  br i1 %is_done, label %done, label %run
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %after)
  ret void
}
