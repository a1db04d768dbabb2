; Each of these goes round a million times, which the stack would not survive if a call left a frame behind.
; expect: 1000000 12
; expect: 21 10
; expect: 1000005 0

%big = type [12 x i64]
@format = constant [9 x i8] c"%ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define internal tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %more
done:
  ret i64 %sum
more:
  %result = tail call tailcc i64 @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 %n, i64 %sum)
  ret i64 %result
}

define internal tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64, i64, i64 %step, i64 %n, i64 %sum) noinline {
  %left = sub i64 %n, %step
  %total = add i64 %sum, %step
  %result = tail call tailcc i64 @few(i64 %left, i64 %total)
  ret i64 %result
}

define internal void @swap(i64 %n, ptr byval(%big) %a, ptr byval(%big) %b) noinline {
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %more
done:
  %last = getelementptr i64, ptr %a, i64 11
  %x = load i64, ptr %last
  %y = load i64, ptr %b
  call i32 (ptr, ...) @printf(ptr @format, i64 %x, i64 %y)
  ret void
more:
  %left = sub i64 %n, 1
  musttail call void @swap(i64 %left, ptr byval(%big) %b, ptr byval(%big) %a)
  ret void
}

define internal %big @in_memory(i64 %n, i64 %sum) noinline {
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %more
done:
  %filled = insertvalue %big zeroinitializer, i64 %sum, 11
  ret %big %filled
more:
  %left = sub i64 %n, 1
  %total = add i64 %sum, 1
  %result = musttail call %big @in_memory(i64 %left, i64 %total)
  ret %big %result
}

@first = constant %big [i64 10, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 11]
@second = constant %big [i64 20, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 21]

define i32 @main() {
  %local = alloca i64
  store volatile i64 12, ptr %local
  %count = call tailcc i64 @few(i64 1000000, i64 0)
  %kept = load volatile i64, ptr %local
  call i32 (ptr, ...) @printf(ptr @format, i64 %count, i64 %kept)
  call void @swap(i64 1000001, ptr byval(%big) @first, ptr byval(%big) @second)
  %all = call %big @in_memory(i64 1000000, i64 5)
  %sum = extractvalue %big %all, 11
  %zero = extractvalue %big %all, 0
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum, i64 %zero)
  ret i32 0
}
