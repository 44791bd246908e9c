// Accumulate and Weigh. A row is moved two rows before it is joined, for the 5×5 sums.
#pragma once
#include "formula_temporal.h"
#include "history.h"
#include "loop_scale.h"

enum { REACH = 2 };

typedef struct {
  Row mean, frames, wary, difference, sum, squares; // the last two across five columns
} MovedRow;

// The flow at a tile's resolution.
typedef struct {
  Stretch stretch;
  Stretched cache[2];
  Row u, v; // of the row in progress, with what counts as still faded out
} TileFlow;

// Fills the flow's row, and the wariness, for n samples of row y.
FORMULA void follow_row(TileFlow *flow, float *wary, const Accumulation *job, int left, int y, int n) {
  const Motion *m = &job->motion;
  Between down = resampled(y, m->scale_y, m->vectors.u.height);
  const float *u0 = stretched_row(&flow->cache[0], &flow->stretch, &m->vectors.u, down.first, 1);
  const float *u1 = stretched_row(&flow->cache[0], &flow->stretch, &m->vectors.u, down.second, 1);
  const float *v0 = stretched_row(&flow->cache[1], &flow->stretch, &m->vectors.v, down.first, 1);
  const float *v1 = stretched_row(&flow->cache[1], &flow->stretch, &m->vectors.v, down.second, 1);
  const float *out_ahead = floats_at(&job->out_mean, left, y);
  float to_x = 1 / m->scale_x, to_y = 1 / m->scale_y;
  for (int at = 0; at < n; at += ABREAST * LANES) {
    real u[ABREAST], v[ABREAST], wary_of[ABREAST];
    UNROLL for (int j = 0; j < ABREAST; j++) {
      int i = at + j * LANES;
      prefetch_at(out_ahead, 4 * i);
      u[j] = lerp_rows(u0, u1, down.share, i), v[j] = lerp_rows(v0, v1, down.share, i);
      real share = moving_share(u[j] * u[j] + v[j] * v[j], job->still);
      real du_dx = (lerp_rows(u0, u1, down.share, i + 1) - u[j]) * to_x;
      wary_of[j] = wariness(job, share, du_dx, load(v1 + i) - load(v0 + i));
      u[j] *= share * to_x, v[j] *= share * to_y;
    }
    UNROLL for (int j = 0; j < ABREAST; j++) {
      int i = at + j * LANES;
      store(wary + i, wary_of[j]);
      store(flow->u.at + i, u[j]);
      store(flow->v.at + i, v[j]);
    }
  }
}

// Fills a row from its n samples at (left, y), which are all on the plane.
static void move_row(MovedRow *out, const Accumulation *arg, TileFlow *flow, int left, int y, int n) {
  const Accumulation job = *arg;
  const float *us = flow->u.at, *vs = flow->v.at;
  float *difference = out->difference.at;
  load_span(difference, &job.f, left, y, n);
  fill(difference + n, LANES, 0);
  prefetch_row(&job.f, left, y + 2, n);
  follow_row(flow, out->wary.at, &job, left, y, n);
  int ahead = y + 4 + (int)vs[n / 2], aside = left + (int)us[n / 2];
  const float *mean_ahead = nearest_row(&job.mean, ahead);
  prefetch_row(&job.count, aside - 2 * LANES, ahead, n + 4 * LANES);
  for (int i = 0; i < n; i += LANES) {
    prefetch_at(mean_ahead, 4 * (aside + i));
    real codes;
    real mean = job.gain * move_history(&job, left + i, y, us + i, vs + i, &codes) + job.offset;
    store(out->frames.at + i, codes); // the next loop makes frames of them; here that would hold up the warp
    store(out->mean.at + i, mean);
    store(difference + i, load(difference + i) - mean);
  }
  fill(difference - REACH, REACH, difference[0]);
  fill(difference + n, LANES + REACH, difference[n - 1]);
  for (int i = 0; i < n; i += LANES) {
    real sum = load(difference + i - REACH), squares = square(sum);
    UNROLL for (int k = 1 - REACH; k <= REACH; k++) sum += load(difference + i + k),
        squares += square(load(difference + i + k));
    store(out->frames.at + i, moved_frames(load(out->frames.at + i), load(us + i), load(vs + i)));
    store(out->sum.at + i, sum);
    store(out->squares.at + i, squares);
  }
}

FORMULA real sum_five(const real of[5]) { return (of[0] + of[1]) + (of[2] + of[3]) + of[4]; }

// Adds the frame to the middle one of five rows.
FORMULA void join_row(Row *means, Row *counts, const Accumulation *job, const MovedRow *around[5], int n,
                      int shaded) {
  const MovedRow *row = around[REACH];
  real unshaded = noise_scale(job, splat(0), splat(0));
  for (int at = 0; at < n; at += ABREAST * LANES) {
    real mean[ABREAST], frames[ABREAST];
    UNROLL for (int j = 0; j < ABREAST; j++) {
      int i = at + j * LANES;
      real sums[5], squares[5];
      UNROLL for (int k = 0; k < 5; k++) sums[k] = load(around[k]->sum.at + i),
                                         squares[k] = load(around[k]->squares.at + i);
      real sum = sum_five(sums);
      mean[j] = load(row->mean.at + i);
      real scale = shaded ? noise_scale(job, mean[j], sum) : unshaded;
      frames[j] = join_frame(job, &mean[j], load(row->frames.at + i), load(row->wary.at + i),
                             load(row->difference.at + i), sum, sum_five(squares), scale);
    }
    UNROLL for (int j = 0; j < ABREAST; j++) {
      store(means->at + at + j * LANES, mean[j]);
      store(counts->at + at + j * LANES, count_code(frames[j]));
    }
  }
}

static void accumulate_tile(const void *arg, Tile tile) {
  const Accumulation job = *(const Accumulation *)arg;
  int left = max_int(tile.x0 - REACH, 0), n = min_int(tile.x1 + REACH, job.f.width) - left,
      last = job.f.height - 1;
  TileFlow flow = {.cache = {{.held = {-1, -1}}, {.held = {-1, -1}}}};
  plan_stretch(&flow.stretch, left, left + round_up(n, LANES) + 1, job.motion.scale_x,
               job.motion.vectors.u.width);
  MovedRow rows[2 * REACH + 1] = {0}; // the last round of the join may read a vector past n
  Row means, counts;
  for (int y = tile.y0, next = max_int(y - REACH, 0); y < tile.y1; y++) {
    for (; next <= min_int(y + REACH, last); next++)
      move_row(&rows[next % 5], &job, &flow, left, next, n);
    const MovedRow *around[5];
    for (int k = 0; k < 5; k++)
      around[k] = &rows[clamp_int(y + k - REACH, 0, last) % 5];
    prefetch_row(&job.out_count, tile.x0, y + 2, n);
    if (job.shading.slope == 0)
      join_row(&means, &counts, &job, around, n, 0);
    else
      join_row(&means, &counts, &job, around, n, 1);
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
