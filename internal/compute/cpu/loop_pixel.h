// Copy and Mix.
#pragma once
#include "rows.h"

// @op Copy: d.bands(job.Out.Size(), 1)
static void copy_tile(const void *arg, Tile tile) {
  const Copy *job = arg;
  int changed = 0, n = tile.x1 - tile.x0;
  for (int y = tile.y0; y < tile.y1; y++) {
    uint8_t *to = row_at(&job->out, y) + tile.x0, *from = row_at(&job->in, y) + tile.x0;
    changed = changed || (job->changed && memcmp(to, from, n));
    memcpy(to, from, n);
  }
  if (changed)
    __atomic_store_n((uint32_t *)job->changed, 1, __ATOMIC_RELAXED);
}

// Turns a row of adjacent bytes into floats, if that is all the job asks. Returns how many it wrote.
FORMULA int widen_bytes(const Mix *job, int y) {
  if (job->in[1].addr || job->out[1].addr || !job->in[0].addr || !is_layout(&job->in[0], ENCODING_UINT8, 1) ||
      !is_layout(&job->out[0], ENCODING_FLOAT32, 4))
    return 0;
  const uint8_t *from = row_at(&job->in[0], y);
  float *to = floats_at(&job->out[0], 0, y), gain = job->matrix[0][0], offset = job->matrix[0][3];
  int n = job->out[0].width / LANES * LANES;
  for (int i = 0; i < n; i += LANES)
    store(to + i, gain * to_real(load_u8(from + i)) + offset);
  return n;
}

// Tiles are whole rows.
// @op Mix: d.bands(job.Out[0].Size(), 4)
static void mix_tile(const void *arg, Tile tile) {
  const Mix *job = arg;
  Row in[3] = {0}, out;
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = widen_bytes(job, y); x < tile.x1; x += TILE_WIDTH) {
      int n = min_int(tile.x1 - x, TILE_WIDTH);
      for (int c = 0; c < 3 && job->in[c].addr; c++)
        load_span(in[c].at, &job->in[c], x, y, n);
      for (int c = 0; c < 3 && job->out[c].addr; c++) {
        const float *m = job->matrix[c], weights[4] = {m[0], m[1], m[2], m[3]};
        for (int i = 0; i < n; i += LANES)
          store(out.at + i, mix(weights, load(in[0].at + i), load(in[1].at + i), load(in[2].at + i)));
        store_span(&job->out[c], x, y, n, out.at);
      }
    }
}
