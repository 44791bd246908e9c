// SmoothTV: all sweeps in one pass down a tile.
//
// Sweep s runs two rows behind sweep s−1. At row y it takes the diffusivities of the cells below y,
// relaxes the red samples of y, and then the black ones of y−1, which lie in the same columns. A sweep
// carries values two samples far, so a halo of 2·sweeps makes a tile independent of its neighbors.
#pragma once
#include "formula/diffusion.h"
#include "split.h"

enum { TV_RING = 2 * MAX_SWEEPS + 2 };
enum { TV_ABREAST = REGISTERS < 32 ? 1 : ABREAST }; // or the values of a step would not fit

typedef struct {
  int left, pairs, ring;
  struct {
    SplitRow u, f;
  } rows[TV_RING];
  SplitRow cells[MAX_SWEEPS][2]; // see tv_step
  SplitRow floor, outside_floor; // for rows of cells inside and outside the picture
  SplitRow mass, border_mass;    // without a variance
  SplitRow weighted[TV_RING];
  Row weights; // of a row of the variance, for each pair of columns from a whole cell on
  int weights_row;
  Row line;
} TVWindow;

// Rows start this far above the picture at most, so adding it makes them ring indexes.
enum { TV_RING_BIAS = 64 };
FORMULA int tv_slot(const TVWindow *w, int y) { return (unsigned)(y + TV_RING_BIAS) % w->ring; }

static void open_tv_window(TVWindow *w, const TV *tv, Tile tile, int sweeps) {
  memset(w, 0, offsetof(TVWindow, weighted));
  w->left = tile.x0 - 2 * sweeps;
  w->pairs = round_up(tile.x1 + 2 * sweeps - w->left, 2 * TV_ABREAST * LANES) / 2;
  w->weights_row = INT32_MIN;
  w->ring = 2 * sweeps + 2;
  w->floor.half[1].gap[15] = w->outside_floor.half[1].gap[15] = __builtin_inff();
  TVScale scale = tv_scale(tv);
  for (int i = 0; i < 2 * w->pairs; i++) {
    float mass = scale.mass * border_share(w->left + i, tv->f.width);
    w->mass.half[i % 2].at[i / 2] = mass;
    w->border_mass.half[i % 2].at[i / 2] = mass / 2;
    w->floor.half[i % 2].at[i / 2] = cell_floor(scale, w->left + i, tv->f.width);
    w->outside_floor.half[i % 2].at[i / 2] = __builtin_inff();
  }
}

static void load_weights(TVWindow *w, const Plane *variance, int y) {
  w->weights_row = y;
  for (int i = 0; 2 * i <= w->pairs; i += LANES) {
    real weight = rsqrt_fast(fetch(variance, (w->left >> 2) + i, y));
    store(w->weights.at + 2 * i, zip_low(weight, weight));
    store(w->weights.at + 2 * i + LANES, zip_high(weight, weight));
  }
}

// Brings row y into the window and returns its masses.
static const SplitRow *enter_tv_row(TVWindow *w, const TVSmoothing *job, int y) {
  int slot = tv_slot(w, y), pairs = w->pairs;
  SplitRow *u = &w->rows[slot].u, *f = &w->rows[slot].f;
  float *line = w->line.at;
  load_split(f, &job->tv.f, w->left, y, pairs, 0);
  if (job->u.addr)
    load_split(u, &job->u, w->left, y, pairs, 0);
  else
    for (int i = 0; i < pairs; i += LANES)
      UNROLL for (int p = 0; p < 2; p++) store(u->half[p].at + i, load(f->half[p].at + i));
  if (job->correction.addr) {
    load_row(line, &job->correction, w->left / 2, y >> 1, pairs, 0);
    for (int p = 0; p < 2; p++)
      for (int i = 0; i < pairs; i += LANES)
        store(u->half[p].at + i, load(u->half[p].at + i) + load(line + i));
  }
  const SplitRow *mass = border_share(y, job->tv.f.height) < 1 ? &w->border_mass : &w->mass;
  if (!job->tv.variance.addr)
    return mass;
  if (y >> 2 != w->weights_row)
    load_weights(w, &job->tv.variance, y >> 2);
  SplitRow *weighted = &w->weighted[slot];
  for (int i = 0; i < pairs; i += LANES)
    UNROLL for (int p = 0; p < 2; p++) store(
        weighted->half[p].at + i, load(w->weights.at + (w->left >> 1 & 1) + i) * load(mass->half[p].at + i));
  return weighted;
}

// What one step of one sweep works on. Index 0 is row y+1 for u, and row y for f and the mass.
typedef struct {
  SplitRow *u[4];
  const SplitRow *f[2], *mass[2], *floor;
  SplitRow *cells;              // those below row y−2, which give way to those below y
  const SplitRow *middle_cells; // those below row y−1
} TVStep;

// Samples of one parity, and their neighbors in the row.
typedef struct {
  real west, center, east;
} Three;

FORMULA Three three_at(const SplitRow *row, int p, int i) {
  return (Three){split_at(row, p, i, -1), split_at(row, p, i, 0), split_at(row, p, i, 1)};
}

// The diffusivities of the cells on either side of a column.
typedef struct {
  real left, right;
} Cells;

// A cell's floor is in the column of its left side.
FORMULA Cells cells_between(Three top, Three bottom, Three floor) {
  real shared = bottom.center - top.center;
  return (Cells){diffusivity(top.center - top.west, bottom.center - bottom.west, bottom.west - top.west,
                             shared, floor.west),
                 diffusivity(top.east - top.center, bottom.east - bottom.center, bottom.east - top.east,
                             shared, floor.center)};
}

// Relaxes the columns of parity p in rows y and y−1. It keeps the cells to the left of those columns in the
// first half of a row and the others in the second, so the next step, on the other parity, finds them
// swapped.
FORMULA void tv_step(TVStep s, int p, int pairs, float omega) {
  for (int at = 0; at < pairs; at += TV_ABREAST * LANES) {
    Cells bottom[TV_ABREAST];
    real red[TV_ABREAST], black[TV_ABREAST];
    UNROLL for (int j = 0; j < TV_ABREAST; j++) {
      int i = at + j * LANES;
      Three below = three_at(s.u[0], p, i), row = three_at(s.u[1], p, i), above = three_at(s.u[2], p, i);
      Cells top = {split_at(s.cells, 0, i, 0), split_at(s.cells, 1, i, 0)};
      Cells middle = {split_at(s.middle_cells, 0, i + p, -1), split_at(s.middle_cells, 0, i + p, 0)};
      bottom[j] = cells_between(row, below, three_at(s.floor, p, i));
      red[j] = tv_relax(row.center, split_at(s.f[0], p, i, 0), split_at(s.mass[0], p, i, 0),
                        (Sides){row.west, row.east, above.center, below.center},
                        conductances(middle.left, middle.right, bottom[j].left, bottom[j].right), omega);
      black[j] = tv_relax(above.center, split_at(s.f[1], p, i, 0), split_at(s.mass[1], p, i, 0),
                          (Sides){above.west, above.east, split_at(s.u[3], p, i, 0), red[j]},
                          conductances(top.left, top.right, middle.left, middle.right), omega);
    }
    UNROLL for (int j = 0; j < TV_ABREAST; j++) {
      int i = at + j * LANES;
      store(s.cells->half[0].at + i, bottom[j].left);
      store(s.cells->half[1].at + i, bottom[j].right);
      store(s.u[1]->half[p].at + i, red[j]);
      store(s.u[2]->half[p].at + i, black[j]);
    }
  }
}

static void leave_tv_row(TVWindow *w, const TVSmoothing *job, Tile tile, int y) {
  const SplitRow *u = &w->rows[tv_slot(w, y)].u, *f = &w->rows[tv_slot(w, y)].f;
  real low = splat(job->low), high = splat(job->high);
  int skip = (tile.x0 - w->left) / 2, n = tile.x1 - tile.x0;
  int direct = is_layout(&job->out, ENCODING_UINT8, 1) ? n / (2 * LANES) * 2 * LANES : 0;
  uint8_t *bytes = row_at(&job->out, y) + tile.x0;
  float max = job->out.max;
  for (int i = 0; i < n; i += 2 * LANES) {
    real even = keep_legal(load(u->half[0].at + skip + i / 2), load(f->half[0].at + skip + i / 2), low, high);
    real odd = keep_legal(load(u->half[1].at + skip + i / 2), load(f->half[1].at + skip + i / 2), low, high);
    if (i < direct) {
      store_u16(bytes + i, to_codes(even, max) | to_codes(odd, max) << 8);
    } else {
      store(w->line.at + i, zip_low(even, odd));
      store(w->line.at + i + LANES, zip_high(even, odd));
    }
  }
  if (direct < n)
    store_span(&job->out, tile.x0 + direct, y, n - direct, w->line.at + direct);
  prefetch_row(&job->out, tile.x0, y + 2, n);
}

// @op SmoothTV: d.strips(job.F.Size(), 2*job.Sweeps)
static void smooth_tv_tile(const void *arg, Tile tile) {
  const TVSmoothing *job = arg;
  int sweeps = job->sweeps, height = job->tv.f.height;
  TVWindow w;
  open_tv_window(&w, &job->tv, tile, sweeps);
  // The window's rows by their distance behind the newest.
  int slot[TV_RING];
  const SplitRow *mass[TV_RING];
  for (int k = 0; k < TV_RING; k++)
    slot[k] = tv_slot(&w, tile.y0 - 2 * sweeps - 1 - k), mass[k] = &w.mass;

  for (int newest = tile.y0 - 2 * sweeps; newest < tile.y1 + 2 * sweeps; newest++) {
    for (int k = TV_RING - 1; k > 0; k--)
      slot[k] = slot[k - 1], mass[k] = mass[k - 1];
    slot[0] = tv_slot(&w, newest);
    mass[0] = enter_tv_row(&w, job, newest);
    for (int s = 0; s < sweeps; s++) {
      int y = newest - 1 - 2 * s, *at = slot + 2 * s;
      if (y < tile.y0 - 2 * (sweeps - s))
        break;
      TVStep step = {{&w.rows[at[0]].u, &w.rows[at[1]].u, &w.rows[at[2]].u, &w.rows[at[3]].u},
                     {&w.rows[at[1]].f, &w.rows[at[2]].f},
                     {mass[2 * s + 1], mass[2 * s + 2]},
                     y >= 0 && y < height - 1 ? &w.floor : &w.outside_floor,
                     &w.cells[s][y & 1],
                     &w.cells[s][~y & 1]};
      if (y & 1)
        tv_step(step, 1, w.pairs, job->omega);
      else
        tv_step(step, 0, w.pairs, job->omega);
    }
    if (newest - 2 * sweeps >= tile.y0)
      leave_tv_row(&w, job, tile, newest - 2 * sweeps);
  }
}
