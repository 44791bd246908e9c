// FilterDCT, with a block in each lane, which needs no transposition.
//
// A step takes in four rows. It transforms them across, finishes the blocks that end on them, and gives
// out the four rows before. Blocks that lie above each other share their transforms across, both ways.
#pragma once
#include "cells.h"
#include "formula/dct.h"
#include "loop_scale.h"

// Four rows of LANES blocks, transformed across, by frequency.
typedef real HalfBlocks[8][4];

// What LANES blocks share with those above them. The halves take turns as the upper and the lower one.
typedef struct {
  HalfBlocks rows[2], pilot[2], noise;
} BlockCarry;

// A row that will soon be needed. Asking for it a little at a time hides the wait behind the arithmetic.
typedef struct {
  const void *row;
  long cell_bytes;
} Upcoming;

typedef struct {
  int left, cells; // the tile's, with one more on each side and up to a whole vector
  float precision[8][8];
  PhasedRow in[8], corrected[8], pilot[4]; // row y is at y modulo their number
  PhasedRow noise[4][2];                   // of the left and the right halves of the blocks
  PhasedRow coarse[2];                     // stretched across
  int coarse_held[2];
  CellRow variance[2];
  Upcoming upcoming[8][2]; // for each column of coefficients: a row of In or Out, and of Pilot or Coarse
  BlockCarry carry[ROW_CELLS / LANES];
} DCTWindow;

// Fills the cells from `first` to before `end`, whatever the encoding and wherever they lie.
static void load_any_phased(PhasedRow *out, const Plane *plane, int left, int y, int first, int end) {
  Row line;
  int x = left + 4 * first, n = 4 * (end - first);
  load_row(line.at, plane, x, y, n, 0);
  for (int i = 0; x + i < 0; i++)
    line.at[i] = load_sample(plane, mirrored(x + i, plane->width), y);
  for (int i = max_int(plane->width - x, 0); i < min_int(plane->width + 7 - x, n); i++)
    line.at[i] = load_sample(plane, mirrored(x + i, plane->width), y);
  for (int i = first; i < end; i += LANES) {
    real phases[4];
    load_phases(phases, line.at + 4 * (i - first));
    UNROLL for (int p = 0; p < 4; p++) store(out->phase[p] + i, phases[p]);
  }
}

// Reads row y of a plane that is mirrored at its borders.
static void load_phased(PhasedRow *out, const Plane *plane, int left, int y, int cells) {
  int bytes = is_layout(plane, ENCODING_UINT8, 1), first = left < 0 ? LANES : 0;
  int end = min_int((plane->width - left) / 4, cells) / LANES * LANES;
  y = mirrored(y, plane->height);
  if (!(bytes || is_layout(plane, ENCODING_FLOAT32, 4)) || first >= end) {
    load_any_phased(out, plane, left, y, 0, cells);
    return;
  }
  const uint8_t *row = row_at(plane, y);
  for (int i = first; i < end; i += LANES) {
    real phases[4];
    if (bytes)
      UNROLL for (int p = 0; p < 4; p++) phases[p] = to_real((ints)load(row + left + 4 * i) >> 8 * p & 255);
    else
      load_phases(phases, (const float *)row + left + 4 * i);
    UNROLL for (int p = 0; p < 4; p++) store(out->phase[p] + i, phases[p]);
  }
  if (first > 0)
    load_any_phased(out, plane, left, y, 0, first);
  if (end < cells)
    load_any_phased(out, plane, left, y, end, cells);
}

// Returns row y of the coarse plane at the full width.
static const PhasedRow *stretched_coarse(DCTWindow *w, const Plane *coarse, int y) {
  PhasedRow *out = &w->coarse[y & 1];
  if (w->coarse_held[y & 1] == y)
    return out;
  w->coarse_held[y & 1] = y;
  Row line;
  load_repeating(line.at, coarse, w->left / 2 - 1, y, 2 * w->cells + 2);
  for (int i = 0, cells = w->cells; i < cells; i += LANES) {
    const float *at = line.at + 2 * i;
    real before = evens(load(at), load(at + LANES)), first = odds(load(at), load(at + LANES));
    real second = evens(load(at + 2), load(at + 2 + LANES)), after = odds(load(at + 2), load(at + 2 + LANES));
    store(out->phase[0] + i, first + 0.25f * (before - first));
    store(out->phase[1] + i, first + 0.25f * (second - first));
    store(out->phase[2] + i, second - 0.25f * (second - first));
    store(out->phase[3] + i, second + 0.25f * (after - second));
  }
  return out;
}

static NO_INLINE void enter_dct_row(DCTWindow *w, const DCTFilter *job, int y) {
  PhasedRow *in = &w->in[y & 7], *corrected = &w->corrected[y & 7];
  load_phased(in, &job->in, w->left, y, w->cells);
  if (job->pilot.addr)
    load_phased(&w->pilot[y & 3], &job->pilot, w->left, y, w->cells);
  if (!job->coarse.addr)
    return;
  Between down = resampled(y, 0.5f, job->coarse.height);
  const PhasedRow *top = stretched_coarse(w, &job->coarse, down.first);
  const PhasedRow *bottom = stretched_coarse(w, &job->coarse, down.second);
  for (int i = 0, cells = w->cells; i < cells; i += LANES)
    UNROLL for (int p = 0; p < 4; p++) {
      real change = lerp_rows(top->phase[p], bottom->phase[p], down.share, i);
      store(corrected->phase[p] + i, load(in->phase[p] + i) + change);
    }
}

// Transforms four rows of the blocks that start at cell i.
FORMULA void transform_across(HalfBlocks out, const PhasedRow rows[4], int i) {
  NO_UNROLL for (int r = 0; r < 4; r++) {
    real v[8];
    UNROLL for (int x = 0; x < 8; x++) v[x] = load(rows[r].phase[x % 4] + i + x / 4);
    dct8(v, 1);
    UNROLL for (int u = 0; u < 8; u++) out[u][r] = v[u];
  }
}

// Filters the blocks that end on these four rows, which completes the noise of the four before. The rows
// become the half of the carry with the number `lower`.
FORMULA void filter_blocks(DCTWindow *w, const PhasedRow rows[4], int lower, int piloted) {
  for (int i = 0, cells = w->cells; i < cells; i += LANES) {
    BlockCarry *carry = &w->carry[i / LANES];
    transform_across(carry->rows[lower], rows, i);
    if (piloted)
      transform_across(carry->pilot[lower], w->pilot, i);
    const float *above = w->variance[0].at + i, *below = w->variance[1].at + i;
    real precision = 4 / ((load(above) + load(above + 1)) + (load(below) + load(below + 1)));
    HalfBlocks done;
    for (int u = 0; u < 8; u++) {
      const Upcoming *next = w->upcoming[u];
      UNROLL for (int at = 0; at < 16 * LANES; at += 64)
          prefetch_at(next[0].row, i * next[0].cell_bytes + at);
      UNROLL for (int at = 0; at < 8 * LANES; at += 64) prefetch_at(next[1].row, i * next[1].cell_bytes + at);
      real column[8], pilot[8];
      UNROLL for (int r = 0; r < 8; r++) {
        column[r] = carry->rows[r < 4 ? 1 - lower : lower][u][r % 4];
        pilot[r] = carry->pilot[r < 4 ? 1 - lower : lower][u][r % 4];
      }
      column_noise(column, pilot, piloted, w->precision[u], precision, u > 0);
      UNROLL for (int r = 0; r < 4; r++) {
        done[u][r] = carry->noise[u][r] + dct_window(r) / dct_window(4 + r) * column[r];
        carry->noise[u][r] = column[4 + r];
      }
    }
    NO_UNROLL for (int r = 0; r < 4; r++) {
      real v[8];
      UNROLL for (int u = 0; u < 8; u++) v[u] = done[u][r];
      idct8(v);
      UNROLL for (int x = 0; x < 8; x++) store(w->noise[r][x / 4].phase[x % 4] + i, v[x]);
    }
  }
}

static NO_INLINE void filter_piloted_blocks(DCTWindow *w, const PhasedRow rows[4], int lower) {
  filter_blocks(w, rows, lower, 1);
}

static NO_INLINE void filter_plain_blocks(DCTWindow *w, const PhasedRow rows[4], int lower) {
  filter_blocks(w, rows, lower, 0);
}

enum { TO_BYTES, TO_FLOATS, TO_CHANGES };

// Writes the cells from `first` to before `end` of row y, whose first sample goes to `out`.
FORMULA void write_dct_cells(void *out, const DCTWindow *w, const DCTFilter *arg, int y, int first, int end,
                             int kind) {
  const DCTFilter job = {.change = kind == TO_CHANGES, .low = arg->low, .high = arg->high};
  const PhasedRow *in = &w->in[y & 7], *corrected = arg->coarse.addr ? &w->corrected[y & 7] : in;
  const PhasedRow *halves = w->noise[y & 3];
  float down = dct_window(4 + y % 4); // which filter_blocks left out
  for (int i = first; i < end; i += LANES) {
    real v[4];
    UNROLL for (int p = 0; p < 4; p++) {
      real noise =
          load(halves[1].phase[p] + i) + dct_window(p) / dct_window(4 + p) * load(halves[0].phase[p] + i + 1);
      v[p] = filtered_sample(&job, load(in->phase[p] + i + 1), load(corrected->phase[p] + i + 1),
                             noise * (down * dct_window(4 + p)));
    }
    if (kind == TO_BYTES)
      store((uint8_t *)out + 4 * i, (real)pack_bytes(v));
    else
      store_phases((float *)out + 4 * i, v);
  }
}

static NO_INLINE void leave_dct_row(const DCTWindow *w, const DCTFilter *job, Tile tile, int y) {
  int n = tile.x1 - tile.x0, bytes = is_layout(&job->out, ENCODING_UINT8, 1) && !job->change;
  int direct = bytes || is_layout(&job->out, ENCODING_FLOAT32, 4) ? n / (4 * LANES) * LANES : 0;
  Row line;
  if (bytes)
    write_dct_cells(row_at(&job->out, y) + tile.x0, w, job, y, 0, direct, TO_BYTES);
  for (int part = bytes; part < 2; part++) {
    float *out = part ? line.at : floats_at(&job->out, tile.x0, y);
    int first = part ? direct : 0, end = part ? cell_count(n) : direct;
    if (job->change)
      write_dct_cells(out, w, job, y, first, end, TO_CHANGES);
    else
      write_dct_cells(out, w, job, y, first, end, TO_FLOATS);
  }
  if (4 * direct < n)
    store_span(&job->out, tile.x0 + 4 * direct, y, n - 4 * direct, line.at + 4 * direct);
}

// A cell has that many samples of the plane across. One that is absent stands for the window, which is at
// hand.
FORMULA Upcoming upcoming_row(const DCTWindow *w, const Plane *plane, int y, int samples) {
  if (!plane->addr)
    return (Upcoming){w, 0};
  long bytes = plane->step * samples * (plane->encoding == ENCODING_PACKED10 ? 4 : 3) / 3;
  return (Upcoming){row_at(plane, clamp_int(y, 0, plane->height - 1)) + (w->left / 4 + 1) * bytes, bytes};
}

// Tiles start on whole cells.
// @op FilterDCT: d.blockStrips(job.In.Size(), compute.CellSide)
static void filter_dct_tile(const void *arg, Tile tile) {
  const DCTFilter *job = arg;
  DCTWindow w = {.left = tile.x0 - 4, .coarse_held = {-1, -1}};
  w.cells = round_up(cell_count(tile.x1 - tile.x0) + 2, LANES);
  for (int i = 0; i < 64; i++)
    w.precision[i / 8][i % 8] = coefficient_precision(job, i / 8, i % 8);
  const PhasedRow *corrected = job->coarse.addr ? w.corrected : w.in;
  fill(w.variance[0].at, ROW_CELLS, 1), fill(w.variance[1].at, ROW_CELLS, 1);
  for (int top = tile.y0 - 4; top < tile.y1 + 4; top += 4) {
    for (int r = 0; r < 4; r++) {
      enter_dct_row(&w, job, top + r);
      w.upcoming[r][0] = upcoming_row(&w, &job->in, top + 4 + r, 4);
      w.upcoming[r][1] = upcoming_row(&w, &job->pilot, top + 4 + r, 4);
      w.upcoming[4 + r][0] = upcoming_row(&w, &job->out, top - 4 + r, 4);
      w.upcoming[4 + r][1] = r < 2 ? upcoming_row(&w, &job->coarse, top / 2 + 3 + r, 2) : (Upcoming){&w, 0};
    }
    load_cells(w.variance[top >> 2 & 1].at, &job->variance, w.left / 4, top / 4, w.cells + 1);
    (job->pilot.addr ? filter_piloted_blocks : filter_plain_blocks)(&w, corrected + (top & 4), top >> 2 & 1);
    for (int y = max_int(top - 4, tile.y0); y < min_int(top, tile.y1); y++)
      leave_dct_row(&w, job, tile, y);
  }
}
