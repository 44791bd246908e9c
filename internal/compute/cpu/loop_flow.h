// Refine: the warp, the equations and all sweeps in one pass down a tile.
//
// When a row enters, the one above it gets its equations, and sweep s relaxes the red samples 2 + 2s rows
// up and then the black ones of the row above that.
#pragma once
#include "formula/flow.h"
#include "split.h"
#include "warp.h"

enum { FLOW_RING = 2 * MAX_FLOW_SWEEPS + 3 };

typedef struct {
  SplitRow u, v, east, south, uu, uv, vv, rhs_u, rhs_v;
} FlowRow;

typedef struct {
  SplitRow from, mean, difference;
} PictureRow;

typedef struct {
  int left, pairs;
  FlowScale scale;
  Light light;
  FlowRow rows[FLOW_RING];
  PictureRow pictures[3];
  SplitRow column, inner, has_east, confidence;
} FlowWindow;

FORMULA Sides split_sides(const SplitRow *above, const SplitRow *row, const SplitRow *below, int p, int i) {
  Sides s = {split_at(row, p, i, -1), split_at(row, p, i, 1), split_at(above, p, i, 0),
             split_at(below, p, i, 0)};
  return s;
}

FORMULA FlowRow *flow_row(FlowWindow *w, int y) {
  return &w->rows[(unsigned)(y + 8 * FLOW_RING) % FLOW_RING];
}
FORMULA PictureRow *picture_row(FlowWindow *w, int y) { return &w->pictures[(unsigned)(y + 96) % 3]; }

// Zeroes what is read of a row before it is written: the gap and the float after each half.
static void clear_margins(SplitRow *rows, int count, int pairs) {
  for (int k = 0; k < count; k++)
    for (int p = 0; p < 2; p++)
      rows[k].half[p].gap[15] = rows[k].half[p].at[pairs] = 0;
}

static void open_flow_window(FlowWindow *w, const Refinement *job, Tile tile) {
  int halo = 2 * job->sweeps, width = job->pair.from.width;
  w->left = max_int(tile.x0 - halo, 0);
  w->pairs = round_up(min_int(tile.x1 + halo, width) - w->left, 2 * LANES) / 2;
  w->scale = flow_scale(job);
  w->light = pair_light(&job->pair);
  clear_margins(&w->rows[0].u, FLOW_RING * sizeof(FlowRow) / sizeof(SplitRow), w->pairs);
  clear_margins(&w->pictures[0].from, 9, w->pairs);
  for (int i = 0; i < 2 * w->pairs; i++) {
    int x = w->left + i;
    w->column.half[i % 2].at[i / 2] = x;
    w->inner.half[i % 2].at[i / 2] = interior(x, width);
    w->has_east.half[i % 2].at[i / 2] = x < width - 1;
  }
}

// Gives a column just outside the picture the values of that beside it, if the window holds the latter. The
// margins have room for it.
FORMULA void repeat_column(const FlowWindow *w, FlowRow *flow, PictureRow *picture, int beyond, int beside) {
  int to = beyond - w->left, from = beside - w->left;
  if (from < 0 || from >= 2 * w->pairs)
    return;
  SplitRow *rows[4] = {&flow->u, &flow->v, &picture->mean, &picture->difference};
  UNROLL for (int k = 0; k < 4; k++) {
    *(f32 *)(rows[k]->half[to & 1].at + (to >> 1)) = rows[k]->half[from & 1].at[from >> 1];
  }
}

static void enter_flow_row(FlowWindow *w, const Pair *pair, int y) {
  const Plane to = pair->to;
  int row = clamp_int(y, 0, to.height - 1), left = w->left,
      middle = clamp_int(left + w->pairs, 0, to.width - 1);
  const float *us = nearest_row(&pair->flow.u, y), *vs = nearest_row(&pair->flow.v, y),
              *from = nearest_row(&pair->from, y);
  const float *ahead[4] = {nearest_row(&pair->flow.u, y + 2), nearest_row(&pair->flow.v, y + 2),
                           nearest_row(&pair->from, y + 2), nearest_row(&to, y + 4 + (int)vs[middle])};
  int aside = (int)us[middle];
  FlowRow *flow = flow_row(w, y);
  PictureRow *picture = picture_row(w, y);
  float gain = w->light.gain, offset = w->light.offset;
  for (int i = 0, pairs = w->pairs; i < pairs; i += LANES) {
    real u[2], v[2], a[2], mean[2], difference[2];
    UNROLL for (int k = 0; k < 2; k++) {
      int x = left + 2 * i + k * LANES;
      if (k * LANES % 16 == 0)
        UNROLL for (int p = 0; p < 4; p++) prefetch_at(ahead[p], 4 * (p < 3 ? x : x + aside));
      u[k] = fetch_in_row(us, x, to.width), v[k] = fetch_in_row(vs, x, to.width),
      a[k] = fetch_in_row(from, x, to.width);
      real b = x < to.width ? gain * warp_cubic(CATMULL_ROM, &to, x, row, u[k], v[k]) + offset : a[k];
      mean[k] = 0.5f * (a[k] + b), difference[k] = b - a[k];
    }
    store_split(&flow->u, i, u);
    store_split(&flow->v, i, v);
    store_split(&picture->from, i, a);
    store_split(&picture->mean, i, mean);
    store_split(&picture->difference, i, difference);
  }
  repeat_column(w, flow, picture, -1, 0);
  repeat_column(w, flow, picture, to.width, to.width - 1);
}

static void flow_conductances(FlowWindow *w, int y, int height) {
  FlowRow *row = flow_row(w, y), *below = flow_row(w, y + 1);
  const SplitRow *from = &picture_row(w, y)->from, *from_below = &picture_row(w, y + 1)->from;
  float has_south = y >= 0 && y < height - 1;
  FlowScale scale = w->scale;
  for (int i = 0, pairs = w->pairs; i < pairs; i += LANES)
    UNROLL for (int p = 0; p < 2; p++) {
      real a = split_at(from, p, i, 0);
      real c = stiffness(scale, split_at(&row->u, p, i, 0), split_at(&row->v, p, i, 0),
                         split_sides(&row->u, &row->u, &below->u, p, i),
                         split_sides(&row->v, &row->v, &below->v, p, i));
      store(row->east.half[p].at + i,
            c * split_at(&w->has_east, p, i, 0) * edge_share(scale, split_at(from, p, i, 1) - a));
      store(row->south.half[p].at + i, c * has_south * edge_share(scale, split_at(from_below, p, i, 0) - a));
    }
}

FORMULA Sides flow_sides(const FlowRow *above, const FlowRow *row, int p, int i) {
  Sides c = {split_at(&row->east, p, i, -1), split_at(&row->east, p, i, 0), split_at(&above->south, p, i, 0),
             split_at(&row->south, p, i, 0)};
  return c;
}

FORMULA void flow_equations(FlowWindow *w, const Plane *plane, int y, int with_confidence) {
  FlowRow *above = flow_row(w, y - 1), *row = flow_row(w, y), *below = flow_row(w, y + 1);
  const PictureRow *north = picture_row(w, y - 1), *here = picture_row(w, y), *south = picture_row(w, y + 1);
  const Plane bounds = *plane;
  FlowScale scale = w->scale;
  scale.gradient_weight *= interior(y, bounds.height);
  UNROLL for (int p = 0; p < 2; p++) {
    for (int i = 0, pairs = w->pairs; i < pairs; i += LANES) {
      real u = split_at(&row->u, p, i, 0), v = split_at(&row->v, p, i, 0), confidence;
      real trust = lands_inside(&bounds, split_at(&w->column, p, i, 0) + u, (float)y + v) *
                   visibility(scale, split_sides(&above->u, &row->u, &below->u, p, i),
                              split_sides(&above->v, &row->v, &below->v, p, i));
      real twist = split_at(&south->mean, p, i, 1) + split_at(&north->mean, p, i, -1) -
                   split_at(&north->mean, p, i, 1) - split_at(&south->mean, p, i, -1);
      Derivatives d = derive(
          split_at(&here->mean, p, i, 0), split_sides(&north->mean, &here->mean, &south->mean, p, i), twist,
          split_at(&here->difference, p, i, 0),
          split_sides(&north->difference, &here->difference, &south->difference, p, i), REFINE_DAMPING);
      FlowBlock block =
          invert_block(scale, data_block(scale, d, u, v, trust, split_at(&w->inner, p, i, 0), &confidence),
                       flow_sides(above, row, p, i));
      store(row->uu.half[p].at + i, block.uu);
      store(row->uv.half[p].at + i, block.uv);
      store(row->vv.half[p].at + i, block.vv);
      store(row->rhs_u.half[p].at + i, block.rhs_u);
      store(row->rhs_v.half[p].at + i, block.rhs_v);
      if (with_confidence)
        store(w->confidence.half[p].at + i, confidence);
    }
  }
}

FORMULA void relax_flow_half(FlowRow *above, FlowRow *row, FlowRow *below, int p, int pairs, float omega) {
  for (int i = 0; i < pairs; i += LANES) {
    real u = split_at(&row->u, p, i, 0), v = split_at(&row->v, p, i, 0);
    FlowBlock block = {split_at(&row->uu, p, i, 0), split_at(&row->uv, p, i, 0), split_at(&row->vv, p, i, 0),
                       split_at(&row->rhs_u, p, i, 0), split_at(&row->rhs_v, p, i, 0)};
    flow_relax(&u, &v, block, flow_sides(above, row, p, i), split_sides(&above->u, &row->u, &below->u, p, i),
               split_sides(&above->v, &row->v, &below->v, p, i), omega);
    store(row->u.half[p].at + i, u);
    store(row->v.half[p].at + i, v);
  }
}

static void relax_flow_row(FlowWindow *w, int y, int color, float omega) {
  FlowRow *above = flow_row(w, y - 1), *row = flow_row(w, y), *below = flow_row(w, y + 1);
  if ((y + color) & 1)
    relax_flow_half(above, row, below, 1, w->pairs, omega);
  else
    relax_flow_half(above, row, below, 0, w->pairs, omega);
}

static void leave_split_row(const FlowWindow *w, const Plane *out, Tile tile, int y, const SplitRow *row) {
  int skip = (tile.x0 - w->left) / 2, n = tile.x1 - tile.x0;
  float *to = floats_at(out, tile.x0, y);
  const float *ahead = nearest_row(out, y + 2) + tile.x0;
  for (int i = 0; i < n; i += 2 * LANES) {
    real even = bounded_vector(load(row->half[0].at + skip + i / 2));
    real odd = bounded_vector(load(row->half[1].at + skip + i / 2));
    UNROLL for (int k = 0; k < 2 * LANES; k += 16) prefetch_at(ahead, 4 * (i + k));
    if (i + 2 * LANES <= n) {
      store(to + i, zip_low(even, odd));
      store(to + i + LANES, zip_high(even, odd));
    } else {
      real last[2] = {zip_low(even, odd), zip_high(even, odd)};
      memcpy(to + i, last, 4 * (n - i));
    }
  }
}

// @op Refine: d.strips(job.From.Size(), 2*job.Sweeps)
static void refine_tile(const void *arg, Tile tile) {
  const Refinement *job = arg;
  int halo = 2 * job->sweeps, height = job->pair.from.height;
  int top = max_int(tile.y0 - halo, -1), bottom = min_int(tile.y1 + halo, height + 1); // the rows that enter
  FlowWindow w;
  open_flow_window(&w, job, tile);
  for (int newest = top; newest <= tile.y1 + halo; newest++) {
    int y = newest - 1;
    if (newest < bottom)
      enter_flow_row(&w, &job->pair, newest);
    if (newest < bottom && y >= top)
      flow_conductances(&w, y, height);
    if (newest < bottom && y > top) {
      if (job->confidence.addr && y >= tile.y0 && y < tile.y1) {
        flow_equations(&w, &job->pair.from, y, 1);
        leave_split_row(&w, &job->confidence, tile, y, &w.confidence);
      } else {
        flow_equations(&w, &job->pair.from, y, 0);
      }
    }
    // Each half sweep is needed on one row fewer, at the top and at the bottom.
    for (int stage = 0; stage < halo; stage++) {
      int row = y - 1 - stage, margin = halo - 1 - stage;
      if (row >= max_int(tile.y0 - margin, 0) && row < min_int(tile.y1 + margin, height))
        relax_flow_row(&w, row, stage & 1, job->omega);
    }
    if (y - halo >= tile.y0) {
      leave_split_row(&w, &job->out.u, tile, y - halo, &flow_row(&w, y - halo)->u);
      leave_split_row(&w, &job->out.v, tile, y - halo, &flow_row(&w, y - halo)->v);
    }
  }
}
