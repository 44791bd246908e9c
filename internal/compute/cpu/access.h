// What the point and team operations need, on vectors.
#pragma once
#include "formula/interpolate.h"

FORMULA real columns(int x) { return to_real(lane_numbers() + x); }

static real fetch_narrow(const float *row, int x, int width) {
  real values;
  for (int i = 0; i < LANES; i++)
    values[i] = row[clamp_int(x + i, 0, width - 1)];
  return values;
}

// The samples from x of a row that holds at least one vector, and repeats its outer samples.
FORMULA real fetch_at_border(const float *row, int x, int width) {
  int start = clamp_int(x, 0, width - LANES);
  return permute(load(row + start), to_ints(clamp_real(columns(x - start), 0, LANES - 1)));
}

FORMULA real fetch_in_row(const float *row, int x, int width) {
  if (__builtin_expect(x >= 0 && x + LANES <= width, 1))
    return load(row + x);
  return width >= LANES ? fetch_at_border(row, x, width) : fetch_narrow(row, x, width);
}

FORMULA const float *nearest_row(const Plane *plane, int y) {
  return floats_at(plane, 0, clamp_int(y, 0, plane->height - 1));
}

FORMULA real fetch(const Plane *plane, int x, int y) {
  return fetch_in_row(nearest_row(plane, y), x, plane->width);
}

// Asks for the line at that offset from an address ahead of its use. It may lie outside any allocation.
FORMULA void prefetch_at(const void *base, int bytes) {
  __builtin_prefetch((const void *)((uintptr_t)base + bytes), 0, 2);
}

// Hides how an address was made. GCC otherwise keeps one for each column of taps, and runs out of registers.
FORMULA const float *opaque(const float *at) {
  __asm__("" : "+r"(at));
  return at;
}

FORMULA void put(const Plane *plane, int x, int y, real values) {
  if (__builtin_expect(x + LANES <= plane->width, 1))
    store(floats_at(plane, x, y), values);
  else
    memcpy(floats_at(plane, x, y), &values, 4 * (plane->width - x));
}

typedef float quad __attribute__((vector_size(16), aligned(1), may_alias));

// A row of 8×8 samples, or half of one where vectors are narrower.
enum { RUN = LANES < 8 ? 4 : 8, RUNS = 8 / RUN };
typedef float run __attribute__((vector_size(4 * RUN), aligned(1), may_alias));

FORMULA float run_sum(run values) {
  union {
    run whole;
    quad parts[RUN / 4];
  } split = {values};
  quad sum = split.parts[0];
  for (int i = 1; i < RUN / 4; i++)
    sum += split.parts[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

enum { TEAM = 1 };
FORMULA int team_lane(void) { return 0; }
FORMULA float team_sum(float value) { return value; }
FORMULA float team_min(float value) { return value; }

FORMULA float patch_cost(const float *a, int a_stride, const float *b, int b_stride, float gain,
                         float offset) {
  run sums[2] = {0};
  UNROLL for (int y = 0; y < 8; y++) {
    UNROLL for (int x = 0; x < 8; x += RUN) {
      run error =
          gain * *(const run *)(b + y * b_stride + x) + (offset - *(const run *)(a + y * a_stride + x));
      sums[y % 2] += error * error;
    }
  }
  return run_sum(sums[0] + sums[1]) * (1.0f / 64);
}
