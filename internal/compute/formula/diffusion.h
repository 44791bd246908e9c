// The five-point diffusion stencil, and total variation in its terms.
#pragma once
#include "sample.h"

#define COARSE_CONDUCTANCE 0.625f

// Values at, or conductances towards, a sample's four neighbors.
typedef struct {
  real west, east, north, south;
} Sides;

// source + Σ c·(neighbor − x). Differences come first, so that a flat area gives exactly `source`.
FORMULA real add_inflow(real source, real x, Sides neighbor, Sides c) {
  return source + c.west * (neighbor.west - x) + c.east * (neighbor.east - x) +
         c.north * (neighbor.north - x) + c.south * (neighbor.south - x);
}

FORMULA real diagonal(real mass, Sides c) { return mass + (c.west + c.east) + (c.north + c.south); }

// The Euler-Lagrange equation of a TV problem, divided by λ/√2 so that diffusivities need no factor.
typedef struct {
  float mass;  // of a sample with area and variance 1
  float floor; // 2ε²
} TVScale;

FORMULA TVScale tv_scale(const TV *tv) {
  TVScale scale = {1.41421356f / tv->lambda, 2 * tv->epsilon * tv->epsilon};
  return scale;
}

// The variance at a sample, from a plane that has one for each cell of CELL_SIDE samples, or is absent.
FORMULA float cell_variance(const Plane *variance, int x, int y) {
  return variance->addr ? nearest_float(variance, x >> 2, y >> 2) : 1;
}

// A sample's area along one axis.
FORMULA float border_share(int at, int length) { return at == 0 || at == length - 1 ? 0.5f : 1; }

// The floor for a cell at that place along one axis. Infinity makes the diffusivity of cells outside
// the picture zero.
FORMULA float cell_floor(TVScale scale, int at, int length) {
  return at >= 0 && at < length - 1 ? scale.floor : __builtin_inff();
}

// The diffusivity of a cell, from the differences along its sides.
FORMULA real diffusivity(real top, real bottom, real left, real right, real floor) {
  return rsqrt_fast(floor + top * top + bottom * bottom + left * left + right * right);
}

// A sample's conductances, from the diffusivities of the four cells that meet at it.
FORMULA Sides conductances(real north_west, real north_east, real south_west, real south_east) {
  Sides c = {north_west + south_west, north_east + south_east, north_west + north_east,
             south_west + south_east};
  return c;
}

FORMULA real tv_residual(real u, real f, real mass, Sides neighbor, Sides c) {
  return add_inflow(mass * (f - u), u, neighbor, c);
}

// One over-relaxed step, in the fewest operations: the four cells make west + east = north + south.
// The rough reciprocal only scales the step, and leaves the fixed point where it is.
FORMULA real tv_relax(real u, real f, real mass, Sides neighbor, Sides c, float omega) {
  real total = mass + 2 * (c.north + c.south);
  real across = mass * f + c.west * neighbor.west + c.east * neighbor.east;
  real residual = across + c.north * neighbor.north - total * u + c.south * neighbor.south;
  return u + residual * (omega * rcp_fast(total));
}

// Keeps u within [low, high], or as near as f is.
FORMULA real keep_legal(real u, real f, real low, real high) {
  return min_real(max_real(u, min_real(f, low)), max_real(f, high));
}
