// clang: -march=haswell -maes
#include <immintrin.h>

#include "show.h"

SHOW(__m128i, _mm_hadds_epi16(a, b)) SHOW(__m128i, _mm_hsub_epi32(a, b)) SHOW(__m128i, _mm_hsubs_epi16(a, b))
SHOW(__m128i, _mm_testc_si128(a, b)) SHOW(__m128i, _mm_testnzc_si128(a, b)) SHOW(__m128i, _mm_sllv_epi32(a, b))
SHOW(__m128i, _mm_srlv_epi64(a, b)) SHOW(__m128i, _mm_srav_epi32(a, b)) SHOW(__m128i, _mm_minpos_epu16(a))
SHOW(__m128i, _mm_aesimc_si128(a)) SHOW(__m128i, _mm_mpsadbw_epu8(a, b, 5))
SHOW(__m128i, _mm_aeskeygenassist_si128(a, 0x80)) SHOW(__m128i, _mm_cmpistri(a, b, 0x08))
SHOW(__m128i, _mm_cmpistrm(a, b, 0x40)) SHOW(__m128i, _mm_cmpestri(a, 5, b, 11, 0x0C))
SHOW(__m128i, _mm_cmpestrm(a, 7, b, 9, 0)) SHOW(__m128i, _mm_lddqu_si128(&B(__m128i)))
SHOW(__m256i, _mm256_testz_si256(a, b)) SHOW(__m256i, _mm256_testc_si256(a, b))
SHOW(__m256i, _mm256_permutevar8x32_epi32(a, b)) SHOW(__m256i, _mm256_sllv_epi64(a, b))
SHOW(__m256i, _mm256_hsub_epi16(a, b)) SHOW(__m256i, _mm256_movemask_epi8(a))
SHOW(__m128, _mm_hadd_ps(a, b)) SHOW(__m128, _mm_addsub_ps(a, b)) SHOW(__m128, _mm_min_ss(a, b))
SHOW(__m128, _mm_cmplt_ss(a, b)) SHOW(__m128, _mm_comieq_ss(a, b)) SHOW(__m128, _mm_comineq_ss(a, b))
SHOW(__m128, _mm_comilt_ss(a, b)) SHOW(__m128, _mm_ucomige_ss(a, b)) SHOW(__m128, _mm_rcp_ss(a))
SHOW(__m128, _mm_rsqrt_ss(a)) SHOW(__m128, _mm_dp_ps(a, b, 0xF1)) SHOW(__m128, _mm_insert_ps(a, b, 0x94))
SHOW(__m128, _mm_cmp_ps(a, b, _CMP_NEQ_OQ)) SHOW(__m128, _mm_round_ss(a, b, 9)) SHOW(__m128, _mm_cvtps_ph(a, 0))
SHOW(__m128, _mm_cvtsd_ss(a, B(__m128d))) SHOW(__m128, _mm_permutevar_ps(a, B(__m128i)))
SHOW(__m128d, _mm_hsub_pd(a, b)) SHOW(__m128d, _mm_max_sd(a, b)) SHOW(__m128d, _mm_comile_sd(a, b))
SHOW(__m128d, _mm_cvtpd_epi32(a)) SHOW(__m128d, _mm_cvttpd_epi32(a)) SHOW(__m128d, _mm_cvtpd_ps(a))
SHOW(__m256, _mm256_hadd_ps(a, b)) SHOW(__m256, _mm256_min_ps(a, b)) SHOW(__m256, _mm256_movemask_ps(a))
SHOW(__m256, _mm256_cvtps_epi32(a)) SHOW(__m256, _mm256_floor_ps(a)) SHOW(__m256, _mm256_blendv_ps(a, b, c))
SHOW(__m256, _mm256_cvtps_ph(a, 3)) SHOW(__m256, _mm256_permutevar8x32_ps(a, B(__m256i)))

typedef unsigned long long word;
SHOW(word, ({ word carry = _addcarry_u64(c, a, b, &a); a * 2 + carry; }))
SHOW(word, ({ word borrow = _subborrow_u64(c, a, b, &a); a * 2 + borrow; })) SHOW(word, _mm_crc32_u16(a, b))
SHOW(word, _bextr2_u64(a, b & 0x1F1F)) SHOW(word, (_mm_setcsr(_mm_getcsr()), _mm_getcsr() & 0xFFC0))
