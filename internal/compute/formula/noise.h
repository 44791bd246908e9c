// The noise estimate: what is measured in a block, how blocks are binned, and what follows from that.
#pragma once
#include "dct.h"

// Powers from 2^-6 to 2^34 are binned by their leading bits, four bins to the octave.
enum { POWER_BINS = 160, POWER_BIN_BITS = 21, FIRST_POWER_BIN = (127 - 6) << 2 };

// High-band powers are summed as integers, in units of this share of their bin's power, so that
// the order of the additions cannot matter.
#define POWER_QUANTUM (1.0f / 1024)

typedef struct {
  uint32_t blocks, high; // of the blocks whose low and middle bands fall in this bin
} NoiseBin;

typedef struct {
  NoiseBin usable[POWER_BINS], all[POWER_BINS];
} NoiseHistogram;

// The mean powers of a block's bands.
typedef struct {
  real low, middle, high;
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

// How many samples share a block's darkest or brightest value.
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

// The band of the coefficient (i, j), or −1 for none: by i + j for a NoiseEstimation, and by the radius for a
// BlockStats.
FORMULA int band_of(int i, int j, int radial) {
  int squared = i * i + j * j;
  if (radial)
    return squared < 2 ? -1 : squared <= 10 ? 0 : squared <= 32 ? 1 : 2;
  return i + j == 0 ? -1 : i + j < 4 ? 0 : i + j < 10 ? 1 : 2;
}

// Measures an 8×8 block, which it overwrites. The first sample becomes the sum of all.
FORMULA BlockPower measure_block(real block[64], int radial) {
  real sums[3] = {splat(0), splat(0), splat(0)};
  float counts[3] = {0, 0, 0};
  UNROLL for (int i = 0; i < 8; i++) dct8(block + 8 * i, 1);
  UNROLL for (int i = 0; i < 8; i++) dct8(block + i, 8);
  UNROLL for (int i = 1; i < 64; i++) {
    int band = band_of(i % 8, i / 8, radial);
    if (band >= 0)
      sums[band] += dct_power_scale(i % 8) * dct_power_scale(i / 8) * square(block[i]), counts[band]++;
  }
  BlockPower power = {sums[0] * (1 / counts[0]), sums[1] * (1 / counts[1]), sums[2] * (1 / counts[2])};
  return power;
}

// The slope of a block at a sample, along the axis on which that is at `place` and samples are `step` apart.
FORMULA real block_slope(const real *sample, int place, int step) {
  return place == 0   ? sample[step] - sample[0]
         : place == 7 ? sample[0] - sample[-step]
                      : 0.5f * (sample[step] - sample[-step]);
}

// Takes out of the difference of two blocks what a small shift explains, by least squares on the slopes of
// their mean.
FORMULA void remove_shift(real difference[64], const real mean[64]) {
  real xx = splat(1e-3f), yy = xx, xy = splat(0), xd = xy, yd = xy;
  UNROLL for (int i = 0; i < 64; i++) {
    real x = block_slope(mean + i, i % 8, 1), y = block_slope(mean + i, i / 8, 8);
    xx += x * x, xy += x * y, yy += y * y, xd += x * difference[i], yd += y * difference[i];
  }
  real damping = 0.01f * (xx + yy); // an edge fixes the shift in one direction alone
  xx += damping, yy += damping;
  real u = (yy * xd - xy * yd) / (xx * yy - xy * xy), v = (xx * yd - xy * xd) / (xx * yy - xy * xy);
  UNROLL for (int i = 0; i < 64; i++) {
    difference[i] -= u * block_slope(mean + i, i % 8, 1) + v * block_slope(mean + i, i / 8, 8);
  }
}

FORMULA void bin_block(NoiseHistogram *histogram, float low, float middle, float high, float ties) {
  int bin = power_bin((9 * low + 39 * middle) * (1.0f / 48));
  uint32_t quanta = (int)(min_float(high / bin_power(bin), 64) / POWER_QUANTUM + 0.5f);
  for (int usable = 0; usable <= (ties < 6); usable++) {
    NoiseBin *bins = usable ? histogram->usable : histogram->all;
    add_to_bin(&bins[bin].blocks, 1);
    add_to_bin(&bins[bin].high, quanta);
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

FORMULA Noise noise_from_histogram(const NoiseHistogram *histogram) {
  int usable = count_blocks(histogram->usable), all = count_blocks(histogram->all);
  Noise noise = {sqrt_float(20 * usable >= all ? quiet_power(histogram->usable, usable)
                                               : quiet_power(histogram->all, all))};
  return noise;
}

// Moves the corner of a block to that of its twin.
FORMULA void find_twin(const BlockMeasurement *job, int *x, int *y) {
  int column = (*x + 4) / MOTION_BLOCK, row = (*y + 4) / MOTION_BLOCK;
  *x = clamp_int(*x + round_int(*floats_at(&job->motion.u, column, row)), 0, job->in.width - 8);
  *y = clamp_int(*y + round_int(*floats_at(&job->motion.v, column, row)), 0, job->in.height - 8);
}
