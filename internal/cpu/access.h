// What the point and team operations need, on vectors.
#pragma once
#include "formula_interpolate.h"

FORMULA real columns(int x) { return to_real(lane_numbers() + x); }

static real fetch_at_border(const float *row, int x, int width) {
  real values;
  for (int i = 0; i < LANES; i++)
    values[i] = row[clamp_int(x + i, 0, width - 1)];
  return values;
}

FORMULA real fetch(const Plane *plane, int x, int y) {
  const float *row = floats_at(plane, 0, clamp_int(y, 0, plane->height - 1));
  if (__builtin_expect(x >= 0 && x + LANES <= plane->width, 1))
    return load(row + x);
  return fetch_at_border(row, x, plane->width);
}

FORMULA void put(const Plane *plane, int x, int y, real values) {
  if (__builtin_expect(x + LANES <= plane->width, 1))
    store(floats_at(plane, x, y), values);
  else
    memcpy(floats_at(plane, x, y), &values, 4 * (plane->width - x));
}

typedef float quad __attribute__((vector_size(16), aligned(1), may_alias));

// Each lane loads its own 4×4 samples and sums their rows; a transposition then lines up the columns.
static real warp_scattered(const Plane *plane, int x, int y, real u, real v) {
  u = clamp_real(u, -LONGEST_VECTOR, LONGEST_VECTOR), v = clamp_real(v, -LONGEST_VECTOR, LONGEST_VECTOR);
  real whole_u = floor_real(u), whole_v = floor_real(v), across[4], down[4];
  cubic_weights(u - whole_u, across);
  cubic_weights(v - whole_v, down);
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
  real a = load(sums), b = load(sums + LANES), c = load(sums + 2 * LANES), d = load(sums + 3 * LANES);
  real even_ab = evens(a, b), even_cd = evens(c, d), odd_ab = odds(a, b), odd_cd = odds(c, d);
  return across[0] * evens(even_ab, even_cd) + across[1] * evens(odd_ab, odd_cd) +
         across[2] * odds(even_ab, even_cd) + across[3] * odds(odd_ab, odd_cd);
}

// The weights of the samples from −2 to 2, for a place from −1 to 1.
FORMULA void five_weights(real place, real w[5]) {
  real four[4];
  cubic_weights(abs_real(place), four);
  ints back = place < 0;
  w[0] = (real)(back & (ints)four[3]), w[4] = (real)(~back & (ints)four[3]), w[2] = four[1];
  w[1] = choose(back, four[2], four[0]), w[3] = choose(back, four[0], four[2]);
}

// Flow is mostly smooth. Where all lanes lie within a sample of one whole shift, plain loads serve them all.
FORMULA real warp_cubic(const Plane *plane, int x, int y, real u, real v) {
  real whole_u = splat(round_real(u)[LANES / 2]), whole_v = splat(round_real(v)[LANES / 2]);
  int left = x - 2 + (int)whole_u[0], top = y - 2 + (int)whole_v[0];
  if (!all_lanes(max_real(abs_real(u - whole_u), abs_real(v - whole_v)) <= 1) || left < 0 ||
      left + LANES + 4 > plane->width)
    return warp_scattered(plane, x, y, u, v);
  real across[5], down[5], sum = splat(0);
  five_weights(u - whole_u, across);
  five_weights(v - whole_v, down);
  int tall = top >= 0 && top + 5 <= plane->height;
  UNROLL for (int j = 0; j < 5; j++) {
    const float *row = floats_at(
        plane, left, __builtin_expect(tall, 1) ? top + j : clamp_int(top + j, 0, plane->height - 1));
    real line = across[0] * load(row);
    UNROLL for (int i = 1; i < 5; i++) line += across[i] * load(row + i);
    sum += down[j] * line;
  }
  return sum;
}

enum { TEAM = 1 };
FORMULA int team_lane(void) { return 0; }
FORMULA float team_sum(float value) { return value; }
FORMULA float team_min(float value) { return value; }

FORMULA float patch_cost(const float *a, int a_stride, const float *b, int b_stride, float gain,
                         float offset) {
  enum { WIDE = LANES < 8 ? 4 : 8 };
  typedef float run __attribute__((vector_size(4 * WIDE), aligned(1), may_alias));
  union {
    run whole;
    quad parts[WIDE / 4];
  } sums[2] = {0};
  UNROLL for (int y = 0; y < 8; y++) {
    UNROLL for (int x = 0; x < 8; x += WIDE) {
      run error =
          gain * *(const run *)(b + y * b_stride + x) + (offset - *(const run *)(a + y * a_stride + x));
      sums[y % 2].whole += error * error;
    }
  }
  sums[0].whole += sums[1].whole;
  quad sum = sums[0].parts[0];
  for (int i = 1; i < WIDE / 4; i++)
    sum += sums[0].parts[i];
  return ((sum[0] + sum[2]) + (sum[1] + sum[3])) * (1.0f / 64);
}
