// SmoothTV, FreezeTV and RestrictTV.
#pragma once
#include "linear.h"

// The diffusivities of the cells to the lower right of the thread's own samples.
template <int ROWS>
FORMULA void own_cells(Patch cells, Patch u, View<ROWS> view, const Plane &f, TVScale scale) {
  view.each_own([&](int x, int y, int) {
    float a = u.at(x, y), b = u.at(x + 1, y), c = u.at(x, y + 1), d = u.at(x + 1, y + 1);
    float cell = diffusivity(b - a, d - c, c - a, d - b, cell_floor(scale, view.own_left() + x, f.width));
    cells.at(x, y) = unsigned(view.own_top() + y) < unsigned(f.height - 1) ? cell : 0;
  });
}

FORMULA Sides cell_sides(Patch cells, int x, int y) {
  return conductances(cells.at(x - 1, y - 1), cells.at(x, y - 1), cells.at(x - 1, y), cells.at(x, y));
}

FORMULA float sample_mass(const TV &tv, TVScale scale, int x, int y) {
  return scale.mass * border_share(x, tv.f.width) * border_share(y, tv.f.height) *
         rsqrt_fast(cell_variance(&tv.variance, x, y));
}

template <> constexpr int RESIDENT<TVSmoothing> = 3;

// All sweeps on one tile, from codes to codes. u and the diffusivities stay in shared memory, and f and
// the masses in registers. A sweep carries values two samples far.
// @op SmoothTV: windows(job.F, C.TV_ROWS, 2*job.Sweeps)
KERNEL(smooth_tv, TVSmoothing, THREADS) {
  __shared__ Window<TV_ROWS> u, cells;
  View<TV_ROWS> view(own_tile(), 2 * job.sweeps);
  TVScale scale = tv_scale(&job.tv);
  float f[2 * view.OWN_ROWS], mass[2 * view.OWN_ROWS];
  load_window(u, view, job.tv.f, 0);
  __syncthreads();
  Patch own = u.own(), around = cells.own();
  view.each_own([&](int x, int y, int k) {
    f[k] = own.at(x, y);
    mass[k] = sample_mass(job.tv, scale, view.own_left() + x, view.own_top() + y);
  });
  __syncthreads();
  if (job.u.addr)
    load_window(u, view, job.u, 0);
  add_correction(u, view, job.correction);
  __syncthreads();

  for (int sweep = 0; sweep < job.sweeps; sweep++) {
    own_cells(around, own, view, job.tv.f, scale);
    __syncthreads();
    UNROLL for (int color = 0; color < 2; color++) {
      view.each_own([&](int x, int y, int k) {
        if ((x + y) % 2 == color)
          own.at(x, y) = tv_relax(own.at(x, y), f[k], mass[k], neighbors(own, x, y), cell_sides(around, x, y),
                                  job.omega);
      });
      __syncthreads();
    }
  }
  load_window(cells, view, job.tv.f, 0); // the registers hold only mass·f
  view.each_in_order(
      [&](int x, int y) { u.at(x, y) = keep_legal(u.at(x, y), cells.at(x, y), job.low, job.high); });
  store_window(job.out, view, u);
}

// The three windows hold u, the diffusivities and f.
template <bool COARSEN>
FORMULA void linearize_tv_tile(const TVLinearization &job, Tile tile, LinearWindows &w) {
  auto &u = w.x, &cells = w.east, &f = w.south;
  LinearView view(tile, RESTRICTION_HALO);
  TVScale scale = tv_scale(&job.tv);
  load_window(u, view, job.u, 0);
  load_window(f, view, job.tv.f, 0);
  __syncthreads();
  own_cells(cells.own(), u.own(), view, job.tv.f, scale);
  __syncthreads();
  auto equation = [&](int x, int y) __attribute__((always_inline)) {
    int px = view.left + x, py = view.top + y;
    if (!is_inside(&job.tv.f, px, py))
      return Equation{};
    float mass = sample_mass(job.tv, scale, px, py);
    Sides c = cell_sides(cells.whole(), x, y);
    float rhs = COARSEN ? tv_residual(u.at(x, y), f.at(x, y), mass, neighbors(u.whole(), x, y), c)
                        : mass * f.at(x, y);
    return Equation{mass, c.east, c.south, rhs};
  };
  if (COARSEN)
    coarsen_own(job.out, view, job.tv.f, equation);
  else
    view.each_in_order([&](int x, int y) {
      if (view.yields(job.tv.f, x, y))
        store_equation(job.out, view.left + x, view.top + y, equation(x, y));
    });
}

// @op FreezeTV: windows(job.F, C.LINEAR_ROWS, C.RESTRICTION_HALO)
KERNEL(freeze_tv, TVLinearization, THREADS) {
  __shared__ LinearWindows windows;
  linearize_tv_tile<false>(job, own_tile(), windows);
}

// @step RestrictTV: windows(job.F, C.LINEAR_ROWS, C.RESTRICTION_HALO)
FORMULA void restrict_tv_step(const TVLinearization &job, Tile tile, LinearWindows &w) {
  linearize_tv_tile<true>(job, tile, w);
}
