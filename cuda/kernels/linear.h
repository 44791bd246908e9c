// Relax and Restrict, as steps of a program.
#pragma once
#include "window.h"
#include "formula/diffusion.h"

using LinearView = View<LINEAR_ROWS>;

struct LinearWindows {
  Window<LINEAR_ROWS> x, east, south;
};

FORMULA Sides neighbors(Patch u, int x, int y) {
  return {u.at(x - 1, y), u.at(x + 1, y), u.at(x, y - 1), u.at(x, y + 1)};
}

FORMULA Sides system_sides(Patch east, Patch south, int x, int y) {
  return {east.at(x - 1, y), east.at(x, y), south.at(x, y - 1), south.at(x, y)};
}

FORMULA void load_linear(LinearWindows &w, LinearView view, const System &system, const Plane &x) {
  load_window(w.x, view, x, 0);
  view.each_in_order([&](int x, int y) {
    w.east.at(x, y) = float_or_zero(system.east, view.left + x, view.top + y);
    w.south.at(x, y) = float_or_zero(system.south, view.left + x, view.top + y);
  });
}

// All sweeps on one tile. A stage is a Jacobi step, or one color of a red-black sweep; each carries
// values one sample far.
// @step Relax
FORMULA void relax_tile(const Relaxation &job, Tile tile, LinearWindows &w) {
  bool red_black = job.smoother == SMOOTHER_RED_BLACK;
  int stages = job.sweeps << red_black;
  LinearView view(tile, (stages + 1) & ~1);
  load_linear(w, view, job.system, job.x);
  add_correction(w.x, view, job.correction);
  float mass[2 * view.OWN_ROWS], rhs[2 * view.OWN_ROWS], next[2 * view.OWN_ROWS], omega = job.omega;
  view.each_own([&](int x, int y, int k) {
    mass[k] = float_or_zero(job.system.mass, view.own_left() + x, view.own_top() + y);
    rhs[k] = float_or_zero(job.system.rhs, view.own_left() + x, view.own_top() + y);
  });
  __syncthreads();
  Patch u = w.x.own(), east = w.east.own(), south = w.south.own();
  auto relaxed = [&](int x, int y, int k) __attribute__((always_inline)) {
    Sides c = system_sides(east, south, x, y);
    float old = u.at(x, y), residual = add_inflow(rhs[k] - mass[k] * old, old, neighbors(u, x, y), c);
    return old + residual * (omega * rcp_fast(max_real(diagonal(mass[k], c), 1e-30f))); // zero off the plane
  };
  for (int stage = 0; stage < stages; stage++) {
    if (red_black) {
      view.each_own([&](int x, int y, int k) {
        if ((x + y) % 2 == stage % 2)
          u.at(x, y) = relaxed(x, y, k);
      });
    } else {
      view.each_own([&](int x, int y, int k) { next[k] = relaxed(x, y, k); });
      __syncthreads();
      view.each_own([&](int x, int y, int k) { u.at(x, y) = next[k]; });
    }
    __syncthreads();
  }
  store_window(job.out, view, w.x);
}

// One sample of a System.
struct Equation {
  float mass, east, south, rhs;
};

FORMULA void store_equation(const System &out, int x, int y, Equation e) {
  float_at(out.mass, x, y) = e.mass;
  float_at(out.east, x, y) = e.east;
  float_at(out.south, x, y) = e.south;
  float_at(out.rhs, x, y) = e.rhs;
}

// Writes the coarse samples under the thread's own fine ones. equation(x, y) has the residual as its
// rhs, and is zero off the plane.
template <class Fine>
FORMULA void coarsen_own(const System &out, LinearView view, const Plane &fine, Fine equation) {
  int x = 2 * lane_index();
  for (int y = view.OWN_ROWS * warp_index(), end = y + view.OWN_ROWS; y < end; y += 2) {
    if (!view.yields(fine, x, y))
      continue;
    Equation a = equation(x, y), b = equation(x + 1, y), c = equation(x, y + 1), d = equation(x + 1, y + 1);
    store_equation(out, (view.left + x) / 2, (view.top + y) / 2,
                   {(a.mass + c.mass) + (b.mass + d.mass), COARSE_CONDUCTANCE * (b.east + d.east),
                    COARSE_CONDUCTANCE * (c.south + d.south), (a.rhs + c.rhs) + (b.rhs + d.rhs)});
  }
}

// @step Restrict: windows(job.Mass, C.LINEAR_ROWS, C.RESTRICTION_HALO)
FORMULA void restrict_tile(const Restriction &job, Tile tile, LinearWindows &w) {
  LinearView view(tile, RESTRICTION_HALO);
  load_linear(w, view, job.system, job.x);
  __syncthreads();
  coarsen_own(
      job.out, view, job.system.mass, [&](int x, int y) __attribute__((always_inline)) {
        float mass = float_or_zero(job.system.mass, view.left + x, view.top + y), u = w.x.at(x, y);
        float source = float_or_zero(job.system.rhs, view.left + x, view.top + y) - mass * u;
        Sides c = system_sides(w.east.whole(), w.south.whole(), x, y);
        return Equation{mass, c.east, c.south, add_inflow(source, u, neighbors(w.x.whole(), x, y), c)};
      });
}
