// Accumulate and Weigh. A row is moved two rows before it is joined, for the 5×5 sums.
#pragma once
#include "formula_temporal.h"
#include "loop_scale.h"
#include "warp.h"

enum { REACH = 2 };

typedef struct {
  Row mean, frames, wary, difference, sum, squares; // the last two across five columns
} MovedRow;

static real gather_codes(const Plane *plane, ints x, ints y) {
  int32_t codes[LANES] ALIGNED;
  for (int i = 0; i < LANES; i++)
    codes[i] = is_inside(plane, x[i], y[i]) ? row_at(plane, y[i])[x[i]] : 0;
  return to_real((ints)load(codes));
}

// The codes at the nearest samples, or zero off the plane. A vector of bytes from each of three rows
// holds them all, unless the flow is rough.
FORMULA real warp_count(const Plane *count, int x, int y, real u, real v) {
  enum { BYTES = 4 * LANES };
  ints column = to_ints(round_real(u)) + lane_numbers() + x, row = to_ints(round_real(v)) + y;
  int left = clamp_int(column[LANES / 2] - BYTES / 2, 0, count->width - BYTES);
  int middle = clamp_int(row[LANES / 2], 1, count->height - 2);
  ints at = column - left, down = row - middle;
  if (left < 0 || middle < 1 || !all_lanes(((at & -BYTES) | ((down + 1) & -4) | (down > 1)) == 0))
    return gather_codes(count, column, row);
  real words[3];
  UNROLL for (int k = 0; k < 3; k++) words[k] = permute(load(row_at(count, middle + k - 1) + left), at >> 2);
  ints word = (ints)choose(down == 0, words[1], choose(down < 0, words[0], words[2]));
  return to_real(word >> (at & 3) * 8 & 255);
}

// Fills a row from its n samples at (left, y), which are all on the plane.
static void move_row(MovedRow *out, const Accumulation *arg, const Stretch *stretch, Stretched cache[2],
                     int left, int y, int n) {
  const Accumulation job = *arg;
  const Motion *m = &job.motion;
  Between down = resampled(y, m->scale_y, m->vectors.u.height);
  const float *u0 = stretched_row(&cache[0], stretch, &m->vectors.u, down.first, 1);
  const float *u1 = stretched_row(&cache[0], stretch, &m->vectors.u, down.second, 1);
  const float *v0 = stretched_row(&cache[1], stretch, &m->vectors.v, down.first, 1);
  const float *v1 = stretched_row(&cache[1], stretch, &m->vectors.v, down.second, 1);
  float *difference = out->difference.at, to_x = 1 / m->scale_x, to_y = 1 / m->scale_y;
  load_span(difference, &job.f, left, y, n);
  fill(difference + n, LANES, 0);
  prefetch_row(&job.f, left, y + 2, n);
  int ahead = y + 4 + (int)(v0[n / 2] * to_y), aside = left + (int)(u0[n / 2] * to_x);
  const float *mean_ahead = nearest_row(&job.mean, ahead), *out_ahead = nearest_row(&job.out_mean, y);
  prefetch_row(&job.count, aside - 2 * LANES, ahead, n + 4 * LANES);
  // In one loop, each vector's long chain of dependent steps would hold up the next.
  Row us, vs;
  for (int i = 0; i < n; i += LANES) {
    prefetch_at(out_ahead, 4 * (left + i));
    real u = lerp_rows(u0, u1, down.share, i), v = lerp_rows(v0, v1, down.share, i);
    real share = moving_share(u * u + v * v, job.still);
    real du_dx = (lerp_rows(u0, u1, down.share, i + 1) - u) * to_x;
    store(out->wary.at + i, wariness(&job, share, du_dx, load(v1 + i) - load(v0 + i)));
    store(us.at + i, u * (share * to_x));
    store(vs.at + i, v * (share * to_y));
  }
  for (int i = 0; i < n; i += LANES) {
    real u = load(us.at + i), v = load(vs.at + i);
    store(out->frames.at + i, moved_frames(warp_count(&job.count, left + i, y, u, v), u, v));
  }
  for (int i = 0; i < n; i += LANES) {
    prefetch_at(mean_ahead, 4 * (aside + i));
    real u = load(us.at + i), v = load(vs.at + i);
    real mean = all_lanes(u * u + v * v == 0) ? fetch(&job.mean, left + i, y)
                                              : warp_cubic(&job.mean, left + i, y, u, v);
    mean = job.gain * mean + job.offset;
    store(out->mean.at + i, mean);
    store(difference + i, load(difference + i) - mean);
  }
  fill(difference - REACH, REACH, difference[0]);
  fill(difference + n, LANES + REACH, difference[n - 1]);
  for (int i = 0; i < n; i += LANES) {
    real sum = splat(0), squares = splat(0);
    UNROLL for (int k = -REACH; k <= REACH; k++) sum += load(difference + i + k),
        squares += square(load(difference + i + k));
    store(out->sum.at + i, sum);
    store(out->squares.at + i, squares);
  }
}

static void accumulate_tile(const void *arg, Tile tile) {
  const Accumulation job = *(const Accumulation *)arg;
  int left = max_int(tile.x0 - REACH, 0), n = min_int(tile.x1 + REACH, job.f.width) - left,
      last = job.f.height - 1;
  Stretch stretch;
  plan_stretch(&stretch, left, left + round_up(n, LANES) + 1, job.motion.scale_x, job.motion.vectors.u.width);
  Stretched cache[2];
  cache[0].held[0] = cache[0].held[1] = cache[1].held[0] = cache[1].held[1] = -1;
  MovedRow rows[2 * REACH + 1];
  Row means, counts;
  for (int y = tile.y0, next = max_int(y - REACH, 0); y < tile.y1; y++) {
    for (; next <= min_int(y + REACH, last); next++)
      move_row(&rows[next % 5], &job, &stretch, cache, left, next, n);
    const MovedRow *around[5];
    for (int k = 0; k < 5; k++)
      around[k] = &rows[clamp_int(y + k - REACH, 0, last) % 5];
    prefetch_row(&job.out_count, tile.x0, y + 2, n);
    for (int i = 0; i < n; i += LANES) {
      real sum = splat(0), squares = splat(0), mean = load(around[REACH]->mean.at + i);
      UNROLL for (int k = 0; k < 5; k++) sum += load(around[k]->sum.at + i),
          squares += load(around[k]->squares.at + i);
      real frames =
          join_frame(&job, &mean, load(around[REACH]->frames.at + i), load(around[REACH]->wary.at + i),
                     load(around[REACH]->difference.at + i), sum, squares);
      store(means.at + i, mean);
      store(counts.at + i, count_code(frames));
    }
    store_span(&job.out_mean, tile.x0, y, tile.x1 - tile.x0, means.at + tile.x0 - left);
    store_span(&job.out_count, tile.x0, y, tile.x1 - tile.x0, counts.at + tile.x0 - left);
  }
}

static void weigh_tile(const void *arg, Tile tile) {
  const Weighing job = *(const Weighing *)arg;
  Row level = {0}, count = {0};
  for (int y = tile.y0, n = tile.x1 - tile.x0; y < tile.y1; y++) {
    load_span(level.at, &job.level, tile.x0, y, n);
    load_row(count.at, &job.count, tile.x0, y, n, 1);
    for (int i = 0; i < n; i += LANES)
      store(level.at + i, shaded_weight(job.shading, load(level.at + i), load(count.at + i)));
    store_span(&job.out, tile.x0, y, n, level.at);
  }
}
