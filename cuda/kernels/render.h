// WarpPerspective and Interpolate.
#pragma once
#include "access.h"
#include "scan.h"

FORMULA bool all_lanes(bool mask) { return mask; }

#include "formula/render.h"

FORMULA Candidates candidates_of(const Interpolation *job, int x, int y) {
  float column = (x + 0.5f) * job->scale_x - 0.5f, row = (y + 0.5f) * job->scale_y - 0.5f, u[2], v[2];
  UNROLL for (int k = 0; k < 2; k++) {
    u[k] = bilinear(&job->flow[k].u, column, row) * (1 / job->scale_x);
    v[k] = bilinear(&job->flow[k].v, column, row) * (1 / job->scale_y);
  }
  return candidates_at(job, x, y, u, v);
}

// @op WarpPerspective: plain(job.Out)
KERNEL(warp_perspective, PerspectiveWarping, THREADS) {
  each_plain(
      own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) {
        float u, v;
        perspective_vector(job.map, x, y, &u, &v);
        store_sample(&job.out, x, y, warp_cubic(SHARP, &job.in, x, y, u, v));
      });
}

// @op Interpolate: plain(job.Out)
KERNEL(interpolate, Interpolation, THREADS) {
  enum { R = INTERPOLATION_RADIUS, SIDE = PLAIN_SIDE + 2 * R };
  __shared__ float values[3][SIDE][SIDE], errors[3][SIDE][SIDE];
  int left = PLAIN_SIDE * own_tile().column - R, top = PLAIN_SIDE * own_tile().row - R;
  each_together(
      SIDE, SIDE, [&](int x, int y) __attribute__((always_inline)) {
        if (left + x >= job.out.width + R || top + y >= job.out.height + R)
          return;
        Candidates c = candidates_of(&job, left + x, top + y);
        UNROLL for (int k = 0; k < 3; k++) values[k][y][x] = c.value[k], errors[k][y][x] = c.error[k];
      });
  each_plain(
      own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) {
        float sums[3] = {}, own[3], shares[2];
        UNROLL for (int k = 0; k < 3; k++) {
          for (int j = -R; j <= R; j++) {
            UNROLL for (int i = -R; i <= R; i++) sums[k] += errors[k][y - top + j][x - left + i];
          }
          own[k] = values[k][y - top][x - left];
        }
        float evidence =
            graphic_evidence(&job, load_sample(&job.graphic[0], x, y), own, errors[2][y - top][x - left]);
        store_sample(&job.graphic[1], x, y, evidence);
        candidate_shares(&job, sums, evidence, shares);
        store_sample(&job.out, x, y, mix_candidates(own, shares));
        UNROLL for (int k = 0; k < 2; k++) store_sample(&job.weights[k], x, y, 255 * shares[k]);
      });
}

// @op InterpolateAlike: plain(job.Out)
KERNEL(interpolate_alike, Interpolation, THREADS) {
  each_plain(
      own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) {
        float shares[2];
        UNROLL for (int k = 0; k < 2; k++) shares[k] = load_sample(&job.weights[k], x, y) * (1.0f / 255);
        Candidates c = candidates_of(&job, x, y);
        store_sample(&job.out, x, y, mix_candidates(c.value, shares));
      });
}
