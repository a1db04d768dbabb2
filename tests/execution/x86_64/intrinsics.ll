; Target intrinsics become their instructions, and one of AVX2 is done on each half.
; targets: x86_64
; expect: 2 8
; expect: 0 0
; expect: 12 48
; expect: 4 -1

@format = constant [9 x i8] c"%ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define internal void @show_halves(<4 x i64> %v) noinline {
  %low = extractelement <4 x i64> %v, i32 0
  %high = extractelement <4 x i64> %v, i32 2
  call i32 (ptr, ...) @printf(ptr @format, i64 %low, i64 %high)
  ret void
}

define internal void @on_halves(<4 x i64> %v, i32 %amount) noinline "target-features"="+avx2" {
  %bytes = bitcast <4 x i64> %v to <32 x i8>
  %order = bitcast <4 x i64> splat (i64 -255) to <32 x i8>
  %second_bytes = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %bytes, <32 x i8> %order)
  %numbers = bitcast <32 x i8> %second_bytes to <4 x i64>
  call void @show_halves(<4 x i64> %numbers)
  %gone = call <4 x i64> @llvm.x86.avx2.pslli.q(<4 x i64> %numbers, i32 %amount)
  call void @show_halves(<4 x i64> %gone)
  %halfwords = bitcast <4 x i64> %numbers to <16 x i16>
  %products = call <8 x i32> @llvm.x86.avx2.pmadd.wd(<16 x i16> %halfwords, <16 x i16> splat (i16 6))
  %sums = bitcast <8 x i32> %products to <4 x i64>
  call void @show_halves(<4 x i64> %sums)
  ret void
}

define i32 @main() {
  call void @on_halves(<4 x i64> <i64 513, i64 0, i64 2055, i64 0>, i32 64)
  call void @llvm.x86.sse2.pause()
  %even = call i64 @llvm.x86.sse.cvtss2si64(<4 x float> <float 4.5, float 0.0, float 0.0, float 0.0>)
  %cut = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> <double -1.75, double 0.0>)
  call i32 (ptr, ...) @printf(ptr @format, i64 %even, i64 %cut)
  ret i32 0
}

declare <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8>, <32 x i8>)
declare <4 x i64> @llvm.x86.avx2.pslli.q(<4 x i64>, i32)
declare <8 x i32> @llvm.x86.avx2.pmadd.wd(<16 x i16>, <16 x i16>)
declare void @llvm.x86.sse2.pause()
declare i64 @llvm.x86.sse.cvtss2si64(<4 x float>)
declare i64 @llvm.x86.sse2.cvttsd2si64(<2 x double>)
