; A probed frame stops at the guard page. The first case shows that one without probes jumps over it.
; with: guard-page.c
; expect: returned
; expect: stopped at the guard
; expect: stopped at the guard
; expect: stopped at the guard
; expect: returned
; expect: returned

declare void @run_on_small_stack(ptr, i32)
declare void @use(ptr)

define void @unprobed(i32 %unused) {
  %buffer = alloca [1000000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @fixed(i32 %unused) "probe-stack"="inline-asm" {
  %buffer = alloca [1000000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @aligned(i32 %unused) "probe-stack"="inline-asm" {
  %buffer = alloca i8, align 1048576
  call void @use(ptr %buffer)
  ret void
}

define void @dynamic(i32 %size) "probe-stack"="inline-asm" {
  %buffer = alloca i8, i32 %size
  %byte = alloca i8
  call void @use(ptr %byte)
  ret void
}

define i32 @main() {
  call void @run_on_small_stack(ptr @unprobed, i32 0)
  call void @run_on_small_stack(ptr @fixed, i32 0)
  call void @run_on_small_stack(ptr @aligned, i32 0)
  call void @run_on_small_stack(ptr @dynamic, i32 1000000)
  call void @run_on_small_stack(ptr @dynamic, i32 50000)
  call void @run_on_small_stack(ptr @dynamic, i32 0)
  ret i32 0
}
