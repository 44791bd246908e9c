// Rows that keep apart the four columns of their cells, so that each lane holds a cell of its own.
#pragma once
#include "access.h"
#include "rows.h"

enum { ROW_CELLS = ROW_FLOATS / CELL_SIDE };

// One value a cell, with a margin as in a Row.
typedef struct {
  float before[16], at[ROW_CELLS], after[16];
} ALIGNED CellRow;

// Column left + 4i + p is phase[p][i]. The last cell's neighbor may be read.
typedef struct {
  float phase[CELL_SIDE][ROW_CELLS + 16];
} ALIGNED PhasedRow;

FORMULA int cell_count(int samples) { return (samples + CELL_SIDE - 1) / CELL_SIDE; }

// Reads the four phases of LANES cells.
FORMULA void load_phases(real out[4], const float *at) {
  real a = load(at), b = load(at + LANES), c = load(at + 2 * LANES), d = load(at + 3 * LANES);
  real even_ab = evens(a, b), even_cd = evens(c, d), odd_ab = odds(a, b), odd_cd = odds(c, d);
  out[0] = evens(even_ab, even_cd), out[1] = evens(odd_ab, odd_cd);
  out[2] = odds(even_ab, even_cd), out[3] = odds(odd_ab, odd_cd);
}

FORMULA void store_phases(float *at, const real in[4]) {
  real even_ab = zip_low(in[0], in[2]), even_cd = zip_high(in[0], in[2]);
  real odd_ab = zip_low(in[1], in[3]), odd_cd = zip_high(in[1], in[3]);
  store(at, zip_low(even_ab, odd_ab)), store(at + LANES, zip_high(even_ab, odd_ab));
  store(at + 2 * LANES, zip_low(even_cd, odd_cd)), store(at + 3 * LANES, zip_high(even_cd, odd_cd));
}

// Reads n cells of a Float32 plane of cells from (x, y), repeating its outer ones; or ones if it is absent.
// It fills whole vectors.
FORMULA void load_cells(float *out, const Plane *plane, int x, int y, int n) {
  for (int i = 0; i < n; i += LANES)
    store(out + i, plane->addr ? fetch(plane, x + i, y) : splat(1));
}
