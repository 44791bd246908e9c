// FilterDCT. A block of threads goes down its tile four rows at a time, with 8×8 samples in each lane. A warp
// transforms one row across, and then takes one column of coefficients, whose upper half stays in registers.
#pragma once
#include "access.h"
#include "window.h"
#include "formula/dct.h"

// Column 4i + p is phase[p][i]. The length puts 32 neighboring columns in different banks.
struct PhasedRow {
  float phase[CELL_SIDE][32 + 8];

  __device__ float &at(int x) { return phase[x % CELL_SIDE][x / CELL_SIDE]; }
};

struct DCTRows {
  PhasedRow corrected[8], pilot[4]; // row y is at y modulo their number
  float across[2][4][8][32];        // those rows and the pilot's by frequency, and then the finished noise
  PhasedRow noise[4][2];            // of the left and the right halves of the blocks
};

FORMULA void load_dct_rows(DCTRows &rows, const DCTFilter &job, int left, int top) {
  const int columns = DCT_COLUMNS + 2 * CELL_SIDE;
  NO_UNROLL for (int i = thread_index(); i < 4 * columns; i += THREADS) {
    int x = left + i % columns, y = top + i / columns;
    int from_x = mirrored(x, job.in.width), from_y = mirrored(y, job.in.height);
    float change = job.coarse.addr ? bilinear(&job.coarse, 0.5f * x - 0.25f, 0.5f * y - 0.25f) : 0;
    rows.corrected[y & 7].at(x - left) = load_sample(&job.in, from_x, from_y) + change;
    rows.pilot[y & 3].at(x - left) = job.pilot.addr ? load_sample(&job.pilot, from_x, from_y) : 0;
  }
}

FORMULA void store_dct_rows(DCTRows &rows, const DCTFilter &job, int left, int top) {
  NO_UNROLL for (int i = thread_index(); i < 4 * DCT_COLUMNS; i += THREADS) {
    int at = CELL_SIDE + i % DCT_COLUMNS, x = left + at, y = top + i / DCT_COLUMNS;
    if (!is_inside(&job.in, x, y))
      continue;
    float noise = rows.noise[y & 3][0].at(at) + rows.noise[y & 3][1].at(at - CELL_SIDE);
    store_sample(&job.out, x, y,
                 filtered_sample(&job, load_sample(&job.in, x, y), rows.corrected[y & 7].at(at), noise));
  }
}

// @op FilterDCT: tiles(job.In.Size(), C.DCT_COLUMNS, C.DCT_ROWS)
KERNEL(filter_dct, DCTFilter, THREADS) {
  static_assert(WARPS == 8 && DCT_COLUMNS == 31 * CELL_SIDE,
                "a warp for each column, and a lane for each block");
  __shared__ DCTRows rows;
  int left = own_tile().column * DCT_COLUMNS - CELL_SIDE, first = own_tile().row * DCT_ROWS;
  int lane = lane_index(), warp = warp_index(), x = left + CELL_SIDE * lane;
  float precision[8], upper[2][4] = {}, carried[4] = {}, v[8];
  UNROLL for (int k = 0; k < 8; k++) precision[k] = coefficient_precision(&job, warp, k);

  NO_UNROLL for (int top = first - 4; top < min_int(first + DCT_ROWS, job.in.height) + 4; top += 4) {
    load_dct_rows(rows, job, left, top);
    __syncthreads();

    PhasedRow &row = warp < 4 ? rows.corrected[(top + warp) & 7] : rows.pilot[warp % 4];
    UNROLL for (int k = 0; k < 8; k++) v[k] = row.phase[k % 4][lane + k / 4];
    dct8(v, 1);
    UNROLL for (int k = 0; k < 8; k++) rows.across[warp / 4][warp % 4][k][lane] = v[k];
    __syncthreads();

    float pilot[8], variance = 0;
    UNROLL for (int r = 0; r < 4; r++) {
      v[r] = upper[0][r], v[4 + r] = upper[0][r] = rows.across[0][r][warp][lane];
      pilot[r] = upper[1][r], pilot[4 + r] = upper[1][r] = rows.across[1][r][warp][lane];
      variance += cell_variance(&job.variance, x + r % 2 * CELL_SIDE, top - r / 2 * CELL_SIDE);
    }
    column_noise(v, pilot, job.pilot.addr != 0, precision, 4 * rcp_fast(variance), warp > 0);
    UNROLL for (int r = 0; r < 4; r++) {
      rows.across[0][r][warp][lane] = carried[r] + dct_window(r) * v[r];
      carried[r] = dct_window(4 + r) * v[4 + r];
    }
    __syncthreads();
    if (top <= first)
      continue;

    if (warp < 4) {
      UNROLL for (int k = 0; k < 8; k++) v[k] = rows.across[0][warp][k][lane];
      idct8(v);
      UNROLL for (int k = 0; k < 8; k++) rows.noise[warp][k / 4].phase[k % 4][lane] = dct_window(k) * v[k];
    }
    __syncthreads();
    store_dct_rows(rows, job, left, top - 4);
    __syncthreads();
  }
}
