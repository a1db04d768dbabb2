; The chain of frames can be followed from inside, and a frame is aligned as its attributes ask.
; expect: 1 1 0

@format = constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define internal void @inner(ptr %outer_frame, ptr %outer_return) noinline "frame-pointer"="all" "stackrealign" {
  %object = alloca i8, align 256
  %frame = call ptr @llvm.frameaddress.p0(i32 1)
  %return = call ptr @llvm.returnaddress(i32 1)
  %same_frame = icmp eq ptr %frame, %outer_frame
  %same_return = icmp eq ptr %return, %outer_return
  %a = zext i1 %same_frame to i32
  %b = zext i1 %same_return to i32
  %address = ptrtoint ptr %object to i32
  %hidden = call i32 asm "", "=r,0"(i32 %address)
  %misalignment = and i32 %hidden, 255
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %misalignment)
  ret void
}

define internal void @outer(i64 %size) noinline alignstack(64) {
  %dynamic = alloca i8, i64 %size
  store volatile i8 0, ptr %dynamic
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %return = call ptr @llvm.returnaddress(i32 0)
  call void @inner(ptr %frame, ptr %return)
  ret void
}

define i32 @main() {
  call void @outer(i64 100)
  ret i32 0
}
