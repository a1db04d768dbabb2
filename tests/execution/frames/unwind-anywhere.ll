; The unwind rows hold at every instruction of every kind of frame.
; with: stepper.c
; link: -fasynchronous-unwind-tables
; expect: saves 18 unwinds
; expect: pointer 18 unwinds
; expect: large 18 unwinds
; expect: aligned 18 unwinds
; expect: dynamic 18 unwinds
; expect: both 18 unwinds
; expect: unzoned 18 unwinds
; expect: probed 18 unwinds
; expect: all 18 unwinds
; expect: leaf 3 unwinds
; expect: exits 0 unwinds
; expect: exits 12 unwinds
; expect: exits 5 unwinds
; expect: exits 18 unwinds

declare void @step_through(ptr, ptr, i64)
declare i64 @touch(ptr, i64)
declare i64 @identity(i64)

; Gives 6 * x, and keeps integers and floats across calls.
define internal i64 @pressure(i64 %x) alwaysinline {
  %a = call i64 @identity(i64 %x)
  %f = sitofp i64 %a to double
  %b = call i64 @identity(i64 %x)
  %g = sitofp i64 %b to double
  %c = call i64 @identity(i64 %x)
  %d = call i64 @identity(i64 %x)
  %h = fadd double %f, %g
  %e = fptosi double %h to i64
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %abcd = add i64 %ab, %cd
  %sum = add i64 %abcd, %e
  ret i64 %sum
}

define i64 @saves(i64 %x) {
  %kept = call i64 @pressure(i64 %x)
  ret i64 %kept
}

define i64 @pointer(i64 %x) "frame-pointer"="all" {
  %a = alloca [24 x i8]
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 1)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @large(i64 %x) {
  %a = alloca [70000 x i8], align 16
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 16)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @aligned(i64 %x) {
  %a = alloca [8 x i8], align 256
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 256)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @dynamic(i64 %x) {
  %a = alloca i8, i64 %x, align 16
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 16)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @both(i64 %x) {
  %a = alloca [8 x i8], align 128
  %b = alloca i8, i64 %x, align 64
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 128)
  %sum0 = add i64 %kept, %off0
  %off1 = call i64 @touch(ptr %b, i64 64)
  %sum1 = add i64 %sum0, %off1
  ret i64 %sum1
}

define i64 @unzoned(i64 %x) noredzone {
  %a = alloca [900 x i8]
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 1)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @probed(i64 %x) "probe-stack"="inline-asm" {
  %a = alloca [20000 x i8], align 16
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 16)
  %sum0 = add i64 %kept, %off0
  ret i64 %sum0
}

define i64 @all(i64 %x) "probe-stack"="inline-asm" {
  %a = alloca [9000 x i8], align 8192
  %b = alloca i8, i64 %x
  %kept = call i64 @pressure(i64 %x)
  %off0 = call i64 @touch(ptr %a, i64 8192)
  %sum0 = add i64 %kept, %off0
  %off1 = call i64 @touch(ptr %b, i64 1)
  %sum1 = add i64 %sum0, %off1
  ret i64 %sum1
}

define i64 @leaf(i64 %x) {
  %a = alloca [4 x i64]
  store volatile i64 %x, ptr %a
  %y = load volatile i64, ptr %a
  ret i64 %y
}

; One way out needs no frame, one is a tail call, and two return.
define i64 @exits(i64 %x) {
  %none = icmp eq i64 %x, 0
  br i1 %none, label %early, label %work
early:
  ret i64 0
work:
  %p = call i64 @pressure(i64 %x)
  switch i64 %x, label %plain [i64 1, label %twice  i64 2, label %tail]
twice:
  %q = call i64 @identity(i64 %p)
  %r = add i64 %p, %q
  ret i64 %r
tail:
  %t = tail call i64 @identity(i64 5)
  ret i64 %t
plain:
  ret i64 %p
}

@saves.name = private constant [6 x i8] c"saves\00"
@pointer.name = private constant [8 x i8] c"pointer\00"
@large.name = private constant [6 x i8] c"large\00"
@aligned.name = private constant [8 x i8] c"aligned\00"
@dynamic.name = private constant [8 x i8] c"dynamic\00"
@both.name = private constant [5 x i8] c"both\00"
@unzoned.name = private constant [8 x i8] c"unzoned\00"
@probed.name = private constant [7 x i8] c"probed\00"
@all.name = private constant [4 x i8] c"all\00"
@leaf.name = private constant [5 x i8] c"leaf\00"
@exits.name = private constant [6 x i8] c"exits\00"

define i32 @main() {
  call void @step_through(ptr @saves.name, ptr @saves, i64 3)
  call void @step_through(ptr @pointer.name, ptr @pointer, i64 3)
  call void @step_through(ptr @large.name, ptr @large, i64 3)
  call void @step_through(ptr @aligned.name, ptr @aligned, i64 3)
  call void @step_through(ptr @dynamic.name, ptr @dynamic, i64 3)
  call void @step_through(ptr @both.name, ptr @both, i64 3)
  call void @step_through(ptr @unzoned.name, ptr @unzoned, i64 3)
  call void @step_through(ptr @probed.name, ptr @probed, i64 3)
  call void @step_through(ptr @all.name, ptr @all, i64 3)
  call void @step_through(ptr @leaf.name, ptr @leaf, i64 3)
  call void @step_through(ptr @exits.name, ptr @exits, i64 0)
  call void @step_through(ptr @exits.name, ptr @exits, i64 1)
  call void @step_through(ptr @exits.name, ptr @exits, i64 2)
  call void @step_through(ptr @exits.name, ptr @exits, i64 3)
  ret i32 0
}
