; The inlined bodies exist nowhere else, so a call that is left doesn't link. A byval argument is copied, an exception
; runs the inner cleanup and then the outer, and a dynamic alloca is freed each time round the loop.
; expect: 6
; expect: 5
; expect: 1
; expect: 2

@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

define void @print(i64 %number) nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}

@exception = global [8 x i64] zeroinitializer, align 16

declare i32 @__gcc_personality_v0(...)
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)

define i32 @keep.unwinding() {
  ret i32 0
}

define void @throw() uwtable {
  call i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @keep.unwinding, ptr null)
  unreachable
}

define available_externally i64 @bump(ptr byval(i64) %own) alwaysinline {
  %old = load i64, ptr %own
  %new = add i64 %old, 1
  store i64 %new, ptr %own
  ret i64 %new
}

define available_externally void @scratch(i64 %size) alwaysinline {
  %bytes = alloca i8, i64 %size
  store volatile i8 0, ptr %bytes
  ret void
}

define available_externally void @cleans.up() alwaysinline personality ptr @__gcc_personality_v0 {
  invoke void @throw() to label %returned unwind label %pad
returned:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @print(i64 1)
  resume { ptr, i32 } %exception
}

define available_externally void @nested() alwaysinline {
  call void @cleans.up()
  ret void
}

define i32 @main() personality ptr @__gcc_personality_v0 {
entry:
  %number = alloca i64
  store i64 5, ptr %number
  %bumped = call i64 @bump(ptr byval(i64) %number)
  call void @print(i64 %bumped)
  %unchanged = load i64, ptr %number
  call void @print(i64 %unchanged)
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @scratch(i64 65536)
  %next = add i64 %count, 1
  %again = icmp ult i64 %next, 1000
  br i1 %again, label %loop, label %try
try:
  invoke void @nested() to label %wrong unwind label %pad
wrong:
  ret i32 1
pad:
  %mark = phi i64 [ 2, %try ]
  landingpad { ptr, i32 } cleanup
  call void @print(i64 %mark)
  ret i32 0
}
