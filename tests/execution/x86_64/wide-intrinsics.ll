; Intrinsics of AVX-512 that are made of SSE instructions, so any processor runs this.
; targets: x86_64
; expect: 96 e8 ca 35
; expect: fffe0605 0 0 0

@format = constant [13 x i8] c"%x %x %x %x\0A\00"
declare i32 @printf(ptr, ...)

; With these three as its operands, the low byte of the result is the table.
define internal i32 @table(<16 x i32> %result) {
  %last = extractelement <16 x i32> %result, i32 15
  %byte = and i32 %last, 255
  ret i32 %byte
}

define i32 @main() {
  %a = freeze <16 x i32> splat (i32 240)
  %b = freeze <16 x i32> splat (i32 204)
  %c = freeze <16 x i32> splat (i32 170)
  %parity = call <16 x i32> @llvm.x86.avx512.pternlog.d.512(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, i32 150)
  %most = call <16 x i32> @llvm.x86.avx512.pternlog.d.512(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, i32 232)
  %chosen = call <16 x i32> @llvm.x86.avx512.pternlog.d.512(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, i32 202)
  %other = call <16 x i32> @llvm.x86.avx512.pternlog.d.512(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, i32 53)
  %w = call i32 @table(<16 x i32> %parity)
  %x = call i32 @table(<16 x i32> %most)
  %y = call i32 @table(<16 x i32> %chosen)
  %z = call i32 @table(<16 x i32> %other)
  call i32 (ptr, ...) @printf(ptr @format, i32 %w, i32 %x, i32 %y, i32 %z)
  %sums = call <8 x i32> @llvm.x86.avx512.vpdpbusd.256(<8 x i32> splat (i32 9), <32 x i8> splat (i8 255),
                                                       <32 x i8> splat (i8 -127))
  %sum = extractelement <8 x i32> %sums, i32 7
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 0, i32 0, i32 0)
  ret i32 0
}
