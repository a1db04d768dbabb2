; Each operation gives the old value, and leaves the bytes around a narrow one alone.
; expect: f0 ffffff10
; expect: ffff 7ff10
; expect: 7ff10 fff800ff
; expect: 10 fff800ff
; expect: fff800ff 5
; expect: 5 0
; expect: 0 2
; expect: 0 3fc00000

@word = global i32 -16, align 4
@format = private constant [7 x i8] c"%x %x\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %old) {
  %now = load atomic i32, ptr @word acquire, align 4
  call i32 (ptr, ...) @printf(ptr @format, i32 %old, i32 %now)
  ret void
}

define i32 @main() {
  %a = atomicrmw add ptr @word, i8 32 seq_cst
  %a32 = zext i8 %a to i32
  call void @show(i32 %a32)
  %b = atomicrmw max ptr getelementptr (i8, ptr @word, i64 2), i16 7 monotonic
  %b32 = zext i16 %b to i32
  call void @show(i32 %b32)
  %c = atomicrmw nand ptr @word, i32 -256 acq_rel
  call void @show(i32 %c)
  %missed = cmpxchg ptr @word, i8 16, i8 1 seq_cst monotonic
  %swapped = extractvalue { i8, i1 } %missed, 1
  %d = select i1 %swapped, i32 0, i32 16
  call void @show(i32 %d)
  %hit = cmpxchg ptr @word, i32 -524033, i32 5 release monotonic
  %e = extractvalue { i32, i1 } %hit, 0
  call void @show(i32 %e)
  %f = atomicrmw uinc_wrap ptr @word, i32 5 seq_cst
  call void @show(i32 %f)
  %g = atomicrmw udec_wrap ptr @word, i32 2 seq_cst
  call void @show(i32 %g)
  fence seq_cst
  store atomic i32 0, ptr @word seq_cst, align 4
  %h = atomicrmw fadd ptr @word, float 1.5 seq_cst
  %h32 = bitcast float %h to i32
  call void @show(i32 %h32)
  ret i32 0
}
