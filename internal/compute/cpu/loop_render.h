// WarpPerspective and Interpolate.
#pragma once
#include "loop_scale.h"
#include "warp.h"

#include "formula/render.h"

// Makes five taps of four, which move on by one in those lanes.
FORMULA void delay_taps(real w[5], ints lanes) {
  w[4] = splat(0);
  UNROLL for (int j = 4; j >= 0; j--) w[j] = choose(lanes, j ? w[j - 1] : splat(0), w[j]);
}

// Under a slight enlargement and turn, the lanes' first taps lie within one vector, on one of two rows.
FORMULA real warp_enlarging(const Plane *plane, int x, int y, real u, real v) {
  real whole_u = floor_real(u), whole_v = floor_real(v), across[5], down[5];
  float first_u = whole_u[0], first_v = min_float(whole_v[0], whole_v[LANES - 1]);
  real lane = whole_u - first_u + to_real(lane_numbers()), lower = whole_v - first_v;
  if (!all_lanes((lane >= 0) & (lane < LANES) & (lower >= 0) & (lower <= 1) &
                 (abs_real(u) + abs_real(v) < LONGEST_VECTOR)) ||
      !holds_square(plane, x - 1 + (int)first_u, y - 1 + (int)first_v, 5))
    return warp_scattered(SHARP, plane, x, y, u, v);
  cubic_weights(SHARP, u - whole_u, across);
  cubic_weights(SHARP, v - whole_v, down);
  const float *corner = floats_at(plane, x - 1 + (int)first_u, y - 1 + (int)first_v);
  ints lanes = to_ints(lane);
  int rows = all_lanes(lower == 0) ? 4 : 5;
  if (rows == 5)
    delay_taps(down, lower > 0);
  // Mostly they lie in one of two columns too, and then need no permutation, which is slow on some
  // processors.
  ints same = whole_u == first_u;
  if (LANES < 16 && all_lanes(same | (whole_u == first_u - 1)) && x - 2 + (int)first_u >= 0) {
    delay_taps(across, same);
    int left = x - 2 + (int)first_u, top = y - 1 + (int)first_v;
    return rows == 4 ? filter_taps(plane, left, top, 5, 4, across, down, 0)
                     : filter_taps(plane, left, top, 5, 5, across, down, 0);
  }
  real sum = splat(0);
  UNROLL for (int j = 0; j < 5; j++) {
    if (j == rows)
      break;
    const float *row = opaque(corner + j * (plane->stride >> 2));
    real line = across[0] * permute(load(row), lanes);
    UNROLL for (int i = 1; i < 4; i++) line += across[i] * permute(load(row + i), lanes);
    sum += down[j] * line;
  }
  return sum;
}

// @op WarpPerspective: d.strips(job.Out.Size(), 0)
static void warp_perspective_tile(const void *arg, Tile tile) {
  const PerspectiveWarping job = *(const PerspectiveWarping *)arg;
  Row out;
  for (int y = tile.y0; y < tile.y1; y++) {
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      real u, v;
      perspective_vector(job.map, x, y, &u, &v);
      store(out.at + x - tile.x0, warp_enlarging(&job.in, x, y, u, v));
    }
    store_span(&job.out, tile.x0, y, tile.x1 - tile.x0, out.at);
  }
}

// The two fields at the size of the pictures, for n columns.
typedef struct {
  Stretch stretch;
  Stretched rows[2][2]; // by field, u and v
  int left, n;
} FieldRows;

static void plan_field_rows(FieldRows *f, const Interpolation *job, int left, int n) {
  f->left = left, f->n = n;
  plan_stretch(&f->stretch, left, left + n, job->scale_x, job->flow[0].u.width);
  for (int i = 0; i < 4; i++)
    f->rows[i / 2][i % 2].held[0] = f->rows[i / 2][i % 2].held[1] = -1;
}

static NO_INLINE void candidate_row(const Interpolation *arg, FieldRows *f, int y, Row values[3],
                                    Row errors[3]) {
  const Interpolation job = *arg;
  Between down = resampled(y, job.scale_y, job.flow[0].u.height);
  const float *u_rows[2][2], *v_rows[2][2]; // by field, above and below
  int fields = job.flow[0].u.addr == job.flow[1].u.addr ? 1 : 2, left = f->left, n = f->n;
  for (int i = 0; i < 4; i++) {
    int k = i / 2 % fields, row = i % 2 ? down.second : down.first;
    u_rows[i / 2][i % 2] = stretched_row(&f->rows[k][0], &f->stretch, &job.flow[k].u, row, 1 / job.scale_x);
    v_rows[i / 2][i % 2] = stretched_row(&f->rows[k][1], &f->stretch, &job.flow[k].v, row, 1 / job.scale_y);
  }
  for (int i = 0; i < n; i += LANES) {
    real u[2], v[2];
    UNROLL for (int k = 0; k < 2; k++) {
      u[k] = lerp_rows(u_rows[k][0], u_rows[k][1], down.share, i);
      v[k] = lerp_rows(v_rows[k][0], v_rows[k][1], down.share, i);
    }
    Candidates c = candidates_at(&job, left + i, y, u, v);
    UNROLL for (int k = 0; k < 3; k++) store(values[k].at + i, c.value[k]),
        store(errors[k].at + i, c.error[k]);
  }
}

// @op Interpolate: d.strips(job.Out.Size(), compute.InterpolationRadius)
static void interpolate_tile(const void *arg, Tile tile) {
  enum { R = INTERPOLATION_RADIUS, SIDE = 2 * R + 1 };
  const Interpolation *job = arg;
  int n = tile.x1 - tile.x0, reach = round_up(n, LANES) + 2 * R;
  FieldRows fields;
  plan_field_rows(&fields, job, tile.x0 - R, reach);
  Row values[R + 1][3], errors[SIDE][3], down[3], out, weights[2], graphic = {0};
  for (int row = 0; row < tile.y1 - tile.y0 + 2 * R; row++) {
    candidate_row(job, &fields, tile.y0 - R + row, values[row % (R + 1)], errors[row % SIDE]);
    if (row < 2 * R)
      continue;
    for (int k = 0; k < 3; k++)
      for (int i = 0; i < reach; i += LANES) {
        real sum = splat(0);
        UNROLL for (int j = 1; j <= SIDE; j++) sum += load(errors[(row + j) % SIDE][k].at + i);
        store(down[k].at + i, sum);
      }
    int y = tile.y0 + row - 2 * R;
    load_span(graphic.at, &job->graphic[0], tile.x0, y, n);
    for (int i = 0; i < n; i += LANES) {
      real sums[3] = {0}, own[3], shares[2];
      UNROLL for (int k = 0; k < 3; k++) {
        UNROLL for (int j = 0; j < SIDE; j++) sums[k] += load(down[k].at + i + j);
        own[k] = load(values[(row - R) % (R + 1)][k].at + i + R);
      }
      real evidence =
          graphic_evidence(job, load(graphic.at + i), own, load(errors[(row - R) % SIDE][2].at + i + R));
      store(graphic.at + i, evidence);
      candidate_shares(job, sums, evidence, shares);
      store(out.at + i, mix_candidates(own, shares));
      UNROLL for (int k = 0; k < 2; k++) store(weights[k].at + i, 255 * shares[k]);
    }
    store_span(&job->graphic[1], tile.x0, y, n, graphic.at);
    store_span(&job->out, tile.x0, y, n, out.at);
    UNROLL for (int k = 0; k < 2; k++) store_span(&job->weights[k], tile.x0, y, n, weights[k].at);
  }
}

// @op InterpolateAlike: d.strips(job.Out.Size(), 0)
static void interpolate_alike_tile(const void *arg, Tile tile) {
  const Interpolation *job = arg;
  int n = tile.x1 - tile.x0;
  FieldRows fields;
  plan_field_rows(&fields, job, tile.x0, n);
  Row values[3], errors[3], out, weights[2] = {0};
  for (int y = tile.y0; y < tile.y1; y++) {
    candidate_row(job, &fields, y, values, errors);
    UNROLL for (int k = 0; k < 2; k++) load_span(weights[k].at, &job->weights[k], tile.x0, y, n);
    for (int i = 0; i < n; i += LANES) {
      real own[3], shares[2];
      UNROLL for (int k = 0; k < 3; k++) own[k] = load(values[k].at + i);
      UNROLL for (int k = 0; k < 2; k++) shares[k] = load(weights[k].at + i) * (1.0f / 255);
      store(out.at + i, mix_candidates(own, shares));
    }
    store_span(&job->out, tile.x0, y, n, out.at);
  }
}
