// The noise estimate. Each lane measures a block of its own; tiles are whole rows, and count blocks.
#pragma once
#include "formula/noise.h"

// The corners of a block for each lane.
typedef struct {
  int x[LANES], y[LANES];
} Corners;

// The corners of `count` blocks of a row from block x on. Further lanes repeat the last.
FORMULA Corners corners_from(int x, int y, int count, int spacing) {
  Corners at;
  for (int i = 0; i < LANES; i++)
    at.x[i] = (x + min_int(i, count - 1)) * spacing, at.y[i] = y * spacing;
  return at;
}

// Adjacent bytes, the commonest layout, reach their lane four at a time.
FORMULA void gather_bytes(real block[64], const Plane *plane, const Corners *at) {
  ints words[16];
  for (int lane = 0; lane < LANES; lane++) {
    const uint8_t *corner = row_at(plane, at->y[lane]) + at->x[lane];
    UNROLL for (int i = 0; i < 16; i++) words[i][lane] =
        ((const u32 *)(corner + i / 2 * plane->stride))[i % 2];
  }
  UNROLL for (int i = 0; i < 64; i++) block[i] = to_real(words[i / 4] >> i % 4 * 8 & 255);
}

static void gather_blocks(real block[64], const Plane *from, const Corners *at) {
  const Plane plane = *from;
  if (plane.encoding == ENCODING_UINT8 && plane.step == 1) {
    gather_bytes(block, &plane, at);
    return;
  }
  for (int lane = 0; lane < LANES; lane++)
    for (int row = 0; row < 8; row++)
      UNROLL for (int column = 0; column < 8; column++) {
        block[8 * row + column][lane] = load_sample(&plane, at->x[lane] + column, at->y[lane] + row);
      }
}

static real tied_lanes(const real block[64]) { return count_ties(block); }
static BlockPower measure_lanes(real block[64]) { return measure_block(block, 1); }

static void bin_noise_tile(const void *arg, Tile tile) {
  const NoiseEstimation *job = arg;
  union {
    NoiseHistogram histogram;
    uint32_t sums[sizeof(NoiseHistogram) / 4];
  } own = {0};
  real block[64];
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      int count = min_int(tile.x1 - x, LANES);
      Corners at = corners_from(x, y, count, job->spacing);
      gather_blocks(block, &job->in, &at);
      real ties = tied_lanes(block);
      BlockPower power = measure_block(block, 0);
      for (int i = 0; i < count; i++)
        bin_block(&own.histogram, power.low[i], power.middle[i], power.high[i], ties[i]);
    }
  for (size_t i = 0; i < sizeof own / 4; i++)
    if (own.sums[i])
      __atomic_fetch_add((uint32_t *)job->histogram + i, own.sums[i], __ATOMIC_RELAXED);
}

static void reduce_noise_tile(const void *arg, Tile tile) {
  (void)tile;
  const NoiseEstimation *job = arg;
  *(Noise *)job->out = noise_from_histogram((NoiseHistogram *)job->histogram);
  memset((void *)job->histogram, 0, sizeof(NoiseHistogram));
}

// @op MeasureBlocks: d.bands(job.Blocks(), 512)
static void measure_blocks_tile(const void *arg, Tile tile) {
  const BlockMeasurement *job = arg;
  real block[64], twin[64] = {0};
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      int count = min_int(tile.x1 - x, LANES);
      Corners at = corners_from(x, y, count, job->spacing);
      gather_blocks(block, &job->in, &at);
      real ties = tied_lanes(block);
      BlockPower change = {0};
      if (job->before.addr) {
        for (int i = 0; i < LANES; i++)
          find_twin(job, &at.x[i], &at.y[i]);
        gather_blocks(twin, &job->before, &at);
        for (int k = 0; k < 64; k++)
          twin[k] -= block[k], block[k] += 0.5f * twin[k];
        remove_shift(twin, block);
        change = measure_lanes(twin);
      }
      BlockPower power = measure_lanes(block);
      for (int i = 0; i < count; i++)
        ((BlockStats *)job->out)[y * tile.x1 + x + i] =
            (BlockStats){block[0][i] / 64,
                         ties[i],
                         {power.low[i], power.middle[i], power.high[i]},
                         {change.low[i] / 2, change.middle[i] / 2, change.high[i] / 2},
                         twin[0][i] * twin[0][i] / 128};
    }
}
