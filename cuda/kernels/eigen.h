// Shrink and Project.
#pragma once
#include "access.h"
#include "window.h"
#include "formula/shrink.h"

// One output sample, by that many threads side by side.
template <int THREADS_EACH> FORMULA void shrink_at(const Shrinking &job, int x, int y) {
  Footprint across = footprint(x, job.out.width, job.left, job.width, job.in.width);
  Footprint down = footprint(y, job.out.height, job.top, job.height, job.in.height);
  int lane = lane_index() % THREADS_EACH;
  float sum = 0, total = 0;
  with_encoding(
      job.in, [&](const Plane &in) __attribute__((always_inline)) {
        for (int j = down.first; j < down.end; j++)
          for (int i = across.first + lane; i < across.end; i += THREADS_EACH) {
            float weight = footprint_weight(down, j) * footprint_weight(across, i);
            sum += weight * load_sample(&in, i, j), total += weight;
          }
      });
  if (THREADS_EACH > 1)
    sum = team_sum(sum), total = team_sum(total);
  if (lane == 0)
    store_sample(&job.out, x, y, job.gain * sum / total + job.offset);
}

KERNEL(shrink_little, Shrinking, THREADS) {
  each_plain(
      own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) { shrink_at<1>(job, x, y); });
}

// A warp for each output sample.
KERNEL(shrink_much, Shrinking, THREADS) {
  int x = WARPS * own_tile().column + warp_index();
  if (x < job.out.width)
    shrink_at<TEAM>(job, x, own_tile().row);
}

template <class T> struct alignas(16) Sixteen {
  T values[16];
};

// A warp multiplies one run of one row, 16 samples a lane at a time, and adds that to the zeroed output.
KERNEL(project, Projection, THREADS) {
  int row = WARPS * own_tile().column + warp_index(), start = PROJECTED_RUN * own_tile().row;
  if (row > job.rows)
    return;
  const int16_t *picture = (const int16_t *)memory_at(job.picture);
  const int8_t *weights = (const int8_t *)memory_at(job.matrix) + row * job.length;
  long long sum = 0;
  for (int i = start + 16 * lane_index(); i < min_int(start + PROJECTED_RUN, job.length); i += 16 * TEAM) {
    Sixteen<int16_t> samples = *(const Sixteen<int16_t> *)(picture + i);
    if (row == job.rows) {
      UNROLL for (int k = 0; k < 16; k++) sum += samples.values[k] * samples.values[k];
      continue;
    }
    Sixteen<int8_t> factors = *(const Sixteen<int8_t> *)(weights + i);
    int part = 0;
    UNROLL for (int k = 0; k < 16; k++) part += factors.values[k] * samples.values[k];
    sum += part;
  }
  int high = sum >> 20, low = sum & 0xfffff;
  UNROLL for (int lanes = TEAM / 2; lanes; lanes /= 2) high += shuffle_xor(high, lanes),
      low += shuffle_xor(low, lanes);
  if (lane_index() == 0)
    atomicAdd((unsigned long long *)memory_at(job.out) + row, (unsigned long long)(high * (1ll << 20) + low));
}
