// The noise survey. Each lane measures a block of its own; tiles are whole rows, and count blocks.
#pragma once
#include "formula_noise.h"

// Reads the block at (x, y) into one lane.
static void gather_block(real block[64], int lane, const Plane *from, int x, int y) {
  Plane plane = *from;
  if (plane.encoding == ENCODING_UINT8) { // the commonest, without a branch for each sample
    plane.encoding = ENCODING_UINT8;
    UNROLL for (int i = 0; i < 64; i++) block[i][lane] = load_sample(&plane, x + i % 8, y + i / 8);
    return;
  }
  for (int row = 0; row < 8; row++)
    UNROLL for (int column = 0; column < 8; column++) {
      block[8 * row + column][lane] = load_sample(&plane, x + column, y + row);
    }
}

static BlockPower measure_lanes(real block[64]) { return measure_block(block); }

static void tally_noise_tile(const void *arg, Tile tile) {
  const NoiseSurvey *job = arg;
  int spacing = job->spacing;
  real block[64] = {0};
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      int count = min_int(tile.x1 - x, LANES);
      for (int i = 0; i < count; i++)
        gather_block(block, i, &job->in, (x + i) * spacing, y * spacing);
      BlockPower power = measure_lanes(block);
      for (int i = 0; i < count; i++)
        tally_block((NoiseTally *)job->tally, power.low[i], power.middle[i], power.high[i], power.ties[i]);
    }
}

static void conclude_noise_tile(const void *arg, Tile tile) {
  (void)tile;
  const NoiseSurvey *job = arg;
  *(Noise *)job->out = conclude_noise((NoiseTally *)job->tally, job->sigma);
  memset((void *)job->tally, 0, sizeof(NoiseTally));
}

static void measure_blocks_tile(const void *arg, Tile tile) {
  const BlockSurvey *job = arg;
  int spacing = job->spacing;
  real block[64] = {0}, twin[64] = {0};
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      int count = min_int(tile.x1 - x, LANES);
      for (int i = 0; i < count; i++) {
        int left = (x + i) * spacing, top = y * spacing;
        gather_block(block, i, &job->in, left, top);
        if (job->before.addr) {
          find_twin(job, &left, &top);
          gather_block(twin, i, &job->before, left, top);
        }
      }
      BlockPower change = {0};
      if (job->before.addr) {
        for (int k = 0; k < 64; k++)
          twin[k] -= block[k];
        change = measure_lanes(twin);
      }
      BlockPower power = measure_lanes(block);
      for (int i = 0; i < count; i++)
        ((Block *)job->out)[y * tile.x1 + x + i] =
            (Block){block[0][i] / 8,
                    power.ties[i],
                    {power.low[i], power.middle[i], power.high[i]},
                    {change.low[i] / 2, change.middle[i] / 2, change.high[i] / 2},
                    twin[0][i] * twin[0][i] / 2};
    }
}
