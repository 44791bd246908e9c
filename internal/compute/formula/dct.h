// The 8-point DCT-II in 26 operations, and the filter on its coefficients.
#pragma once
#include "diffusion.h"
#include "interpolate.h"

// cos(4π/16), and tan(kπ/16) for k from 1 to 3.
#define DCT_COS4 0.70710678f
#define DCT_TAN1 0.19891237f
#define DCT_TAN2 0.41421356f
#define DCT_TAN3 0.66817864f

// The square of dct8's coefficient k times this is that of the orthonormal transform.
FORMULA float dct_power_scale(int k) {
  return k % 4 == 0 ? 0.125f : k % 2 == 0 ? 0.21338835f : k == 1 || k == 7 ? 0.24048494f : 0.17283543f;
}

// Transforms v[0], v[step], … v[7·step] in place.
FORMULA void dct8(real *v, int step) {
  real s0 = v[0] + v[7 * step], s1 = v[step] + v[6 * step];
  real s2 = v[2 * step] + v[5 * step], s3 = v[3 * step] + v[4 * step];
  real d0 = v[0] - v[7 * step], d1 = v[step] - v[6 * step];
  real d2 = v[2 * step] - v[5 * step], d3 = v[3 * step] - v[4 * step];
  real a = d0 + DCT_COS4 * (d1 + d2), b = d0 - DCT_COS4 * (d1 + d2);
  real e = d3 + DCT_COS4 * (d1 - d2), f = d3 - DCT_COS4 * (d1 - d2);
  v[0] = (s0 + s3) + (s1 + s2), v[4 * step] = (s0 + s3) - (s1 + s2);
  v[2 * step] = (s0 - s3) + DCT_TAN2 * (s1 - s2), v[6 * step] = DCT_TAN2 * (s0 - s3) - (s1 - s2);
  v[step] = a + DCT_TAN1 * e, v[7 * step] = DCT_TAN1 * a - e;
  v[3 * step] = b - DCT_TAN3 * f, v[5 * step] = DCT_TAN3 * b + f;
}

// Undoes dct8, but for a factor of 8.
FORMULA void idct8(real v[8]) {
  const float k1 = 8 * dct_power_scale(1), k2 = 8 * dct_power_scale(2);
  const float k3 = dct_power_scale(3) / dct_power_scale(1);
  real p = v[0] + v[4], q = v[0] - v[4], r = v[2] + DCT_TAN2 * v[6], s = DCT_TAN2 * v[2] - v[6];
  real a = v[1] + DCT_TAN1 * v[7], e = DCT_TAN1 * v[1] - v[7];
  real b = v[3] + DCT_TAN3 * v[5], f = v[5] - DCT_TAN3 * v[3];
  real t = a - k3 * b, m = e - k3 * f;
  real even[4] = {p + k2 * r, q + k2 * s, q - k2 * s, p - k2 * r};
  real odd[4] = {a + k3 * b, t + m, t - m, e + k3 * f};
  UNROLL for (int i = 0; i < 4; i++) {
    float weight = i % 3 ? k1 * DCT_COS4 : k1;
    v[i] = even[i] + weight * odd[i], v[7 - i] = even[i] - weight * odd[i];
  }
}

// The weight of a block's i-th row or column, over idct8's factor. Those of two overlapping blocks add up.
FORMULA float dct_window(int i) { return (min_int(i, 7 - i) + 2.5f) * (1.0f / 64); }

// Where a plane that is mirrored at its borders has its sample.
FORMULA int mirrored(int at, int length) {
  return clamp_int(at < 0 ? -1 - at : at < length ? at : 2 * length - 1 - at, 0, length - 1);
}

// One over the noise's power in dct8's coefficient (u, v). The floor keeps that finite.
FORMULA float coefficient_precision(const DCTFilter *job, int u, int v) {
  float share = clamp_float((sqrt_float(u * u + v * v) - 2.2f) * (1 / 2.1f), 0, 1);
  float sigma = max_float(lerp_float(job->low_sigma, job->high_sigma, share), 1e-6f);
  return dct_power_scale(u) * dct_power_scale(v) / (sigma * sigma);
}

// Replaces a column of a block, already transformed across, by the part of it that is noise, still
// transformed across. It takes the column's coefficient_precision and one over the block's variance, and
// `first` is 0 for the column of the constant term and 1 for the others.
FORMULA void column_noise(real column[8], real pilot[8], int piloted, const float precision[8],
                          real block_precision, float first) {
  dct8(column, 1);
  if (piloted)
    dct8(pilot, 1);
  UNROLL for (int v = 0; v < 8; v++) {
    real signal = piloted ? pilot[v] : column[v], ratio = signal * (precision[v] * block_precision);
    if (!piloted)
      signal = ratio *= signal;
    column[v] *= rcp_fast(fused(ratio, signal, splat(1)));
  }
  column[0] *= first;
  idct8(column);
}

// What the filter writes for a sample f of its input, which it corrected and then found that noise in.
FORMULA real filtered_sample(const DCTFilter *job, real f, real corrected, real noise) {
  real u = corrected - noise;
  return job->change ? u - f : keep_legal(u, f, splat(job->low), splat(job->high));
}
