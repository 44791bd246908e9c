// The kernels for any 64-bit Arm processor.
#include <arm_neon.h>

#define LANES 4
#define REGISTERS 32
#define KERNELS kernels_neon
#include "simd.h"

FORMULA real min_real(real a, real b) { return vminnmq_f32(a, b); }
FORMULA real max_real(real a, real b) { return vmaxnmq_f32(a, b); }
FORMULA ints nearest_ints(real x) { return (ints)vcvtnq_s32_f32(x); }
FORMULA float sqrt_float(float x) { return vget_lane_f32(vsqrt_f32(vdup_n_f32(x)), 0); }
FORMULA real fused(real a, real b, real c) { return vfmaq_f32(c, a, b); }
FORMULA float fused_float(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
FORMULA int all_lanes(ints mask) { return vminvq_u32((uint32x4_t)mask) != 0; }

FORMULA real permute(real values, ints lanes) {
  return (real)vqtbl1q_u8((uint8x16_t)values, (uint8x16_t)(lanes * 0x04040404 + 0x03020100));
}

// The estimates have 8 bits, so each takes one Newton step.
FORMULA real rsqrt_fast(real x) {
  real estimate = vrsqrteq_f32(x);
  return estimate * vrsqrtsq_f32(x, estimate * estimate);
}

FORMULA real rcp_fast(real x) {
  real estimate = vrecpeq_f32(x);
  return estimate * vrecpsq_f32(x, estimate);
}

FORMULA void store_past_cache(void *at, real value) { store(at, value); } // the core sees a stream by itself
FORMULA void end_stores_past_cache(void) {}

FORMULA ints load_u8(const void *at) {
  return (ints)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(*(const u32 *)at))));
}

FORMULA ints load_u16(const void *at) { return (ints)vmovl_u16(vreinterpret_u16_u8(vld1_u8(at))); }

FORMULA void store_u8(void *at, ints codes) {
  uint16x4_t words = vmovn_u32((uint32x4_t)codes);
  *(u32 *)at = vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(words, words))), 0);
}

FORMULA void store_u16(void *at, ints codes) {
  vst1_u8(at, vreinterpret_u8_u16(vmovn_u32((uint32x4_t)codes)));
}

FORMULA ints pack_bytes(const real v[4]) {
  uint32x4_t codes[4];
  for (int i = 0; i < 4; i++)
    codes[i] = vminq_u32(vcvtnq_u32_f32(v[i]), vdupq_n_u32(255));
  return (ints)vsliq_n_u32(vsliq_n_u32(codes[0], codes[1], 8), vsliq_n_u32(codes[2], codes[3], 8), 16);
}

FORMULA ints multiply_pairs(const int8_t *bytes, ints words) {
  int16x8_t a = vmovl_s8(vld1_s8(bytes)), b = (int16x8_t)words;
  return (ints)vmlal_high_s16(vmull_s16(vget_low_s16(a), vget_low_s16(b)), a, b);
}

#include "loops_gen.h"
