// Sampling the denoiser's running mean, and its counts, along a vector of flow.
#pragma once
#include "warp.h"

// The codes at the nearest samples, or zero off the plane.
static real gather_counts(const Plane *count, int x, int y, real u, real v) {
  ints column = nearest_ints(u) + lane_numbers() + x, row = nearest_ints(v) + y;
  int32_t codes[LANES] ALIGNED;
  for (int i = 0; i < LANES; i++)
    codes[i] = is_inside(count, column[i], row[i]) ? row_at(count, row[i])[column[i]] : 0;
  return to_real((ints)load(codes));
}

enum { VECTOR_BYTES = 4 * LANES };

// The same for vectors that are near an anchor and end on the plane. A vector of bytes from each of three
// rows holds all their codes. Those bytes may run on into the next row, which must exist.
FORMULA real near_counts(const Plane *count, int x, int y, real u, real v, Anchor by) {
  int left = x - 1 + by.u[0];
  const uint8_t *middle = row_at(count, y + by.v[0]) + left;
  ints at = nearest_ints(u) + lane_numbers() + (x - left), row = nearest_ints(v);
  real words[3];
  UNROLL for (int k = 0; k < 3; k++) words[k] = pick_early(middle + (k - 1) * count->stride, at >> 2);
  ints word = (ints)choose(row == by.v, words[1], choose(row < by.v, words[0], words[2]));
  return to_real(word >> (at & 3) * 8 & 255);
}

// Returns the history's mean along the vectors, and gives the codes of its counts. Noisy flow crosses whole
// shifts too often for a branch to warp_cubic's four taps to pay.
FORMULA real move_history(const Accumulation *job, int x, int y, const float *us, const float *vs,
                          real *codes) {
  real u = load(us), v = load(vs);
  if (all_lanes(u * u + v * v == 0) && x + LANES <= job->mean.width) {
    *codes = to_real(load_u8(row_at(&job->count, y) + x));
    return load(floats_at(&job->mean, x, y));
  }
  Anchor by = anchor_nearest(u, v, us[LANES / 2], vs[LANES / 2]); // sooner from memory than from a lane
  int inside = holds_square(&job->mean, x - 2 + by.u[0], y - 2 + by.v[0], 5);
  if (__builtin_expect(inside && is_near(by) && job->count.width >= VECTOR_BYTES, 1)) {
    *codes = near_counts(&job->count, x, y, u, v, by);
    return warp_near(&job->mean, x, y, by, 0);
  }
  *codes = gather_counts(&job->count, x, y, u, v);
  return warp_uneven(&job->mean, x, y, u, v);
}
