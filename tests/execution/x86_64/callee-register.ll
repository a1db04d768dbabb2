; An indirect tail call jumps through %r11, so it stays a call where %r11 is preserved or holds an argument.
; targets: x86_64
; expect: 7
; expect: 11

@format = constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)

define coldcc void @show(i64 %n) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %n)
  ret void
}

define coldcc void @forward(ptr %callee) noinline {
  tail call coldcc void %callee(i64 7)
  ret void
}

define preserve_nonecc void @show_last(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %last) noinline {
  call coldcc void @show(i64 %last)
  ret void
}

define preserve_nonecc void @forward_many(ptr %callee) noinline {
  tail call preserve_nonecc void %callee(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11)
  ret void
}

define i32 @main() {
  call coldcc void @forward(ptr @show)
  call preserve_nonecc void @forward_many(ptr @show_last)
  ret i32 0
}
