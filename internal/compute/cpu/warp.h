// Cubic sampling of a plane along a vector of flow.
#pragma once
#include "access.h"

// Each lane loads its own 4×4 samples and sums their rows; a transposition then lines up the columns.
FORMULA real scatter(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  u = clamp_real(u, -LONGEST_VECTOR, LONGEST_VECTOR), v = clamp_real(v, -LONGEST_VECTOR, LONGEST_VECTOR);
  real whole_u = floor_real(u), whole_v = floor_real(v), across[4], down[4];
  cubic_weights(kernel, u - whole_u, across);
  cubic_weights(kernel, v - whole_v, down);
  ints left = to_ints(whole_u) + lane_numbers() + (x - 1), top = to_ints(whole_v) + (y - 1);
  int width = plane->width, height = plane->height, stride = plane->stride / 4;
  float sums[4 * LANES] ALIGNED;
  for (int i = 0; i < LANES; i++) {
    quad sum = {0};
    if (left[i] >= 0 && left[i] + 4 <= width && top[i] >= 0 && top[i] + 4 <= height) {
      const float *corner = floats_at(plane, left[i], top[i]);
      UNROLL for (int j = 0; j < 4; j++) sum += down[j][i] * *(const quad *)(corner + j * stride);
    } else {
      int at[4];
      UNROLL for (int k = 0; k < 4; k++) at[k] = clamp_int(left[i] + k, 0, width - 1);
      UNROLL for (int j = 0; j < 4; j++) {
        const float *row = floats_at(plane, 0, clamp_int(top[i] + j, 0, height - 1));
        sum += down[j][i] * (quad){row[at[0]], row[at[1]], row[at[2]], row[at[3]]};
      }
    }
    *(quad *)(sums + 4 * i) = sum;
  }
  real taps[4];
  load_phases(taps, sums);
  return across[0] * taps[0] + across[1] * taps[1] + across[2] * taps[2] + across[3] * taps[3];
}

static real warp_scattered(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  return kernel == SHARP ? scatter(SHARP, plane, x, y, u, v) : scatter(CATMULL_ROM, plane, x, y, u, v);
}

// The weights of the samples from −2 to 2, for a place from −1 to 1.
FORMULA void five_weights(Cubic kernel, real place, real w[5]) {
  real four[4];
  cubic_weights(kernel, abs_real(place), four);
  ints back = place < 0;
  w[0] = (real)(back & (ints)four[3]), w[4] = (real)(~back & (ints)four[3]), w[2] = four[1];
  w[1] = choose(back, four[2], four[0]), w[3] = choose(back, four[0], four[2]);
}

// The weighted sum of taps×rows samples, with the first lane's corner at (left, top).
FORMULA real filter_taps(const Plane *plane, int left, int top, int taps, int rows, const real *across,
                         const real *down, int at_border) {
  real sums[2]; // of the even and the odd rows, so that neither waits for the other
  UNROLL for (int j = 0; j < rows; j++) {
    const float *row = at_border ? nearest_row(plane, top + j)
                                 : opaque(floats_at(plane, left, top) + j * (plane->stride >> 2));
    real line = splat(0);
    UNROLL for (int i = 0; i < taps; i++) {
      real term = across[i] * (at_border ? fetch_at_border(row, left + i, plane->width) : load(row + i));
      line = i ? line + term : term;
    }
    sums[j % 2] = j > 1 ? sums[j % 2] + down[j] * line : down[j] * line;
  }
  return sums[0] + sums[1];
}

FORMULA int holds_square(const Plane *plane, int left, int top, int taps) {
  int right = plane->width - (left + LANES + taps - 1), bottom = plane->height - (top + taps);
  return (left | top | right | bottom) >= 0;
}

// A whole shift for all lanes, and what each lane's vector has beyond it.
typedef struct {
  ints u, v;
  real s, t;
} Anchor;

FORMULA Anchor anchor_nearest(real u, real v, float shift_u, float shift_v) {
  ints whole_u = nearest_ints(splat(shift_u)), whole_v = nearest_ints(splat(shift_v));
  return (Anchor){whole_u, whole_v, u - to_real(whole_u), v - to_real(whole_v)};
}

// Its shift is the middle lane's vector, less `bias`, and rounded.
FORMULA Anchor anchor_of(real u, real v, float bias) {
  return anchor_nearest(u, v, u[LANES / 2] - bias, v[LANES / 2] - bias);
}

// Whether every lane is within a sample of the shift, so that plain loads serve them all. A NaN is not.
FORMULA int is_near(Anchor by) { return all_lanes((abs_real(by.s) <= 1) & (abs_real(by.t) <= 1)); }

FORMULA real warp_near(Cubic kernel, const Plane *plane, int x, int y, Anchor by, int at_border) {
  real across[5], down[5];
  five_weights(kernel, by.s, across);
  five_weights(kernel, by.t, down);
  return filter_taps(plane, x - 2 + by.u[0], y - 2 + by.v[0], 5, 5, across, down, at_border);
}

FORMULA real warp_uneven(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  Anchor by = anchor_of(u, v, 0);
  if (!is_near(by) || plane->width < LANES)
    return warp_scattered(kernel, plane, x, y, u, v);
  return holds_square(plane, x - 2 + by.u[0], y - 2 + by.v[0], 5) ? warp_near(kernel, plane, x, y, by, 0)
                                                                  : warp_near(kernel, plane, x, y, by, 1);
}

static real warp_uneven_sharp(const Plane *plane, int x, int y, real u, real v) {
  return warp_uneven(SHARP, plane, x, y, u, v);
}

static real warp_uneven_soft(const Plane *plane, int x, int y, real u, real v) {
  return warp_uneven(CATMULL_ROM, plane, x, y, u, v);
}

#if LANES == 16
// Two vectors hold all that the lanes need of a row, and each lane picks its own. So u may vary, and no
// branch is hard to foresee.
FORMULA real warp_cubic(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  enum { SLACK = 6 }; // columns by which a lane may differ from the middle one
  Anchor by = anchor_of(u, v, 0);
  if (__builtin_expect(!all_lanes((abs_real(by.s) < SLACK) & (abs_real(by.t) <= 1)), 0))
    return (kernel == SHARP ? warp_uneven_sharp : warp_uneven_soft)(plane, x, y, u, v);
  int left = x - 1 - SLACK + by.u[0], top = y - 2 + by.v[0];
  if (__builtin_expect((left | top | (plane->width - 2 * LANES - left) | (plane->height - 5 - top)) < 0, 0))
    return (kernel == SHARP ? warp_uneven_sharp : warp_uneven_soft)(plane, x, y, u, v);
  ints aside = nearest_ints(by.s - 0.5f), first = aside + SLACK + lane_numbers();
  real across[4], down[5], sums[2];
  cubic_weights(kernel, by.s - to_real(aside), across);
  five_weights(kernel, by.t, down);
  UNROLL for (int j = 0; j < 5; j++) {
    const float *row = floats_at(plane, left, top) + j * (plane->stride >> 2);
    real low = load(row), high = load(row + LANES), line = across[0] * permute_two(low, high, first);
    UNROLL for (int i = 1; i < 4; i++) line += across[i] * permute_two(low, high, first + i);
    sums[j % 2] = j > 1 ? sums[j % 2] + down[j] * line : down[j] * line;
  }
  return sums[0] + sums[1];
}
#else
// Flow is mostly smooth. Where all lanes lie between the same two whole shifts, four taps are enough.
FORMULA real warp_cubic(Cubic kernel, const Plane *plane, int x, int y, real u, real v) {
  Anchor by = anchor_of(u, v, 0.5f);
  if (!all_lanes((by.s * (1 - by.s) >= 0) & (by.t * (1 - by.t) >= 0))) // which also turns away a NaN
    return (kernel == SHARP ? warp_uneven_sharp : warp_uneven_soft)(plane, x, y, u, v);
  int left = x - 1 + by.u[0], top = y - 1 + by.v[0];
  if (!holds_square(plane, left, top, 4))
    return (kernel == SHARP ? warp_uneven_sharp : warp_uneven_soft)(plane, x, y, u, v);
  real across[4], down[4];
  cubic_weights(kernel, by.s, across);
  cubic_weights(kernel, by.t, down);
  return filter_taps(plane, left, top, 4, 4, across, down, 0);
}
#endif
