// The kernels for AVX-512 as on Skylake servers and later.
#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi2"))),         \
                                 apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi2,tune=skylake-avx512,prefer-vector-width=512")
#endif

#define LANES 16
#define REGISTERS 32
#define KERNELS kernels_avx512
#include "simd.h"

FORMULA real min_real(real a, real b) { return _mm512_min_ps(a, b); }
FORMULA real max_real(real a, real b) { return _mm512_max_ps(a, b); }
FORMULA real rsqrt_fast(real x) { return _mm512_rsqrt14_ps(x); }
FORMULA real rcp_fast(real x) { return _mm512_rcp14_ps(x); }
FORMULA ints nearest_ints(real x) { return (ints)_mm512_cvtps_epi32(x); }
FORMULA float sqrt_float(float x) { return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))); }
FORMULA real fused(real a, real b, real c) { return _mm512_fmadd_ps(a, b, c); }
FORMULA float fused_float(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
FORMULA int all_lanes(ints mask) { return _mm512_movepi32_mask((__m512i)mask) == 0xffff; }
FORMULA real permute(real values, ints lanes) { return _mm512_permutexvar_ps((__m512i)lanes, values); }
FORMULA real permute_two(real a, real b, ints lanes) { return _mm512_permutex2var_ps(a, (__m512i)lanes, b); }
FORMULA void store_past_cache(void *at, real value) { _mm512_stream_ps(at, value); }
FORMULA void end_stores_past_cache(void) { _mm_sfence(); }

FORMULA ints load_u8(const void *at) { return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128(at)); }
FORMULA ints load_u16(const void *at) { return (ints)_mm512_cvtepu16_epi32(_mm256_loadu_si256(at)); }
FORMULA void store_u8(void *at, ints codes) { _mm_storeu_si128(at, _mm512_cvtepi32_epi8((__m512i)codes)); }

FORMULA void store_u16(void *at, ints codes) {
  _mm256_storeu_si256(at, _mm512_cvtepi32_epi16((__m512i)codes));
}

FORMULA ints pack_bytes(const real v[4]) {
  __m512i low = _mm512_packs_epi32(_mm512_cvtps_epi32(v[0]), _mm512_cvtps_epi32(v[1]));
  __m512i high = _mm512_packs_epi32(_mm512_cvtps_epi32(v[2]), _mm512_cvtps_epi32(v[3]));
  __m128i transposed = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return (ints)_mm512_shuffle_epi8(_mm512_packus_epi16(low, high), _mm512_broadcast_i32x4(transposed));
}

FORMULA ints multiply_pairs(const int8_t *bytes, ints words) {
  return (ints)_mm512_madd_epi16(_mm512_cvtepi8_epi16(_mm256_loadu_si256((const void *)bytes)),
                                 (__m512i)words);
}

#include "loops_gen.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
