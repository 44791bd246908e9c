// The kernels for any x86-64 processor.
#include <emmintrin.h>

#define LANES 4
#define REGISTERS 16
#define KERNELS kernels_sse2
#include "simd.h"

FORMULA real min_real(real a, real b) { return _mm_min_ps(a, b); }
FORMULA real max_real(real a, real b) { return _mm_max_ps(a, b); }
FORMULA real rsqrt_fast(real x) { return _mm_rsqrt_ps(x); }
FORMULA real rcp_fast(real x) { return _mm_rcp_ps(x); }
FORMULA ints nearest_ints(real x) { return (ints)_mm_cvtps_epi32(x); }
FORMULA float sqrt_float(float x) { return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))); }
FORMULA real fused(real a, real b, real c) { return a * b + c; }
FORMULA float fused_float(float a, float b, float c) { return a * b + c; }
FORMULA int all_lanes(ints mask) { return _mm_movemask_ps((real)mask) == 0xf; }

FORMULA real permute(real values, ints lanes) {
  return (real){values[lanes[0]], values[lanes[1]], values[lanes[2]], values[lanes[3]]};
}

FORMULA void store_past_cache(void *at, real value) { _mm_stream_ps(at, value); }
FORMULA void end_stores_past_cache(void) { _mm_sfence(); }

FORMULA ints load_u8(const void *at) {
  __m128i zero = _mm_setzero_si128();
  return (ints)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(*(const u32 *)at), zero), zero);
}

FORMULA ints load_u16(const void *at) {
  return (ints)_mm_unpacklo_epi16(_mm_loadl_epi64(at), _mm_setzero_si128());
}

FORMULA void store_u8(void *at, ints codes) {
  __m128i words = _mm_packs_epi32((__m128i)codes, (__m128i)codes);
  *(u32 *)at = _mm_cvtsi128_si32(_mm_packus_epi16(words, words));
}

FORMULA void store_u16(void *at, ints codes) {
  __m128i extended = _mm_srai_epi32(_mm_slli_epi32((__m128i)codes, 16), 16); // SSE2 packs only signed
  _mm_storel_epi64(at, _mm_packs_epi32(extended, extended));
}

FORMULA ints pack_bytes(const real v[4]) {
  __m128i bytes = _mm_packus_epi16(_mm_packs_epi32(_mm_cvtps_epi32(v[0]), _mm_cvtps_epi32(v[1])),
                                   _mm_packs_epi32(_mm_cvtps_epi32(v[2]), _mm_cvtps_epi32(v[3])));
  bytes = _mm_unpacklo_epi8(bytes, _mm_srli_si128(bytes, 8));
  return (ints)_mm_unpacklo_epi8(bytes, _mm_srli_si128(bytes, 8));
}

FORMULA ints multiply_pairs(const int8_t *bytes, ints words) {
  __m128i narrow = _mm_loadl_epi64((const void *)bytes);
  return (ints)_mm_madd_epi16(_mm_srai_epi16(_mm_unpacklo_epi8(narrow, narrow), 8), (__m128i)words);
}

#include "loops_gen.h"
