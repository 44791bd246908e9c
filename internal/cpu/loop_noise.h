// The noise survey. Each lane measures a block of its own; tiles count blocks, not samples.
#pragma once
#include "formula_noise.h"

FORMULA void gather_blocks(real block[64], Plane plane, int x, int y, int spacing, int count) {
  for (int row = 0; row < 8; row++)
    for (int lane = 0; lane < count; lane++)
      UNROLL for (int column = 0; column < 8; column++) {
        block[8 * row + column][lane] = load_sample(&plane, x + lane * spacing + column, y + row);
      }
}

static void tally_noise_tile(const void *arg, Tile tile) {
  const NoiseSurvey *job = arg;
  int spacing = job->spacing;
  real block[64] = {0};
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      int count = min_int(tile.x1 - x, LANES);
      gather_blocks(block, job->in, x * spacing, y * spacing, spacing, count);
      BlockPower power = measure_block(block);
      for (int i = 0; i < count; i++)
        tally_block((NoiseTally *)job->tally, power.lower[i], power.middle[i], power.high[i], power.ties[i]);
    }
}

static void conclude_noise_tile(const void *arg, Tile tile) {
  (void)tile;
  const NoiseSurvey *job = arg;
  *(Noise *)job->out = conclude_noise((NoiseTally *)job->tally, job->sigma);
  memset((void *)job->tally, 0, sizeof(NoiseTally));
}
