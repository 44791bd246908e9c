// The kernels for AVX2 with FMA.
#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi2"))), apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi2,tune=haswell")
#endif

#define LANES 8
#define REGISTERS 16
#define KERNELS kernels_avx2
#include "simd.h"

FORMULA real min_real(real a, real b) { return _mm256_min_ps(a, b); }
FORMULA real max_real(real a, real b) { return _mm256_max_ps(a, b); }
FORMULA real rsqrt_fast(real x) { return _mm256_rsqrt_ps(x); }
FORMULA real rcp_fast(real x) { return _mm256_rcp_ps(x); }
FORMULA ints nearest_ints(real x) { return (ints)_mm256_cvtps_epi32(x); }
FORMULA float sqrt_float(float x) { return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))); }
FORMULA real fused(real a, real b, real c) { return _mm256_fmadd_ps(a, b, c); }
FORMULA float fused_float(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
FORMULA int all_lanes(ints mask) { return _mm256_movemask_ps((real)mask) == 0xff; }
FORMULA real permute(real values, ints lanes) { return _mm256_permutevar8x32_ps(values, (__m256i)lanes); }

FORMULA void store_past_cache(void *at, real value) { _mm256_stream_ps(at, value); }
FORMULA void end_stores_past_cache(void) { _mm_sfence(); }

FORMULA ints load_u8(const void *at) { return (ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64(at)); }
FORMULA ints load_u16(const void *at) { return (ints)_mm256_cvtepu16_epi32(_mm_loadu_si128(at)); }

FORMULA __m128i narrow(ints codes) {
  return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)codes),
                          _mm256_extracti128_si256((__m256i)codes, 1));
}

FORMULA void store_u8(void *at, ints codes) {
  _mm_storel_epi64(at, _mm_packus_epi16(narrow(codes), narrow(codes)));
}

FORMULA void store_u16(void *at, ints codes) { _mm_storeu_si128(at, narrow(codes)); }

FORMULA ints pack_bytes(const real v[4]) {
  __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(v[0]), _mm256_cvtps_epi32(v[1]));
  __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(v[2]), _mm256_cvtps_epi32(v[3]));
  __m128i transposed = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return (ints)_mm256_shuffle_epi8(_mm256_packus_epi16(low, high), _mm256_broadcastsi128_si256(transposed));
}

FORMULA ints multiply_pairs(const int8_t *bytes, ints words) {
  return (ints)_mm256_madd_epi16(_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)bytes)), (__m256i)words);
}

#include "loops_gen.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
