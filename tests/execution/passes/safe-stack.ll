; An overrun leaves the return address and the safe objects whole, and every way out gives the second stack back.
; expect: 11
; expect: 0
; expect: 64
; expect: 0
; expect: 0

@__safestack_unsafe_stack_ptr = thread_local(initialexec) global ptr null
@second.stack = global [8192 x i8] zeroinitializer, align 16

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

define void @overrun(ptr %buffer) noinline {
  call void @llvm.memset.p0.i64(ptr %buffer, i8 -1, i64 1024, i1 true)
  ret void
}

define i64 @top() noinline nounwind {
  %variable = call ptr @llvm.threadlocal.address.p0(ptr @__safestack_unsafe_stack_ptr)
  %top = load i64, ptr %variable
  ret i64 %top
}

define void @print.depth(i64 %start) nounwind {
  %top = call i64 @top()
  %depth = sub i64 %start, %top
  call void @print(i64 %depth)
  ret void
}

define i64 @victim(ptr %action) noinline safestack {
  %safe = alloca i64
  %buffer = alloca [16 x i8], align 64
  store volatile i64 11, ptr %safe
  call void %action(ptr %buffer)
  %kept = load volatile i64, ptr %safe
  ret i64 %kept
}

define void @dynamic(i64 %count) noinline safestack {
  %start = call i64 @top()
  %saved = call ptr @llvm.stacksave.p0()
  %buffer = alloca i32, i64 %count
  call void @overrun(ptr %buffer)
  call void @print.depth(i64 %start)
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @print.depth(i64 %start)
  ret void
}

define void @catcher() noinline safestack personality ptr @__gcc_personality_v0 {
  %start = call i64 @top()
  invoke i64 @victim(ptr @throw) to label %returned unwind label %caught
returned:
  ret void
caught:
  landingpad { ptr, i32 } cleanup
  call void @print.depth(i64 %start)
  ret void
}

define i32 @main() {
  %variable = call ptr @llvm.threadlocal.address.p0(ptr @__safestack_unsafe_stack_ptr)
  store ptr getelementptr (i8, ptr @second.stack, i64 4096), ptr %variable
  %start = call i64 @top()
  %kept = call i64 @victim(ptr @overrun)
  call void @print(i64 %kept)
  call void @print.depth(i64 %start)
  call void @dynamic(i64 13)
  call void @catcher()
  ret i32 0
}
