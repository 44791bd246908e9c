// WarpAffine, Edges and Scan.
#pragma once
#include "access.h"
#include "window.h"

FORMULA real load(const float *at) { return *at; }

#include "formula/scan.h"

// @op WarpAffine: plain(job.Out)
KERNEL(warp_affine, AffineWarping, THREADS) {
  with_encoding(
      job.in, [&](const Plane &in) __attribute__((always_inline)) {
        each_plain(
            own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) {
              Between across = between(affine_place(job.map[0], x, y, in.width), in.width),
                      down = between(affine_place(job.map[1], x, y, in.height), in.height);
              auto row = [&](int at) __attribute__((always_inline)) {
                return lerp_float(load_sample(&in, across.first, at), load_sample(&in, across.second, at),
                                  across.share);
              };
              float_at(job.out, x, y) = job.gain * lerp_float(row(down.first), row(down.second), down.share);
            });
      });
}

// Calls visit(x, y) for the thread's share of that many columns and rows, and waits for the block.
template <class Visit> FORMULA void each_together(int columns, int rows, Visit visit) {
  for (int i = thread_index(); i < columns * rows; i += THREADS)
    visit(i % columns, i / columns);
  __syncthreads();
}

// Each pass leaves EDGE_RADIUS fewer rows or columns on both sides, and puts what remains in the corner.
// @op Edges: plain(job.Out)
KERNEL(edges, EdgeFiltering, THREADS) {
  enum { R = EDGE_RADIUS, SIDE = PLAIN_SIDE + 4 * R, INNER = PLAIN_SIDE + 2 * R };
  __shared__ float samples[SIDE][SIDE], narrow[INNER][SIDE], wide[INNER][SIDE];
  auto &bands = samples;
  int left = PLAIN_SIDE * own_tile().column - 2 * R, top = PLAIN_SIDE * own_tile().row - 2 * R;
  each_together(SIDE, SIDE, [&](int x, int y) { samples[y][x] = nearest_float(&job.in, left + x, top + y); });
  each_together(SIDE, INNER, [&](int x, int y) {
    narrow[y][x] = narrow_gaussian(&samples[y + R][x], SIDE);
    wide[y][x] = wide_gaussian(&samples[y + R][x], SIDE);
  });
  each_together(INNER, INNER, [&](int x, int y) {
    bands[y][x] = narrow_gaussian(&narrow[y][x + R], 1) - wide_gaussian(&wide[y][x + R], 1);
  });
  auto &squares = narrow, &powers = wide;
  each_together(INNER, INNER, [&](int x, int y) { squares[y][x] = square(bands[y][x]); });
  each_together(PLAIN_SIDE, INNER,
                [&](int x, int y) { powers[y][x] = wide_gaussian(&squares[y][x + R], 1); });
  each_plain(own_tile(), job.out, [&](int px, int py) {
    int x = px % PLAIN_SIDE, y = py % PLAIN_SIDE + R;
    float_at(job.out, px, py) = bands[y][x + R] * rsqrt_fast(wide_gaussian(&powers[y][x], SIDE) + job.floor);
  });
}

// A thread takes one column of a cell, whose rows share each load of the picture, and a warp's loads lie side
// by side.
// @op Scan: tiles(job.Out.Size(), 32/compute.ScanCell, C.WARPS)
KERNEL(scan, Scanning, THREADS) {
  int x = 32 * own_tile().column + lane_index(), row = WARPS * own_tile().row + warp_index();
  if (row >= job.out.height)
    return;
  int width = job.width, height = job.height, top = SCAN_CELL * row, left = min_int(x, job.in.width - width);
  float first[SCAN_CELL] = {}, explained[SCAN_CELL] = {}, energy[SCAN_CELL] = {};
  for (int k = 0; k < job.components; k++) {
    const float *basis = (const float *)memory_at(job.basis) + k * width * height;
    float sums[SCAN_CELL] = {};
    for (int j = 0; j < min_int(height + SCAN_CELL - 1, job.in.height - top); j++) {
      const float *samples = floats_at(&job.in, left, top + j);
      float squares = 0;
      for (int i = 0; i < width; i++) {
        float sample = samples[i];
        squares += sample * sample;
        UNROLL for (int r = 0; r < SCAN_CELL; r++) {
          if (j >= r && j - r < height)
            sums[r] += sample * basis[(j - r) * width + i];
        }
      }
      UNROLL for (int r = 0; r < SCAN_CELL; r++) energy[r] +=
          k == 0 && j >= r && j - r < height ? squares : 0;
    }
    UNROLL for (int r = 0; r < SCAN_CELL; r++) explained[r] += square(sums[r]),
        first[r] = k ? first[r] : sums[r];
  }
  int least = __builtin_bit_cast(int, 2.0f); // floats above zero have the order of their bits
  UNROLL for (int r = 0; r < SCAN_CELL; r++) {
    int bits = __builtin_bit_cast(int, window_error(&job, first[r], explained[r], energy[r]));
    if (x == left && top + r + height <= job.in.height)
      least = min_int(least, (bits & ~15) | (r * SCAN_CELL + x % SCAN_CELL));
  }
  UNROLL for (int lanes = 1; lanes < SCAN_CELL; lanes *= 2) least = min_int(least, shuffle_xor(least, lanes));
  if (x % SCAN_CELL == 0 && x == left)
    float_at(job.out, x / SCAN_CELL, row) = __builtin_bit_cast(float, least);
}
