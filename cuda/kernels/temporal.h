// Accumulate and MapNoise. A thread holds a cell in registers, and four neighboring lanes a block.
#pragma once
#include "access.h"
#include "window.h"
#include "formula/temporal.h"

typedef float Cell[CELL_SIDE][CELL_SIDE];

// Calls visit(x, y) for the samples of a cell, as constants.
template <class Visit> FORMULA void each_in_cell(Visit visit) {
  UNROLL for (int i = 0; i < CELL_SIDE * CELL_SIDE; i++) visit(i % CELL_SIDE, i / CELL_SIDE);
}

// The history of the cell with that corner, from where a vector leads.
FORMULA void move_cell(Cell out, const Plane &mean, int left, int top, float u, float v) {
  const int side = CELL_SIDE + TAPS - 1;
  float across[TAPS], down[TAPS];
  spline_weights(u - floor_int(u), across);
  spline_weights(v - floor_int(v), down);
  left += floor_int(u) - 2, top += floor_int(v) - 2;
  each_in_cell([&](int x, int y) { out[y][x] = 0; });
  UNROLL for (int j = 0; j < side; j++) {
    float row[side], line[CELL_SIDE] = {};
    UNROLL for (int i = 0; i < side; i++) row[i] = nearest_float(&mean, left + i, top + j);
    UNROLL for (int i = 0; i < CELL_SIDE * TAPS; i++) line[i / TAPS] +=
        across[i % TAPS] * row[i / TAPS + i % TAPS];
    each_in_cell([&](int x, int y) {
      if (j >= y && j < y + TAPS)
        out[y][x] += down[j - y] * line[x];
    });
  }
}

// The sum over the four cells of a block.
FORMULA float block_sum(float value) {
  value += shuffle_xor(value, 1);
  return value + shuffle_xor(value, 2);
}

FORMULA void load_cell(Cell f, const Plane &in, int left, int top) {
  with_encoding(
      in, [&](const Plane &plane) __attribute__((always_inline)) {
        each_in_cell([&](int x, int y) __attribute__((always_inline)) {
          f[y][x] = load_sample(&plane, clamp_int(left + x, 0, plane.width - 1),
                                clamp_int(top + y, 0, plane.height - 1));
        });
      });
}

// Gives the frame's cell, and its difference from the history. It returns 1 if that was moved, and else 0.
FORMULA float compare_cell(Cell f, Cell difference, const Accumulation &job, int left, int top, float u,
                           float v) {
  float moving = is_moving(&job, u, v), moved = 0, unmoved = 0;
  if (moving)
    move_cell(difference, job.mean, left, top, u, v);
  load_cell(f, job.f, left, top);
  auto in_place = [&](int x, int y) __attribute__((always_inline)) {
    return f[y][x] - job.offset - job.gain * nearest_float(&job.mean, left + x, top + y);
  };
  each_in_cell([&](int x, int y) {
    float still = in_place(x, y);
    difference[y][x] = moving ? f[y][x] - job.offset - job.gain * difference[y][x] : still;
    moved += moving * square(difference[y][x]), unmoved += square(still);
  });
  // Reading the history again is rare, and spares a cell of registers.
  if (!follows_motion(block_sum(moved), block_sum(unmoved), u, v) && moving) {
    moving = 0;
    each_in_cell([&](int x, int y) { difference[y][x] = in_place(x, y); });
  }
  return moving;
}

// Adds a cell's frame to its history, and writes the mean at both sizes.
FORMULA void join_cell(Cell f, Cell difference, float share, const Accumulation &job, int left, int top) {
  each_in_cell([&](int x, int y) {
    f[y][x] = joined_sample(&job, f[y][x], difference[y][x], share);
    if (is_inside(&job.f, left + x, top + y))
      float_at(job.out_mean, left + x, top + y) = f[y][x];
    else if (x > 0 && left + x >= job.f.width)
      f[y][x] = f[y][x - 1];
    else if (y > 0)
      f[y][x] = f[y - 1][x];
    if (x % 2 && y % 2 && is_inside(&job.out_half, (left + x) / 2, (top + y) / 2))
      float_at(job.out_half, (left + x) / 2, (top + y) / 2) =
          0.25f * (f[y - 1][x - 1] + f[y - 1][x] + f[y][x - 1] + f[y][x]);
  });
}

template <> constexpr int RESIDENT<Accumulation> = 3;

// A tile has a halo of one block. Its cells' differences wait in shared memory for their neighbors.
// @op Accumulate: tiles(job.F.Size(), C.ACCUMULATION_SIDE, C.ACCUMULATION_SIDE)
KERNEL(accumulate, Accumulation, THREADS) {
  const int side = ACCUMULATION_SIDE / CELL_SIDE + 4;
  static_assert(side * side == THREADS, "a thread for each cell");
  __shared__ Difference differences[side][side];
  int first_x = own_tile().column * (side - 4) - 2, first_y = own_tile().row * (side - 4) - 2;
  int i = thread_index() / 4 % (side / 2) * 2 + thread_index() % 2;
  int j = thread_index() / (2 * side) * 2 + thread_index() / 2 % 2;
  int x = first_x + i, y = first_y + j, left = CELL_SIDE * x, top = CELL_SIDE * y;

  float u = 0, v = 0;
  if (job.motion.u.addr) {
    u = clamp_float(fetch(&job.motion.u, x >> 1, y >> 1), -LONGEST_VECTOR, LONGEST_VECTOR);
    v = clamp_float(fetch(&job.motion.v, x >> 1, y >> 1), -LONGEST_VECTOR, LONGEST_VECTOR);
  }
  Cell f, difference = {};
  float moving = compare_cell(f, difference, job, left, top, u, v);
  float noise_levels = cell_variance(&job.noise_levels, left, top), sum = 0, squares = 0, darkest = f[0][0],
        brightest = f[0][0];
  each_in_cell([&](int dx, int dy) {
    sum += difference[dy][dx], squares += square(difference[dy][dx]);
    darkest = min_float(darkest, f[dy][dx]), brightest = max_float(brightest, f[dy][dx]);
  });
  Difference own = differences[j][i] = cell_difference(&job, sum, squares, noise_levels), around = {0, 0};
  __syncthreads();
  if (min_int(i, j) < 2 || max_int(i, j) >= side - 2 || !is_inside(&job.count, x, y))
    return;

  UNROLL for (int k = 0; k < 9; k++) {
    Difference other = differences[clamp_int(y + k / 3 - 1, 0, job.count.height - 1) - first_y]
                                  [clamp_int(x + k % 3 - 1, 0, job.count.width - 1) - first_x];
    float weight = (k % 3 == 1 ? 0.5f : 0.25f) * (k / 3 == 1 ? 0.5f : 0.25f);
    around.mean += weight * other.mean, around.square += weight * other.square;
  }
  float strain = 0;
  if (job.motion.u.addr)
    strain = motion_strain(&job.motion.u, x / 2, y / 2) + motion_strain(&job.motion.v, x / 2, y / 2);
  float frames =
      frames_at(&job.count, x + round_int(moving * u / CELL_SIDE), y + round_int(moving * v / CELL_SIDE));
  frames = kept_frames(&job, frames, motion_penalty(&job, moving, strain), own.square, around);
  load_cell(f, job.f, left, top); // again, so that its registers were free meanwhile
  join_cell(f, difference, history_share(frames), job, left, top);
  float_at(job.out_count, x, y) = frames = joined_frames(frames, own.square);
  float_at(job.out_variance, x, y) =
      joined_variance(&job, frames, noise_levels, own.square, brightest - darkest);
}

// @op MapNoise: plain(job.Out)
KERNEL(map_noise, NoiseMap, THREADS) {
  each_plain(
      own_tile(), job.out, [&](int x, int y) __attribute__((always_inline)) { map_noise_at(&job, x, y); });
}
