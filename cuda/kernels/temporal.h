// Accumulate and Weigh.
#pragma once
#include "access.h"
#include "window.h"
#include "formula_temporal.h"

// Sets the vector that a sample follows, and returns its wariness.
FORMULA float motion_at(const Accumulation &job, int x, int y, float &u, float &v) {
  const Motion &m = job.motion;
  float across = (x + 0.5f) * m.scale_x - 0.5f, down = (y + 0.5f) * m.scale_y - 0.5f;
  u = bilinear(&m.vectors.u, across, down), v = bilinear(&m.vectors.v, across, down);
  float share = moving_share(u * u + v * v, job.still);
  Between rows = between(down, m.vectors.v.height);
  float du_dx = (bilinear(&m.vectors.u, across + m.scale_x, down) - u) / m.scale_x;
  float dv_dy = bilinear(&m.vectors.v, across, rows.second) - bilinear(&m.vectors.v, across, rows.first);
  u *= share / m.scale_x, v *= share / m.scale_y;
  return wariness(&job, share, du_dx, dv_dy);
}

// A tile's moved means, their counts and the new frame's differences from them wait in shared memory
// for the 5×5 sums.
KERNEL(accumulate, Accumulation, THREADS) {
  __shared__ Window<LINEAR_ROWS> means, frames, differences;
  View<LINEAR_ROWS> view(own_tile(), ACCUMULATION_HALO);
  _Pragma("GCC unroll 1") for (int i = thread_index(); i < LINEAR_ROWS * WINDOW_COLUMNS; i += THREADS) {
    int x = i % WINDOW_COLUMNS, y = i / WINDOW_COLUMNS;
    int px = clamp_int(view.left + x, 0, job.f.width - 1), py = clamp_int(view.top + y, 0, job.f.height - 1);
    float u, v;
    motion_at(job, px, py, u, v);
    float mean = u == 0 && v == 0 ? float_at(job.mean, px, py) : warp_cubic(&job.mean, px, py, u, v);
    int cx = px + round_int(u), cy = py + round_int(v);
    means.at(x, y) = mean = job.gain * mean + job.offset;
    frames.at(x, y) = moved_frames(is_inside(&job.count, cx, cy) ? row_at(&job.count, cy)[cx] : 0, u, v);
    differences.at(x, y) = load_sample(&job.f, px, py) - mean;
  }
  __syncthreads();
  _Pragma("GCC unroll 1") for (int i = thread_index(); i < LINEAR_ROWS * WINDOW_COLUMNS; i += THREADS) {
    int x = i % WINDOW_COLUMNS, y = i / WINDOW_COLUMNS;
    if (!view.yields(job.f, x, y))
      continue;
    float sum = 0, squares = 0, mean = means.at(x, y);
    UNROLL for (int k = 0; k < 25; k++) {
      float difference = differences.at(x + k % 5 - 2, y + k / 5 - 2);
      sum += difference, squares += difference * difference;
    }
    float u, v, wary = motion_at(job, view.left + x, view.top + y, u, v);
    float count = join_frame(&job, &mean, frames.at(x, y), wary, differences.at(x, y), sum, squares,
                             noise_scale(&job, mean, sum));
    float_at(job.out_mean, view.left + x, view.top + y) = mean;
    store_sample(&job.out_count, view.left + x, view.top + y, count_code(count));
  }
}

KERNEL(weigh, Weighing, THREADS) {
  each_plain(own_tile(), job.out, [&](int x, int y) {
    float count = job.count.addr ? load_sample(&job.count, x, y) : 1;
    store_sample(&job.out, x, y, shaded_weight(job.shading, load_sample(&job.level, x, y), count));
  });
}
