; The number of the first lane that is not zero, or else the count of lanes.
; expect: 5 16 2

@format = constant [12 x i8] c"%ld %ld %d\0A\00"
@bytes = global <16 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 9, i8 7, i8 9, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 9>
@words = global <3 x i64> <i64 0, i64 0, i64 4294967296>

declare i32 @printf(ptr, ...)
declare i64 @llvm.experimental.cttz.elts.i64.v16i1(<16 x i1>, i1)
declare i32 @llvm.experimental.cttz.elts.i32.v3i64(<3 x i64>, i1)

define i32 @main() {
  %bytes = load <16 x i8>, ptr @bytes
  %nines = icmp eq <16 x i8> %bytes, splat (i8 9)
  %tens = icmp eq <16 x i8> %bytes, splat (i8 10)
  %nine = call i64 @llvm.experimental.cttz.elts.i64.v16i1(<16 x i1> %nines, i1 false)
  %ten = call i64 @llvm.experimental.cttz.elts.i64.v16i1(<16 x i1> %tens, i1 false)
  %words = load <3 x i64>, ptr @words
  %word = call i32 @llvm.experimental.cttz.elts.i32.v3i64(<3 x i64> %words, i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i64 %nine, i64 %ten, i32 %word)
  ret i32 0
}
