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

// Reads n cells of a Float32 plane of cells from (x, y), repeating its outer ones; or ones if it is absent.
// It fills whole vectors.
FORMULA void load_cells(float *out, const Plane *plane, int x, int y, int n) {
  for (int i = 0; i < n; i += LANES)
    store(out + i, plane->addr ? fetch(plane, x + i, y) : splat(1));
}
