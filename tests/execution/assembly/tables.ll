; Inline assembly puts rows in a section of its own, which refer to its code and to each other.
; expect: 3 1 8
; expect: 40 2 16

@format = constant [10 x i8] c"%d %d %d\0A\00"
@__start_rows = external constant i32
@second_site = external hidden constant i8
declare i32 @printf(ptr, ...)

define internal void @show(ptr %row) {
  %number = load i32, ptr %row
  %at_distance = getelementptr i32, ptr %row, i64 1
  %distance = load i32, ptr %at_distance
  %site = getelementptr i8, ptr %at_distance, i32 %distance
  %is_second = icmp eq ptr %site, @second_site
  %which = select i1 %is_second, i32 2, i32 1
  %at_size = getelementptr i32, ptr %row, i64 2
  %size = load i32, ptr %at_size
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %which, i32 %size)
  ret void
}

define i32 @main() {
  call void asm sideeffect "1: nop
    .pushsection rows, \22a\22; .balign 4; 2: .long ${0:c}, 1b - .; 3: .long 3b - 2b; .popsection", "i"(i32 3)
  call void asm sideeffect ".set SIZE, 8; .globl second_site; second_site: nop
    .section rows, \22a\22; .long SIZE * 5, second_site - ., 2 * SIZE; .previous; nop", ""()
  call void @show(ptr @__start_rows)
  call void @show(ptr getelementptr (i32, ptr @__start_rows, i64 3))
  ret i32 0
}
