; With AVX, other compilers would pass this in %ymm0.
; targets: x86_64
; refuse: -mattr=+avx
; check: passing <8 x float> by value is supported only for internal functions
; compile:
; check: addps %xmm1, %xmm1

define <8 x float> @twice(<8 x float> %v) {
  %sum = fadd <8 x float> %v, %v
  ret <8 x float> %sum
}
