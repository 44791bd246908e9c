// Comparing a row of a frame's blocks with the denoiser's running mean, along their vectors.
#pragma once
#include "cells.h"
#include "formula/temporal.h"

enum { ROW_BLOCKS = ROW_FLOATS / MOTION_BLOCK };

// A row of blocks. All its arrays start at the column `left`.
typedef struct {
  int left, top, blocks;
  Row f[MOTION_BLOCK], difference[MOTION_BLOCK]; // of f from the moved mean
} BlockRow;

// The work on one row of blocks.
typedef struct {
  float vector[2][ROW_BLOCKS], weights[2][TAPS][ROW_BLOCKS]; // across and down
  int32_t whole[2][ROW_BLOCKS];                              // the vectors, rounded down
  float moving[ROW_BLOCKS];                                  // 1 where a block follows its vector, or 0
  float strain[ROW_BLOCKS];
  Row sums[2], squares[2]; // of the differences down each row of cells
} ALIGNED Comparison;

// Reads the vectors, with zero for those that count as none.
static void plan_motion(Comparison *c, const Accumulation *job, const BlockRow *row) {
  const Plane *planes[2] = {&job->motion.u, &job->motion.v};
  for (int i = 0; i < row->blocks; i += LANES) {
    real vector[2] = {0}, strain = {0};
    for (int axis = 0; axis < 2 && planes[0]->addr; axis++) {
      int x = row->left / MOTION_BLOCK + i, y = row->top / MOTION_BLOCK;
      vector[axis] = fetch(planes[axis], x, y), strain += motion_strain(planes[axis], x, y);
    }
    store(c->strain + i, strain);
    real moving = is_moving(job, vector[0], vector[1]);
    store(c->moving + i, moving);
    for (int axis = 0; axis < 2; axis++) {
      real length = moving * clamp_real(vector[axis], -LONGEST_VECTOR, LONGEST_VECTOR), weights[TAPS];
      spline_weights(length - floor_real(length), weights);
      store(c->vector[axis] + i, length);
      store(c->whole[axis] + i, (real)to_ints(floor_real(length)));
      UNROLL for (int k = 0; k < TAPS; k++)
          store(c->weights[axis][k] + i, weights[k] * (axis ? job->gain : 1));
    }
  }
}

// The samples that a moved block is interpolated from.
enum { SOURCE_SIDE = MOTION_BLOCK + TAPS - 1, SOURCE_STRIDE = 16 };

typedef struct {
  const float *corner;
  long stride;
} Source;

static Source gather_source(float *spare, const Plane *plane, int left, int top, int side) {
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x += LANES)
      store(spare + y * SOURCE_STRIDE + x, fetch(plane, left + x, top + y));
  return (Source){spare, SOURCE_STRIDE};
}

// Returns the square of samples with that corner. One that crosses a border is copied.
FORMULA Source source_at(const Plane *plane, int left, int top, int side, float *spare) {
  if (__builtin_expect((left | top | (plane->width - side - left) | (plane->height - side - top)) < 0, 0))
    return gather_source(spare, plane, left, top, side);
  return (Source){floats_at(plane, left, top), plane->stride / 4};
}

// Subtracts a source from block b. It is interpolated with that many taps, whose successive weights lie
// ROW_BLOCKS floats apart.
FORMULA void subtract_source(BlockRow *row, Comparison *c, int b, Source source, int taps,
                             const float *across, const float *down, float offset) {
  int rows = MOTION_BLOCK + taps - 1;
  UNROLL for (int part = 0; part < RUNS; part++) {
    int at = b * MOTION_BLOCK + part * RUN;
    run lines[SOURCE_SIDE];
    const float *from = source.corner + part * RUN;
    UNROLL for (int y = 0; y < rows; y++, from = opaque(from + source.stride)) {
      lines[y] = across[0] * *(const run *)from;
      UNROLL for (int k = 1; k < taps; k++) lines[y] += across[k * ROW_BLOCKS] * *(const run *)(from + k);
    }
    UNROLL for (int cell = 0; cell < 2; cell++) {
      run d[CELL_SIDE];
      UNROLL for (int i = 0; i < CELL_SIDE; i++) {
        int y = CELL_SIDE * cell + i;
        d[i] = *(const run *)(row->f[y].at + at) - offset;
        UNROLL for (int k = 0; k < taps; k++) d[i] -= down[k * ROW_BLOCKS] * lines[y + k];
      }
      UNROLL for (int i = 0; i < CELL_SIDE; i++) * (run *)(row->difference[CELL_SIDE * cell + i].at + at) =
          d[i];
      *(run *)(c->sums[cell].at + at) = (d[0] + d[1]) + (d[2] + d[3]);
      *(run *)(c->squares[cell].at + at) = (d[0] * d[0] + d[1] * d[1]) + (d[2] * d[2] + d[3] * d[3]);
    }
  }
}

// Lists the blocks whose `moving` has that value, with no branch to mispredict.
FORMULA int list_blocks(uint8_t list[ROW_BLOCKS], const Comparison *c, int blocks, float moving) {
  int count = 0;
  for (int b = 0; b < blocks; b++)
    list[count] = b, count += c->moving[b] == moving;
  return count;
}

static NO_INLINE int subtract_moved(BlockRow *row, Comparison *c, const Accumulation *job) {
  const Plane mean = job->mean;
  uint8_t list[ROW_BLOCKS];
  float spare[SOURCE_SIDE * SOURCE_STRIDE] ALIGNED, offset = job->offset;
  int count = list_blocks(list, c, row->blocks, 1), left = row->left - 2, top = row->top - 2;
  for (int i = 0; i < count; i++) {
    int b = list[i];
    Source source =
        source_at(&mean, left + b * MOTION_BLOCK + c->whole[0][b], top + c->whole[1][b], SOURCE_SIDE, spare);
    const float *ahead = source.corner + (SOURCE_SIDE + b % 2 * 4) * source.stride;
    UNROLL for (int y = 0; y < 4; y++) prefetch_at(ahead, 4 * y * source.stride);
    subtract_source(row, c, b, source, TAPS, &c->weights[0][0][b], &c->weights[1][0][b], offset);
  }
  return count;
}

static NO_INLINE void subtract_unmoved(BlockRow *row, Comparison *c, const Accumulation *job) {
  const Plane mean = job->mean;
  uint8_t list[ROW_BLOCKS];
  float spare[SOURCE_SIDE * SOURCE_STRIDE] ALIGNED, one = 1, gain = job->gain, offset = job->offset;
  for (int i = 0, count = list_blocks(list, c, row->blocks, 0); i < count; i++) {
    int b = list[i];
    Source source = source_at(&mean, row->left + b * MOTION_BLOCK, row->top, MOTION_BLOCK, spare);
    const float *ahead = source.corner + (MOTION_BLOCK + b % 2 * 4) * source.stride;
    UNROLL for (int y = 0; y < 4; y++) prefetch_at(ahead, 4 * y * source.stride);
    subtract_source(row, c, b, source, 1, &one, &gain, offset);
  }
}

// The sums of the columns of LANES cells, and of as many blocks.
FORMULA real cell_sums(const float *at) {
  real phases[4];
  load_phases(phases, at);
  return (phases[0] + phases[1]) + (phases[2] + phases[3]);
}

FORMULA real block_sums(const float *at) { return add_pairs(cell_sums(at), cell_sums(at + 4 * LANES)); }

// Stops the blocks that fit the mean no better for having moved.
static NO_INLINE void test_motion(Comparison *c, const BlockRow *row, const Accumulation *job) {
  const float *mean[MOTION_BLOCK];
  for (int y = 0; y < MOTION_BLOCK; y++)
    mean[y] = nearest_row(&job->mean, row->top + y);
  float gain = job->gain, offset = job->offset;
  int n = row->blocks * MOTION_BLOCK, left = row->left, width = job->mean.width;
  Row unmoved, moved;
  for (int i = 0; i < round_up(n, MOTION_BLOCK * LANES); i += LANES) {
    real squares[2] = {0};
    if (left + i + LANES <= width)
      UNROLL for (int y = 0; y < MOTION_BLOCK; y++) {
        squares[y % 2] += square(load(row->f[y].at + i) - offset - gain * load(mean[y] + left + i));
      }
    else if (i < n)
      for (int y = 0; y < MOTION_BLOCK; y++)
        squares[y % 2] +=
            square(load(row->f[y].at + i) - offset - gain * fetch_in_row(mean[y], left + i, width));
    store(unmoved.at + i, squares[0] + squares[1]);
    store(moved.at + i, load(c->squares[0].at + i) + load(c->squares[1].at + i));
  }
  for (int b = 0; b < row->blocks; b += LANES) {
    real u = load(c->vector[0] + b), v = load(c->vector[1] + b);
    real follows = follows_motion(block_sums(moved.at + b * MOTION_BLOCK),
                                  block_sums(unmoved.at + b * MOTION_BLOCK), u, v);
    store(c->moving + b, load(c->moving + b) * follows);
    store(c->vector[0] + b, u * follows), store(c->vector[1] + b, v * follows);
  }
}

// Fills the differences of a row of blocks whose samples are there.
static void compare_blocks(BlockRow *row, Comparison *c, const Accumulation *job) {
  plan_motion(c, job, row);
  if (subtract_moved(row, c, job))
    test_motion(c, row, job);
  subtract_unmoved(row, c, job);
}
