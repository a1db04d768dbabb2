; Objects share their room exactly when no path has both alive. Each line says whether two had the same address.
; expect: 1
; expect: 0
; expect: 0
; expect: 0
; expect: 0
; flags: -O2
; with: throw.cpp
; link: -lstdc++

@format = private constant [4 x i8] c"%d\0A\00"
@first = global ptr null

declare i32 @printf(ptr, ...)
declare void @throw_one()
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define void @note(ptr %object) noinline {
  store ptr %object, ptr @first
  ret void
}

define void @compare(ptr %object) noinline {
  %other = load ptr, ptr @first
  %same = icmp eq ptr %object, %other
  %number = zext i1 %same to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

define void @in_turn() {
  %a = alloca [10 x i8]
  %b = alloca [100 x i8], align 16
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @note(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @compare(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

; %b is alive where %a starts, but only by way of the back edge.
define void @around_a_loop() {
entry:
  %a = alloca [16 x i8]
  %b = alloca [16 x i8]
  br label %loop
loop:
  %again = phi i1 [true, %entry], [false, %loop]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @note(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  br i1 %again, label %loop, label %done
done:
  call void @compare(ptr %b)
  ret void
}

define void @through_unwinding() personality ptr @__gxx_personality_v0 {
  %a = alloca [16 x i8]
  %b = alloca [16 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @note(ptr %a)
  invoke void @throw_one() to label %returned unwind label %thrown
returned:
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
thrown:
  %landed = landingpad {ptr, i32} catch ptr null
  %exception = extractvalue {ptr, i32} %landed, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @compare(ptr %b)
  ret void
}

define void @never_started() {
  %a = alloca [16 x i8]
  %b = alloca [16 x i8]
  call void @note(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @compare(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @still_recorded() {
  %a = alloca [16 x i8]
  %b = alloca [16 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @note(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, ptr %a)
  call void @compare(ptr %b)
  ret void
}

define i32 @main() {
  call void @in_turn()
  call void @around_a_loop()
  call void @through_unwinding()
  call void @never_started()
  call void @still_recorded()
  ret i32 0
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.experimental.stackmap(i64, i32, ...)
