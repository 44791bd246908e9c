// The noise survey: what is measured in a block, how blocks are tallied, and what follows from that.
#pragma once
#include "formula_interpolate.h"

// Powers from 2^-6 to 2^34 are binned by their leading bits, four bins to the octave.
enum { POWER_BINS = 160, POWER_BIN_BITS = 21, FIRST_POWER_BIN = (127 - 6) << 2 };

// High-band powers are summed as integers, in units of this share of their bin's power, so that
// the order of the additions cannot matter.
#define POWER_QUANTUM (1.0f / 1024)

typedef struct {
  uint32_t blocks, high; // of the blocks whose low and middle bands fall in this bin
  uint32_t middle;       // the blocks whose middle band does
} NoiseBin;

typedef struct {
  NoiseBin usable[POWER_BINS], all[POWER_BINS];
} NoiseTally;

// The mean powers of a block's bands, and how many samples share its darkest or brightest value.
typedef struct {
  real low, middle, high, ties;
} BlockPower;

FORMULA int power_bin(float power) {
  int32_t bits;
  __builtin_memcpy(&bits, &power, 4);
  return clamp_int((bits >> POWER_BIN_BITS) - FIRST_POWER_BIN, 0, POWER_BINS - 1);
}

// The power in the middle of a bin.
FORMULA float bin_power(int bin) {
  int32_t bits = (bin + FIRST_POWER_BIN) << POWER_BIN_BITS | 1 << (POWER_BIN_BITS - 1);
  float power;
  __builtin_memcpy(&power, &bits, 4);
  return power;
}

// The orthonormal DCT-II of v[0], v[step], … v[7·step], in place.
FORMULA void dct8(real *v, int step) {
  const float c1 = 0.49039264f, c2 = 0.46193977f, c3 = 0.41573481f, c4 = 0.35355339f;
  const float c5 = 0.27778512f, c6 = 0.19134172f, c7 = 0.09754516f;
  real s0 = v[0] + v[7 * step], s1 = v[step] + v[6 * step];
  real s2 = v[2 * step] + v[5 * step], s3 = v[3 * step] + v[4 * step];
  real d0 = v[0] - v[7 * step], d1 = v[step] - v[6 * step];
  real d2 = v[2 * step] - v[5 * step], d3 = v[3 * step] - v[4 * step];
  v[0] = c4 * ((s0 + s3) + (s1 + s2));
  v[4 * step] = c4 * ((s0 + s3) - (s1 + s2));
  v[2 * step] = c2 * (s0 - s3) + c6 * (s1 - s2);
  v[6 * step] = c6 * (s0 - s3) - c2 * (s1 - s2);
  v[step] = c1 * d0 + c3 * d1 + c5 * d2 + c7 * d3;
  v[3 * step] = c3 * d0 - c7 * d1 - c1 * d2 - c5 * d3;
  v[5 * step] = c5 * d0 - c1 * d1 + c7 * d2 + c3 * d3;
  v[7 * step] = c7 * d0 - c5 * d1 + c3 * d2 - c1 * d3;
}

FORMULA real count_ties(const real block[64]) {
  real darkest = block[0], brightest = block[0], dark = splat(0), bright = splat(0);
  UNROLL for (int i = 1; i < 64; i++) {
    darkest = min_real(darkest, block[i]);
    brightest = max_real(brightest, block[i]);
  }
  UNROLL for (int i = 0; i < 64; i++) {
    dark += choose(block[i] == darkest, splat(1), splat(0));
    bright += choose(block[i] == brightest, splat(1), splat(0));
  }
  return max_real(dark, bright);
}

// Measures an 8×8 block, which it overwrites.
FORMULA BlockPower measure_block(real block[64]) {
  real ties = count_ties(block), low = splat(0), middle = splat(0), high = splat(0);
  UNROLL for (int i = 0; i < 8; i++) dct8(block + 8 * i, 1);
  UNROLL for (int i = 0; i < 8; i++) dct8(block + i, 8);
  UNROLL for (int i = 1; i < 64; i++) {
    int frequency = i / 8 + i % 8;
    real power = block[i] * block[i];
    if (frequency < 4)
      low += power;
    else if (frequency < 10)
      middle += power;
    else
      high += power;
  }
  BlockPower power = {low * (1.0f / 9), middle * (1.0f / 39), high * (1.0f / 15), ties};
  return power;
}

FORMULA void tally_block(NoiseTally *tally, float low, float middle, float high, float ties) {
  int bin = power_bin((9 * low + 39 * middle) * (1.0f / 48));
  uint32_t quanta = (int)(min_float(high / bin_power(bin), 64) / POWER_QUANTUM + 0.5f);
  for (int usable = 0; usable <= (ties < 6); usable++) {
    NoiseBin *bins = usable ? tally->usable : tally->all;
    add_to_tally(&bins[bin].blocks, 1);
    add_to_tally(&bins[bin].high, quanta);
    add_to_tally(&bins[power_bin(middle)].middle, 1);
  }
}

FORMULA int count_blocks(const NoiseBin *bins) {
  int blocks = 0;
  for (int bin = 0; bin < POWER_BINS; bin++)
    blocks += bins[bin].blocks;
  return blocks;
}

// The mean high-band power of the quietest tenth of the blocks, and of no fewer than eight.
FORMULA float quiet_power(const NoiseBin *bins, int blocks) {
  float wanted = min_float(max_float(0.1f * blocks, 8), blocks), missing = wanted, sum = 0;
  for (int bin = 0; bin < POWER_BINS && missing > 0; bin++) {
    if (!bins[bin].blocks)
      continue;
    float taken = min_float(bins[bin].blocks, missing);
    sum += taken / bins[bin].blocks * bins[bin].high * (POWER_QUANTUM * bin_power(bin));
    missing -= taken;
  }
  return blocks ? sum / wanted : 0;
}

FORMULA Noise conclude_noise(const NoiseTally *tally, float given_sigma) {
  int usable = count_blocks(tally->usable), all = count_blocks(tally->all);
  const NoiseBin *bins = 20 * usable >= all ? tally->usable : tally->all;
  int blocks = 20 * usable >= all ? usable : all;
  float sigma = given_sigma < 0 ? sqrt_float(quiet_power(bins, blocks)) : given_sigma, share = 0;
  for (int bin = 0; bin < POWER_BINS; bin++)
    if (bins[bin].middle)
      share += bins[bin].middle * min_float(sigma * sigma / bin_power(bin), 1);
  Noise noise = {0.85f * sigma * (blocks ? share / blocks : 1), sigma};
  return noise;
}

// The corner of the twin of the block at (x, y).
FORMULA void find_twin(const BlockSurvey *job, int *x, int *y) {
  const Motion *m = &job->motion;
  float across = (*x + 4) * m->scale_x - 0.5f, down = (*y + 4) * m->scale_y - 0.5f;
  *x = clamp_int(*x + round_int(bilinear(&m->vectors.u, across, down) / m->scale_x), 0, job->in.width - 8);
  *y = clamp_int(*y + round_int(bilinear(&m->vectors.v, across, down) / m->scale_y), 0, job->in.height - 8);
}
