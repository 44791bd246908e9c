// Relax: all sweeps in one pass down a tile.
//
// A stage is one Jacobi step, a row behind the stage before it. A red-black sweep is two stages, each
// with a step of zero in every other lane.
#pragma once
#include "formula/diffusion.h"
#include "rows.h"

enum { MAX_STAGES = 2 * MAX_SWEEPS, LINEAR_RING = 16 };

// A row of a System, and the reciprocal of its diagonal.
typedef struct {
  Row mass, east, south, rhs, inverse;
} SystemRow;

FORMULA void load_system_row(SystemRow *row, const System *system, int x, int y, int n) {
  const Plane *planes[] = {&system->mass, &system->east, &system->south, &system->rhs};
  Row *rows[] = {&row->mass, &row->east, &row->south, &row->rhs};
  for (int k = 0; k < 4; k++) {
    load_row(rows[k]->at, planes[k], x, y, n, 0);
    prefetch_row(planes[k], x, y + 2, n);
  }
}

FORMULA Sides system_sides(const SystemRow *row, const SystemRow *above, int i) {
  Sides c = {load(row->east.at + i - 1), load(row->east.at + i), load(above->south.at + i),
             load(row->south.at + i)};
  return c;
}

FORMULA Sides row_neighbors(const Row *above, const Row *row, const Row *below, int i) {
  Sides neighbor = {load(row->at + i - 1), load(row->at + i + 1), load(above->at + i), load(below->at + i)};
  return neighbor;
}

FORMULA real system_residual(const SystemRow *row, const SystemRow *above, real x, Sides neighbor, int i) {
  return add_inflow(load(row->rhs.at + i) - load(row->mass.at + i) * x, x, neighbor,
                    system_sides(row, above, i));
}

// Reads a row of x and adds the coarse correction; `left` is even and n a multiple of 2·LANES.
static void load_corrected(float *out, const Plane *x, const Plane *correction, int left, int y, int n) {
  load_row(out, x, left, y, n, 0);
  if (!correction->addr)
    return;
  Row coarse;
  load_row(coarse.at, correction, left / 2, y >> 1, n / 2, 0);
  for (int i = 0; i < n; i += 2 * LANES) {
    real e = load(coarse.at + i / 2);
    store(out + i, load(out + i) + zip_low(e, e));
    store(out + i + LANES, load(out + i + LANES) + zip_high(e, e));
  }
}

static void relax_tile(const void *arg, Tile tile) {
  const Relaxation *job = arg;
  int red_black = job->smoother == SMOOTHER_RED_BLACK, stages = job->sweeps << red_black;
  int left = tile.x0 - round_up(stages, 2), n = round_up(tile.x1 + stages - left, 2 * LANES);
  SystemRow system[LINEAR_RING];
  Row x[MAX_STAGES + 1][4];
  memset(system, 0, sizeof system);
  memset(x, 0, (stages + 1) * sizeof x[0]);

  for (int newest = tile.y0 - stages; newest < tile.y1 + stages; newest++) {
    SystemRow *row = &system[newest & (LINEAR_RING - 1)], *above = &system[(newest - 1) & (LINEAR_RING - 1)];
    load_system_row(row, &job->system, left, newest, n);
    load_corrected(x[0][newest & 3].at, &job->x, &job->correction, left, newest, n);
    for (int i = 0; i < n; i += LANES) // outside the plane the diagonal is zero
      store(row->inverse.at + i,
            rcp_fast(max_real(diagonal(load(row->mass.at + i), system_sides(row, above, i)), splat(1e-30f))));

    for (int s = 0; s < stages; s++) {
      int y = newest - 1 - s;
      if (y <= tile.y0 - (stages - s))
        break;
      real omega = splat(job->omega);
      if (red_black)
        omega = choose(((lane_numbers() + y + s) & 1) == 0, omega, splat(0));
      row = &system[y & (LINEAR_RING - 1)], above = &system[(y - 1) & (LINEAR_RING - 1)];
      for (int i = 0; i < n; i += LANES) {
        real old = load(x[s][y & 3].at + i);
        Sides neighbor = row_neighbors(&x[s][(y - 1) & 3], &x[s][y & 3], &x[s][(y + 1) & 3], i);
        real residual = system_residual(row, above, old, neighbor, i);
        store(x[s + 1][y & 3].at + i, old + residual * (omega * load(row->inverse.at + i)));
      }
    }
    int done = newest - stages;
    if (done >= tile.y0)
      store_span(&job->out, tile.x0, done, tile.x1 - tile.x0, x[stages][done & 3].at + tile.x0 - left);
  }
}
