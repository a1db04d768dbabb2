; Constructors run by rising priority and destructors by falling; an ifunc is resolved before any of them.
; flags: -function-sections -data-sections
; link: -Wl,--gc-sections
; expect: early
; expect: late
; expect: plain
; expect: resolved
; expect: late
; expect: early

@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @plain, ptr null },
  { i32, ptr, ptr } { i32 1000, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null },
  { i32, ptr, ptr } { i32 1000, ptr @late, ptr null }]

@early.text = private constant [6 x i8] c"early\00"
@late.text = private constant [5 x i8] c"late\00"
@plain.text = private constant [6 x i8] c"plain\00"
@resolved.text = private constant [9 x i8] c"resolved\00"

@chosen = ifunc void (), ptr @choose

declare i32 @puts(ptr)

define internal void @early() {
  call i32 @puts(ptr @early.text)
  ret void
}

define private void @late() {
  call i32 @puts(ptr @late.text)
  ret void
}

define internal void @plain() section ".text.startup" {
  call i32 @puts(ptr @plain.text)
  ret void
}

define internal void @resolved() {
  call i32 @puts(ptr @resolved.text)
  ret void
}

define internal ptr @choose() {
  ret ptr @resolved
}

define i32 @main() {
  call void @chosen()
  ret i32 0
}
