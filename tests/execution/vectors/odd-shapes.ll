; Lanes that are no whole bytes lie packed in memory, a float reduction keeps its order, and results may come in pairs.
; expect: ffffffffffff0c41
; expect: 3f
; expect: 0
; expect: 100000005

@format = constant [5 x i8] c"%lx\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i64 %n) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %n)
  ret void
}

define void @store_packed(ptr %p, <3 x i5> %v) noinline {
  store <3 x i5> %v, ptr %p
  ret void
}

define i64 @count_bits(ptr %p) noinline {
  %mask = load <70 x i1>, ptr %p
  %ones = zext <70 x i1> %mask to <70 x i64>
  %count = call i64 @llvm.vector.reduce.add.v70i64(<70 x i64> %ones)
  ret i64 %count
}

define i64 @ordered_sum(<4 x float> %v) noinline {
  %sum = call float @llvm.vector.reduce.fadd.v4f32(float 0.0, <4 x float> %v)
  %whole = fptosi float %sum to i64
  ret i64 %whole
}

define i64 @overflows(<2 x i32> %a, <2 x i32> %b) noinline {
  %both = call {<2 x i32>, <2 x i1>} @llvm.uadd.with.overflow.v2i32(<2 x i32> %a, <2 x i32> %b)
  %sum = extractvalue {<2 x i32>, <2 x i1>} %both, 0
  %carried = extractvalue {<2 x i32>, <2 x i1>} %both, 1
  %marked = select <2 x i1> %carried, <2 x i32> splat (i32 1), <2 x i32> %sum
  %bits = bitcast <2 x i32> %marked to i64
  ret i64 %bits
}

define i32 @main() {
  %memory = alloca i128
  store i128 -1, ptr %memory
  call void @store_packed(ptr %memory, <3 x i5> <i5 1, i5 2, i5 3>)
  %word = load i64, ptr %memory
  call void @show(i64 %word)
  store i128 -128, ptr %memory
  %count = call i64 @count_bits(ptr %memory)
  call void @show(i64 %count)
  %sum = call i64 @ordered_sum(<4 x float> <float 1.0e9, float 1.0, float 1.0, float -1.0e9>)
  call void @show(i64 %sum)
  %marked = call i64 @overflows(<2 x i32> <i32 2, i32 -1>, <2 x i32> <i32 3, i32 9>)
  call void @show(i64 %marked)
  ret i32 0
}

declare i64 @llvm.vector.reduce.add.v70i64(<70 x i64>)
declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
declare {<2 x i32>, <2 x i1>} @llvm.uadd.with.overflow.v2i32(<2 x i32>, <2 x i32>)
