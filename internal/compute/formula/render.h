// The arithmetic of WarpPerspective and Interpolate. Each side first defines what point.h needs, and
// all_lanes(mask).
#pragma once
#include "interpolate.h"

// The vector from the samples at (x, y) to their places in the input.
FORMULA void perspective_vector(const float map[3][3], int x, int y, real *u, real *v) {
  real column = columns(x), depth = 1 / (map[2][0] * column + (map[2][1] * y + map[2][2]));
  *u = (map[0][0] * column + (map[0][1] * y + map[0][2])) * depth - column;
  *v = (map[1][0] * column + (map[1][1] * y + map[1][2])) * depth - (float)y;
}

// Those of the two fields, and the plain blend. An error is how far a candidate's two samples differ.
typedef struct {
  real value[3], error[3];
} Candidates;

// 1 for a place within the plane, and 0 from a sample beyond it.
FORMULA real inside_share(const Plane *plane, real x, real y) {
  real margin =
      min_real(min_real(x, (float)(plane->width - 1) - x), min_real(y, (float)(plane->height - 1) - y));
  return clamp_real(margin + 1, 0, 1);
}

// Where the two samples differ much more than the unmoved ones, one is hidden, as by a caption; the value
// then goes to the median of them and the plain blend. A side that lies outside its picture is left out.
// Nothing then speaks against the other, and little for it.
FORMULA void follow_field(const Interpolation *job, int x, int y, real u, real v, real blend, real unmoved,
                          real *value, real *error) {
  float t = job->time, one_sided = 2 * job->unit;
  real from = warp_cubic(SHARP, &job->from, x, y, -t * u, -t * v);
  real to = warp_cubic(SHARP, &job->to, x, y, (1 - t) * u, (1 - t) * v);
  real mean = from + t * (to - from),
       median = min_real(max_real(blend, min_real(from, to)), max_real(from, to));
  *error = abs_real(to - from);
  *value = mean + clamp_real((*error - unmoved) * (1 / (32 * job->unit)) - 0.5f, 0, 1) * (median - mean);
  float middle_x = 0.5f * (job->from.width - 1), room_y = min_int(y, job->from.height - 1 - y);
  if (all_lanes(max_real(abs_real(columns(x) - middle_x) + abs_real(u) - middle_x, abs_real(v) - room_y) <=
                0))
    return; // both are inside
  real has_from = inside_share(&job->from, columns(x) - t * u, (float)y - t * v);
  real has_to = inside_share(&job->to, columns(x) + (1 - t) * u, (float)y + (1 - t) * v);
  *value += has_to * (1 - has_from) * (to - *value) + has_from * (1 - has_to) * (from - *value);
  *error += abs_real(has_from - has_to) * (one_sided - *error);
}

// Fields that nearly agree are drawn to their mean, and from an eighth of a sample are one, which halves the
// work. Their vectors are in samples of the pictures.
FORMULA Candidates candidates_at(const Interpolation *job, int x, int y, const real u[2], const real v[2]) {
  real du = 0.5f * (u[1] - u[0]), dv = 0.5f * (v[1] - v[0]), mean_u = u[0] + du, mean_v = v[0] + dv;
  real apart = clamp_real(8 * max_real(abs_real(du), abs_real(dv)) - 1, 0, 1);
  Candidates c;
  real from = fetch(&job->from, x, y), to = fetch(&job->to, x, y);
  c.value[2] = from + job->time * (to - from), c.error[2] = abs_real(to - from);
  follow_field(job, x, y, mean_u - apart * du, mean_v - apart * dv, c.value[2], c.error[2], &c.value[0],
               &c.error[0]);
  if (all_lanes(apart == 0))
    c.value[1] = c.value[0], c.error[1] = c.error[0];
  else
    follow_field(job, x, y, mean_u + apart * du, mean_v + apart * dv, c.value[2], c.error[2], &c.value[1],
                 &c.error[1]);
  return c;
}

// A sample is of a static graphic if, frame after frame, it does not change although the flow says that it
// should. This returns that evidence, from 0 to 255, with one more pair of frames.
FORMULA real graphic_evidence(const Interpolation *job, real before, const real values[3], real change) {
  real still = clamp_real(2 - change * (1 / (3 * job->unit)), 0, 1);
  real expected = abs_real(0.5f * (values[0] + values[1]) - values[2]) * (1 / job->unit);
  return still * (0.85f * before + 1.2f * min_real(expected, splat(31)));
}

// The shares of the fields' candidates, from the sums of the errors over a box: each weighs 1/(2 + mean)³.
// A graphic takes the plain blend.
FORMULA void candidate_shares(const Interpolation *job, const real sums[3], real graphic, real shares[2]) {
  enum { SIDE = 2 * INTERPOLATION_RADIUS + 1 };
  real costs[3];
  UNROLL for (int k = 0; k < 3; k++) {
    real mean = 2 + sums[k] * (1 / (SIDE * SIDE * job->unit));
    costs[k] = mean * mean * mean;
  }
  real moving = clamp_real(4 - graphic * (1.0f / 32), 0, 1);
  real first = costs[1] * costs[2], second = costs[0] * costs[2],
       scale = moving / (first + second + costs[0] * costs[1]);
  shares[0] = first * scale, shares[1] = second * scale;
}

FORMULA real mix_candidates(const real values[3], const real shares[2]) {
  return values[2] + shares[0] * (values[0] - values[2]) + shares[1] * (values[1] - values[2]);
}
