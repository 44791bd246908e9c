// SmoothTV: all sweeps in one pass down a tile.
//
// Sweep s runs two rows behind sweep s−1. At row y it takes the diffusivities of the cells below y,
// relaxes the red samples of y, and then the black ones of y−1, which lie in the same columns. A sweep
// carries values two samples far, so a halo of 2·sweeps makes a tile independent of its neighbours.
#pragma once
#include "formula_diffusion.h"
#include "split.h"

enum { TV_RING = 2 * MAX_SWEEPS + 2 };

typedef struct {
  int left, pairs, ring;
  struct {
    SplitRow u, f;
  } rows[TV_RING];
  SplitRow cells[MAX_SWEEPS][3];
  SplitRow floor, outside_floor; // for rows of cells inside and outside the picture
  SplitRow mass, border_mass;    // without weights
  SplitRow weighted[TV_RING];
  Row line;
} TVWindow;

// Rows start this far above the picture at most, so adding it makes them ring indexes.
enum { TV_RING_BIAS = 64 };
FORMULA int tv_slot(const TVWindow *w, int y) { return (unsigned)(y + TV_RING_BIAS) % w->ring; }

static void open_tv_window(TVWindow *w, const TV *tv, Tile tile, int sweeps) {
  memset(w, 0, offsetof(TVWindow, weighted));
  w->left = tile.x0 - 2 * sweeps;
  w->pairs = round_up(tile.x1 + 2 * sweeps - w->left, 2 * LANES) / 2;
  w->ring = 2 * sweeps + 2;
  TVScale scale = tv_scale(tv);
  for (int i = 0; i < 2 * w->pairs; i++) {
    float mass = scale.mass * border_share(w->left + i, tv->f.width);
    w->mass.half[i % 2].at[i / 2] = mass;
    w->border_mass.half[i % 2].at[i / 2] = mass / 2;
    w->floor.half[i % 2].at[i / 2] = cell_floor(scale, w->left + i, tv->f.width);
    w->outside_floor.half[i % 2].at[i / 2] = __builtin_inff();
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
  if (!job->tv.w.addr)
    return mass;
  SplitRow *weighted = &w->weighted[slot];
  load_split(weighted, &job->tv.w, w->left, y, pairs, 1);
  for (int i = 0; i < pairs; i += LANES)
    UNROLL for (int p = 0; p < 2; p++)
        store(weighted->half[p].at + i, load(weighted->half[p].at + i) * load(mass->half[p].at + i));
  return weighted;
}

// The diffusivities of the cells between two rows. A cell has the column of its left side.
FORMULA void tv_cells(SplitRow *out, const SplitRow *top, const SplitRow *bottom, const SplitRow *floor,
                      int pairs) {
  for (int i = 0; i < pairs; i += LANES) {
    real a0 = load(top->half[0].at + i), a1 = load(top->half[1].at + i), a2 = load(top->half[0].at + i + 1);
    real b0 = load(bottom->half[0].at + i), b1 = load(bottom->half[1].at + i);
    real b2 = load(bottom->half[0].at + i + 1), shared = b1 - a1;
    store(out->half[0].at + i, diffusivity(a1 - a0, b1 - b0, b0 - a0, shared, load(floor->half[0].at + i)));
    store(out->half[1].at + i, diffusivity(a2 - a1, b2 - b1, b2 - a2, shared, load(floor->half[1].at + i)));
  }
}

// What one step of one sweep works on. Index 0 is row y+1 for u, and row y for the others.
typedef struct {
  SplitRow *u[4];
  const SplitRow *f[2], *mass[2], *cells[3];
} TVStep;

// Relaxes the columns of parity p in rows y and y−1.
FORMULA void tv_relax_rows(TVStep s, int p, int pairs, float omega) {
  for (int i = 0; i < pairs; i += LANES) {
    int west = i + p - 1, east = i + p;
    real left[3], right[3];
    UNROLL for (int k = 0; k < 3; k++) {
      left[k] = load(s.cells[k]->half[!p].at + west);
      right[k] = load(s.cells[k]->half[p].at + i);
    }
    real u = load(s.u[1]->half[p].at + i), south = load(s.u[0]->half[p].at + i);
    UNROLL for (int k = 0; k < 2; k++) {
      const float *beside = s.u[k + 1]->half[!p].at;
      real north = load(s.u[k + 2]->half[p].at + i);
      Sides neighbour = {load(beside + west), load(beside + east), north, south};
      Sides c = conductances(left[k + 1], right[k + 1], left[k], right[k]);
      south = tv_relax(u, load(s.f[k]->half[p].at + i), load(s.mass[k]->half[p].at + i), neighbour, c, omega);
      store(s.u[k + 1]->half[p].at + i, south);
      u = north;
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
      unsigned turn = y + TV_RING_BIAS;
      TVStep step = {{&w.rows[at[0]].u, &w.rows[at[1]].u, &w.rows[at[2]].u, &w.rows[at[3]].u},
                     {&w.rows[at[1]].f, &w.rows[at[2]].f},
                     {mass[2 * s + 1], mass[2 * s + 2]},
                     {&w.cells[s][turn % 3], &w.cells[s][(turn - 1) % 3], &w.cells[s][(turn - 2) % 3]}};
      const SplitRow *floor = y >= 0 && y < height - 1 ? &w.floor : &w.outside_floor;
      tv_cells(&w.cells[s][turn % 3], step.u[1], step.u[0], floor, w.pairs);
      if (y & 1)
        tv_relax_rows(step, 1, w.pairs, job->omega);
      else
        tv_relax_rows(step, 0, w.pairs, job->omega);
    }
    if (newest - 2 * sweeps >= tile.y0)
      leave_tv_row(&w, job, tile, newest - 2 * sweeps);
  }
}
