// Halve and Resample. Neighboring threads read the same samples, which the L1 cache serves.
#pragma once
#include "access.h"
#include "window.h"

FORMULA void halve_tile(const Halving &job, Tile tile) {
  const float taps[4] = {job.outer, 0.5f - job.outer, 0.5f - job.outer, job.outer};
  with_encoding(
      job.in, [&](const Plane &in) __attribute__((always_inline)) {
        each_plain(
            tile, job.out, [&](int x, int y) __attribute__((always_inline)) {
              float sum = 0;
              UNROLL for (int j = 0; j < 4; j++) {
                int row = clamp_int(2 * y + j - 1, 0, in.height - 1);
                UNROLL for (int i = 0; i < 4; i++) {
                  sum += taps[j] * taps[i] * load_sample(&in, clamp_int(2 * x + i - 1, 0, in.width - 1), row);
                }
              }
              store_sample(&job.out, x, y, job.gain * sum);
            });
      });
}

struct alignas(8) FloatPair {
  float u, v;
};

FORMULA void resample_tile(const Resampling &job, Tile tile) {
  float factor = read_factor(job.factor);
  bool paired = job.out[0].encoding == ENCODING_FLOAT32 && job.out[1].addr == job.out[0].addr + 4 &&
                (job.out[0].addr | job.out[0].stride | job.out[0].step) % 8 == 0;
  each_plain(
      tile, job.out[0], [&](int x, int y) __attribute__((always_inline)) {
        Between across = resampled(x, job.scale_x, job.in[0].width),
                down = resampled(y, job.scale_y, job.in[0].height);
        float values[2] = {};
        UNROLL for (int c = 0; c < 2; c++) {
          const Plane *in = &job.in[c];
          if (in->addr)
            values[c] = factor * job.gain[c] *
                        lerp_float(lerp_float(load_sample(in, across.first, down.first),
                                              load_sample(in, across.second, down.first), across.share),
                                   lerp_float(load_sample(in, across.first, down.second),
                                              load_sample(in, across.second, down.second), across.share),
                                   down.share);
        }
        if (paired) {
          *(FloatPair *)(row_at(&job.out[0], y) + x * job.out[0].step) = {values[0], values[1]};
          return;
        }
        UNROLL for (int c = 0; c < 2; c++) {
          if (job.in[c].addr)
            store_sample(&job.out[c], x, y, values[c]);
        }
      });
}

// @op Halve: plain(job.Out)
KERNEL(halve_plane, Halving, THREADS) { halve_tile(job, own_tile()); }

// @op Resample: plain(job.Out[0])
KERNEL(resample_planes, Resampling, THREADS) { resample_tile(job, own_tile()); }

// @step Halve
FORMULA void halve_step(const Halving &job, Tile tile, FlowWindows &) { halve_tile(job, tile); }

// @step Resample
FORMULA void resample_step(const Resampling &job, Tile tile, FlowWindows &) { resample_tile(job, tile); }
