// Operations that compute each output from a few samples of Float32 planes around it.
//
// Each side first defines, for the `real` that starts at (x, y): fetch(plane, x, y), which repeats the
// outer samples beyond the borders; put(plane, x, y, value); columns(x); and warp_cubic(kernel, plane, x, y,
// u, v).
#pragma once
#include "sample.h"

FORMULA void blur_at(const Blurring *job, int x, int y) {
  const float taps[5] = {job->far, job->near, 1 - 2 * (job->near + job->far), job->near, job->far};
  real sum = splat(0);
  UNROLL for (int j = 0; j < 5; j++) {
    real row = splat(0);
    UNROLL for (int i = 0; i < 5; i++) row += taps[i] * fetch(&job->in, x + i - 2, y + j - 2);
    sum += taps[j] * row;
  }
  put(&job->out, x, y, sum);
}

FORMULA real median3(real a, real b, real c) { return max_real(min_real(a, b), min_real(max_real(a, b), c)); }

// The median of nine is the median of the rows' greatest least, middle median and least greatest.
FORMULA real median9(const Plane *plane, int x, int y) {
  real minimum[3], middle[3], greatest[3];
  UNROLL for (int j = 0; j < 3; j++) {
    real a = fetch(plane, x - 1, y + j - 1), b = fetch(plane, x, y + j - 1),
         c = fetch(plane, x + 1, y + j - 1);
    minimum[j] = min_real(min_real(a, b), c);
    middle[j] = median3(a, b, c);
    greatest[j] = max_real(max_real(a, b), c);
  }
  return median3(max_real(max_real(minimum[0], minimum[1]), minimum[2]),
                 median3(middle[0], middle[1], middle[2]),
                 min_real(min_real(greatest[0], greatest[1]), greatest[2]));
}

FORMULA void median_at(const Medians *job, int x, int y) {
  put(&job->out.u, x, y, median9(&job->in.u, x, y));
  put(&job->out.v, x, y, median9(&job->in.v, x, y));
}

FORMULA void warp_at(const Warping *job, int x, int y) {
  put(&job->out, x, y,
      warp_cubic(CATMULL_ROM, &job->in, x, y, fetch(&job->flow.u, x, y), fetch(&job->flow.v, x, y)));
}
