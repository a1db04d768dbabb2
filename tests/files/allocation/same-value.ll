; A copy shares the register of its source, although both are live together.
; targets: x86_64
; compile: -O2
; check: addss %xmm0, %xmm1
; not: movaps
; stats: copies of a live value dropped

define <4 x float> @both(<4 x float> %lanes, float %addend, ptr %out) {
  %first = extractelement <4 x float> %lanes, i32 0
  %sum = fadd float %addend, %first
  store float %sum, ptr %out
  ret <4 x float> %lanes
}
