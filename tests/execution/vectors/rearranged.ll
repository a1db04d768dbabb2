; expect: 64 35

@format = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %back = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %both = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %back, <2 x i32> <i32 10, i32 20>, i64 2)
  %upper = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> <i32 0, i32 0, i32 50, i32 12>, i64 2)
  %sums = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> %upper, <4 x i32> %both)
  %first = extractelement <2 x i32> %sums, i32 0
  %second = extractelement <2 x i32> %sums, i32 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second)
  ret i32 0
}
