; What -pg, -finstrument-functions-after-inlining and -fsanitize=function ask of a function.
; expect: enter 1
; expect: body 7
; expect: exit 1
; expect: counted 0
; expect: mark -1056584962
; expect: mark 77

@format = constant [7 x i8] c"%s %d\0A\00"
@enter = constant [6 x i8] c"enter\00"
@exit_word = constant [5 x i8] c"exit\00"
@body = constant [5 x i8] c"body\00"
@counted = constant [8 x i8] c"counted\00"
@mark = constant [5 x i8] c"mark\00"
declare i32 @printf(ptr, ...)

define internal void @say(ptr %word, i32 %number) {
  call i32 (ptr, ...) @printf(ptr @format, ptr %word, i32 %number)
  ret void
}

define void @__cyg_profile_func_enter(ptr %function, ptr %caller) {
  %is_it = icmp eq ptr %function, @watched
  %number = zext i1 %is_it to i32
  call void @say(ptr @enter, i32 %number)
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %caller) {
  %is_it = icmp eq ptr %function, @watched
  %number = zext i1 %is_it to i32
  call void @say(ptr @exit_word, i32 %number)
  ret void
}

define void @count() {
  call void @say(ptr @counted, i32 0)
  ret void
}

define internal void @watched(i32 %n) #0 {
  tail call void @say(ptr @body, i32 %n)
  ret void
}

define internal i32 @word_before(ptr %function, i64 %offset) "instrument-function-entry-inlined"="count" {
  %address = getelementptr i8, ptr %function, i64 %offset
  %word = load i32, ptr %address
  ret i32 %word
}

define i32 @main() !func_sanitize !0 {
  call void @watched(i32 7)
  %signature = call i32 @word_before(ptr @main, i64 -8)
  call void @say(ptr @mark, i32 %signature)
  %hash = load volatile i32, ptr getelementptr (i8, ptr @main, i64 -4)
  call void @say(ptr @mark, i32 %hash)
  ret i32 0
}

attributes #0 = { "instrument-function-entry-inlined"="__cyg_profile_func_enter"
                  "instrument-function-exit-inlined"="__cyg_profile_func_exit" }
!0 = !{i32 -1056584962, i32 77}
