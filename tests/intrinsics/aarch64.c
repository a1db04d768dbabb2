// clang: -march=armv8.4-a+crypto+sha3+dotprod
#include <arm_acle.h>
#include <arm_neon.h>

#include "show.h"

SHOW(uint8x16_t, vaeseq_u8(a, b)) SHOW(uint8x16_t, vaesdq_u8(a, b)) SHOW(uint8x16_t, vpmaxq_u8(a, b))
SHOW(uint8x16_t, vhsubq_u8(a, b)) SHOW(uint8x16_t, vaesmcq_u8(a)) SHOW(uint8x16_t, vaesimcq_u8(a))
SHOW(uint8x16_t, vmaxvq_u8(a)) SHOW(uint8x16_t, vaddlvq_u8(a)) SHOW(uint8x16_t, vpaddlq_u8(a))
SHOW(uint8x16_t, veor3q_u8(a, b, c)) SHOW(uint8x16_t, vbcaxq_u8(a, b, c))
SHOW(uint8x16_t, vdotq_u32(C(uint32x4_t), a, b)) SHOW(uint8x16_t, vld1q_u8_x3(operands[1]))
SHOW(uint8x16_t, vld3_u8(operands[0])) SHOW(uint8x16_t, (vst1q_u8_x2(operands[2], A(uint8x16x2_t)), C(uint8x16x2_t)))
SHOW(uint8x8_t, vpadd_u8(a, b)) SHOW(uint8x8_t, vpmin_u8(a, b)) SHOW(uint8x8_t, vmull_u8(a, b))
SHOW(uint8x8_t, vminv_u8(a)) SHOW(uint8x8_t, vaddlv_u8(a)) SHOW(uint8x8_t, vpaddl_u8(a))
SHOW(uint8x8_t, vqtbl1_u8(B(uint8x16_t), a)) SHOW(uint8x8_t, vmull_p8((poly8x8_t)a, (poly8x8_t)b))
SHOW(int16x8_t, vqdmulhq_s16(a, b)) SHOW(int16x8_t, vqrdmulhq_s16(a, b)) SHOW(int16x8_t, vrshlq_s16(a, b))
SHOW(int16x8_t, vqshlq_s16(a, b)) SHOW(int16x8_t, vqmovn_s16(a)) SHOW(int16x8_t, vqmovun_s16(a))
SHOW(int16x8_t, vaddlvq_s16(a)) SHOW(int16x8_t, vminvq_s16(a)) SHOW(int16x8_t, vaddvq_s16(a))
SHOW(int16x8_t, vrshrn_n_s16(a, 3)) SHOW(int16x8_t, vqrshrun_n_s16(a, 8)) SHOW(int16x8_t, vqshrn_n_s16(a, 1))
SHOW(int16x8_t, (vst2_s16((void *)operands[2], A(int16x4x2_t)), c = C(int16x8_t)))
SHOW(uint32x4_t, vsha1su1q_u32(a, b)) SHOW(uint32x4_t, vsha256su0q_u32(a, b)) SHOW(uint32x4_t, vsha256hq_u32(a, b, c))
SHOW(uint32x4_t, vsha256h2q_u32(a, b, c)) SHOW(uint32x4_t, vsha256su1q_u32(a, b, c))
SHOW(uint32x4_t, vsha1su0q_u32(a, b, c)) SHOW(uint32x4_t, vsha1cq_u32(a, b[0], c))
SHOW(uint32x4_t, vsha1mq_u32(a, b[0], c)) SHOW(uint32x4_t, vsha1h_u32(a[1])) SHOW(uint32x4_t, vaddlvq_u32(a))
SHOW(uint64x2_t, vsha512hq_u64(a, b, c)) SHOW(uint64x2_t, vsha512h2q_u64(a, b, c))
SHOW(uint64x2_t, vsha512su1q_u64(a, b, c)) SHOW(uint64x2_t, vsha512su0q_u64(a, b)) SHOW(uint64x2_t, vrax1q_u64(a, b))
SHOW(uint64x2_t, vxarq_u64(a, b, 13)) SHOW(uint64x2_t, vmull_p64(a[0], b[1])) SHOW(uint64x2_t, vaddvq_u64(a))
SHOW(float32x4_t, vmaxq_f32(a, b)) SHOW(float32x4_t, vminnmq_f32(a, b)) SHOW(float32x4_t, vabdq_f32(a, b))
SHOW(float32x4_t, vpaddq_f32(a, b)) SHOW(float32x4_t, vrecpsq_f32(a, b)) SHOW(float32x4_t, vrsqrteq_f32(a))
SHOW(float32x4_t, vcvtnq_s32_f32(a)) SHOW(float32x4_t, vcvtq_u32_f32(a))
SHOW(uint8x8x4_t, vld4_lane_u8(operands[1], a, 5)) SHOW(uint64x2x2_t, vld2q_lane_u64((void *)operands[1], a, 1))
SHOW(uint16x8x3_t, (vst3q_lane_u16((void *)operands[1], a, 6), B(uint64_t))) SHOW(int, vld4_dup_u8(operands[1]))
SHOW(uint64_t, __crc32b(a, b)) SHOW(uint64_t, __crc32cd(a, b)) SHOW(uint64_t, (__isb(15), __dmb(11), __yield(), a))
