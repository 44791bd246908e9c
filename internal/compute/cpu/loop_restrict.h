// FreezeTV, RestrictTV and Restrict. Tiles are those of the fine grid, and start on even rows.
#pragma once
#include "loop_linear.h"

// A tile's window starts this many columns before it: one for the neighbors, and one to stay even.
enum { RESTRICT_HALO = 2 };

FORMULA int restrict_columns(Tile tile) { return round_up(tile.x1 - tile.x0 + 2 * RESTRICT_HALO, 2 * LANES); }

// Writes the system's part of one row; the floats from `skip` on belong to column x0.
static void store_system_row(const System *out, int x0, int y, int n, const SystemRow *row, int skip) {
  store_span(&out->mass, x0, y, n, row->mass.at + skip);
  store_span(&out->east, x0, y, n, row->east.at + skip);
  store_span(&out->south, x0, y, n, row->south.at + skip);
  store_span(&out->rhs, x0, y, n, row->rhs.at + skip);
}

// Writes the coarse row below fine rows y−1 and y, whose rhs holds residuals.
static void store_coarse_row(const System *out, Tile tile, int y, const SystemRow *top,
                             const SystemRow *bottom) {
  SystemRow coarse;
  for (int i = 0, n = restrict_columns(tile); i < n; i += 2 * LANES) {
    int j = i + LANES;
    real a = load(top->mass.at + i) + load(bottom->mass.at + i);
    real b = load(top->mass.at + j) + load(bottom->mass.at + j);
    store(coarse.mass.at + i / 2, evens(a, b) + odds(a, b));
    a = load(top->rhs.at + i) + load(bottom->rhs.at + i),
    b = load(top->rhs.at + j) + load(bottom->rhs.at + j);
    store(coarse.rhs.at + i / 2, evens(a, b) + odds(a, b));
    a = load(top->east.at + i) + load(bottom->east.at + i);
    b = load(top->east.at + j) + load(bottom->east.at + j);
    store(coarse.east.at + i / 2, COARSE_CONDUCTANCE * odds(a, b));
    a = load(bottom->south.at + i), b = load(bottom->south.at + j);
    store(coarse.south.at + i / 2, COARSE_CONDUCTANCE * (evens(a, b) + odds(a, b)));
  }
  store_system_row(out, tile.x0 / 2, y / 2, (tile.x1 - tile.x0 + 1) / 2, &coarse, RESTRICT_HALO / 2);
}

// @op Restrict: d.strips(job.Mass.Size(), 1)
static void restrict_tile(const void *arg, Tile tile) {
  const Restriction *job = arg;
  int left = tile.x0 - RESTRICT_HALO, n = restrict_columns(tile);
  SystemRow system[2] = {0};
  Row x[4] = {0};
  load_system_row(&system[1], &job->system, left, tile.y0 - 1, n);
  for (int y = tile.y0 - 1; y <= tile.y0; y++)
    load_row(x[y & 3].at, &job->x, left, y, n, 0);
  for (int y = tile.y0; y < round_up(tile.y1, 2); y++) {
    SystemRow *row = &system[y & 1], *above = &system[~y & 1];
    load_system_row(row, &job->system, left, y, n);
    load_row(x[(y + 1) & 3].at, &job->x, left, y + 1, n, 0);
    for (int i = 0; i < n; i += LANES) {
      Sides neighbor = row_neighbors(&x[(y - 1) & 3], &x[y & 3], &x[(y + 1) & 3], i);
      store(row->rhs.at + i, system_residual(row, above, load(x[y & 3].at + i), neighbor, i));
    }
    if (y & 1)
      store_coarse_row(&job->out, tile, y, above, row);
  }
}

FORMULA void linearize_tv_tile(const TVLinearization *job, Tile tile, int coarsen) {
  const TV *tv = &job->tv;
  int left = tile.x0 - RESTRICT_HALO, n = restrict_columns(tile), width = tv->f.width, height = tv->f.height;
  TVScale scale = tv_scale(tv);
  SystemRow system[2] = {0};
  Row u[4] = {0}, cells[2] = {0}, floor, area, f, w;
  for (int i = 0; i < n; i++) {
    floor.at[i] = cell_floor(scale, left + i, width);
    area.at[i] = left + i < width ? border_share(left + i, width) : 0;
  }
  load_row(u[(tile.y0 - 1) & 3].at, &job->u, left, tile.y0 - 1, n, 0);
  for (int y = tile.y0 - 1; y < (coarsen ? round_up(tile.y1, 2) : tile.y1); y++) {
    const float *top = u[y & 3].at, *north = cells[~y & 1].at;
    float *bottom = u[(y + 1) & 3].at, *south = cells[y & 1].at, row_floor = cell_floor(scale, y, height);
    load_row(bottom, &job->u, left, y + 1, n, 0);
    prefetch_row(&job->u, left, y + 3, n);
    for (int i = 0; i < n; i += LANES) {
      real a = load(top + i), b = load(top + i + 1), c = load(bottom + i), d = load(bottom + i + 1);
      store(south + i,
            diffusivity(b - a, d - c, c - a, d - b, max_real(load(floor.at + i), splat(row_floor))));
    }
    if (y < tile.y0)
      continue;

    SystemRow *row = &system[y & 1];
    load_row(f.at, &tv->f, left, y, n, 0);
    for (int i = 0; (y == tile.y0 || y % CELL_SIDE == 0) && i < n; i++)
      w.at[i] = cell_variance(&tv->variance, left + i, y);
    float row_mass = y < height ? scale.mass * border_share(y, height) : 0;
    for (int i = 0; i < n; i += LANES) {
      Sides c = conductances(load(north + i - 1), load(north + i), load(south + i - 1), load(south + i));
      Sides neighbor = row_neighbors(&u[(y - 1) & 3], &u[y & 3], &u[(y + 1) & 3], i);
      real mass = row_mass * load(area.at + i) * rsqrt_fast(load(w.at + i)), data = load(f.at + i);
      store(row->mass.at + i, mass);
      store(row->east.at + i, c.east);
      store(row->south.at + i, c.south);
      store(row->rhs.at + i, coarsen ? tv_residual(load(top + i), data, mass, neighbor, c) : mass * data);
    }
    if (!coarsen)
      store_system_row(&job->out, tile.x0, y, tile.x1 - tile.x0, row, RESTRICT_HALO);
    else if (y & 1)
      store_coarse_row(&job->out, tile, y, &system[0], row);
  }
}

// @op FreezeTV: d.strips(job.F.Size(), 1)
static void freeze_tv_tile(const void *job, Tile tile) { linearize_tv_tile(job, tile, 0); }
// @op RestrictTV: d.strips(job.F.Size(), 1)
static void restrict_tv_tile(const void *job, Tile tile) { linearize_tv_tile(job, tile, 1); }
