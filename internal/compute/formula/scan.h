// The arithmetic of WarpAffine, Edges and Scan. Each side first defines load(at), the `real` that starts at a
// float.
#pragma once
#include "sample.h"

// Where the sample (x, y) of an AffineWarping's output lies along one axis of its input.
FORMULA real affine_place(const float map[3], real x, int y, int length) {
  return clamp_real(map[0] + map[2] * y + map[1] * x, 0, length - 1);
}

// The two Gaussians of Edges, along the floats that lie `step` apart around `at`.
FORMULA real narrow_gaussian(const float *at, int step) {
  return 0.66f * load(at) + 0.17f * (load(at - step) + load(at + step));
}

FORMULA real wide_gaussian(const float *at, int step) {
  const float taps[EDGE_RADIUS + 1] = {0.204f, 0.180f, 0.124f, 0.066f, 0.028f};
  real sum = taps[0] * load(at);
  UNROLL for (int i = 1; i <= EDGE_RADIUS; i++) sum += taps[i] * (load(at - i * step) + load(at + i * step));
  return sum;
}

// A window's error, from its first coefficient, the sum of its coefficients' squares, and that of its
// samples'.
FORMULA real window_error(const Scanning *job, real first, real explained, real energy) {
  real error = max_real(1 - explained / (energy + job->floor), splat(0.001f));
  return job->either_sign ? error : choose(first < 0, splat(1), error);
}
