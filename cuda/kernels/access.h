// What the point and team operations need, for one sample a thread and one warp a team.
#pragma once
#include "pixel.h"
#include "formula/interpolate.h"

FORMULA real columns(int x) { return x; }
FORMULA real fetch(const Plane *plane, int x, int y) { return nearest_float(plane, x, y); }
FORMULA void put(const Plane *plane, int x, int y, real value) { *floats_at(plane, x, y) = value; }

FORMULA real warp_cubic(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  u = clamp_float(u, -LONGEST_VECTOR, LONGEST_VECTOR), v = clamp_float(v, -LONGEST_VECTOR, LONGEST_VECTOR);
  int whole_u = floor_int(u), whole_v = floor_int(v), at[4], width = plane->width, height = plane->height;
  float across[4], down[4], sum = 0;
  cubic_weights(kernel, u - whole_u, across);
  cubic_weights(kernel, v - whole_v, down);
  UNROLL for (int i = 0; i < 4; i++) at[i] = clamp_int(x + whole_u + i - 1, 0, width - 1);
  UNROLL for (int j = 0; j < 4; j++) {
    const float *row = floats_at(plane, 0, clamp_int(y + whole_v + j - 1, 0, height - 1));
    sum += down[j] * (across[0] * row[at[0]] + across[1] * row[at[1]] + across[2] * row[at[2]] +
                      across[3] * row[at[3]]);
  }
  return sum;
}

template <class Job, void (*at)(const Job *, int, int)>
FORMULA void point_tile(const void *job, const Plane &area, Tile tile) {
  each_plain(
      tile, area, [&](int x, int y) __attribute__((always_inline)) { at((const Job *)job, x, y); });
}

enum { TEAM = 32 };
FORMULA int team_lane() { return lane_index(); }

FORMULA float team_sum(float value) {
  UNROLL for (int lanes = TEAM / 2; lanes; lanes /= 2) value += shuffle_xor(value, lanes);
  return value;
}

FORMULA float team_min(float value) {
  UNROLL for (int lanes = TEAM / 2; lanes; lanes /= 2) value = min_float(value, shuffle_xor(value, lanes));
  return value;
}

// The lanes of a warp hold neighboring candidates, so they share `a` and read `b` side by side.
FORMULA float patch_cost(const float *a, int a_stride, const float *b, int b_stride, float gain,
                         float offset) {
  float sum = 0;
  NO_UNROLL for (int y = 0; y < 8; y++, a += a_stride, b += b_stride) {
    UNROLL for (int x = 0; x < 8; x++) sum += square(gain * b[x] + (offset - a[x]));
  }
  return sum * (1.0f / 64);
}
