// Accumulate. A row of blocks is compared with the history before the row of cells above it is joined,
// since a cell's verdict depends on its neighbors.
#pragma once
#include "history.h"
#include "loop_scale.h"

// What is known of a row of cells before it is joined.
typedef struct {
  CellRow frames, loss, strictness, noise_levels;
  CellRow mean, square;                 // its Difference
  CellRow blurred_mean, blurred_square; // across
} ComparedCells;

typedef struct {
  int left, width;    // the tile's, with one more block on each side that the plane has
  BlockRow blocks[2]; // row y of each is at y modulo their number
  ComparedCells cells[4];
  Comparison comparison;
} HistoryWindow;

// Fills the frames and the MotionPenalty of the two rows of cells of the blocks that were last compared.
static void move_counts(ComparedCells cells[2], const Comparison *c, const BlockRow *row,
                        const Accumulation *job) {
  const Plane count = job->count;
  int32_t shift[2][ROW_BLOCKS] ALIGNED;
  for (int b = 0; b < row->blocks; b += LANES) {
    UNROLL for (int axis = 0; axis < 2; axis++) {
      store(shift[axis] + b, (real)nearest_ints(load(c->vector[axis] + b) * (1.0f / CELL_SIDE)));
    }
    MotionPenalty penalty = motion_penalty(job, load(c->moving + b), load(c->strain + b));
    real loss = penalty.loss, strict = penalty.strictness;
    UNROLL for (int k = 0; k < 2; k++) {
      store(cells[k].loss.at + 2 * b, zip_low(loss, loss));
      store(cells[k].loss.at + 2 * b + LANES, zip_high(loss, loss));
      store(cells[k].strictness.at + 2 * b, zip_low(strict, strict));
      store(cells[k].strictness.at + 2 * b + LANES, zip_high(strict, strict));
    }
  }
  for (int b = 0, blocks = row->blocks, left = row->left / CELL_SIDE, top = row->top / CELL_SIDE; b < blocks;
       b++) {
    int x = left + 2 * b + shift[0][b], y = top + shift[1][b];
    if (__builtin_expect((x | y | (count.width - 2 - x) | (count.height - 2 - y)) >= 0, 1))
      UNROLL for (int k = 0; k < 2; k++) memcpy(cells[k].frames.at + 2 * b, floats_at(&count, x, y + k), 8);
    else
      for (int k = 0; k < 4; k++)
        cells[k / 2].frames.at[2 * b + k % 2] = frames_at(&count, x + k % 2, y + k / 2);
  }
}

// Sums the columns of row y of the cells, and blurs the result across.
static void sum_cells(ComparedCells *out, const HistoryWindow *w, const Accumulation *job, int y) {
  const float *sums = w->comparison.sums[y % 2].at, *squares = w->comparison.squares[y % 2].at;
  int n = cell_count(w->width);
  load_cells(out->noise_levels.at, &job->noise_levels, w->left / CELL_SIDE, y, n);
  prefetch_row(&job->noise_levels, w->left / CELL_SIDE, y + 2, n);
  prefetch_row(&job->count, w->left / CELL_SIDE, y + 3, n);
  for (int i = 0; i < n; i += LANES) {
    Difference own = cell_difference(job, cell_sums(sums + 4 * i), cell_sums(squares + 4 * i),
                                     load(out->noise_levels.at + i));
    store(out->mean.at + i, own.mean), store(out->square.at + i, own.square);
  }
  for (int k = 0; k < 2; k++) {
    float *own = k ? out->square.at : out->mean.at,
          *blurred = k ? out->blurred_square.at : out->blurred_mean.at;
    own[-1] = own[0], own[n] = own[n - 1];
    for (int i = 0; i < n; i += LANES)
      store(blurred + i, blur_cells(load(own + i - 1), load(own + i), load(own + i + 1)));
  }
}

// Brings a row of blocks into the window.
static void enter_blocks(HistoryWindow *w, const Accumulation *job, int index) {
  BlockRow *row = &w->blocks[index % 2];
  ComparedCells *cells = &w->cells[index % 2 * 2];
  row->left = w->left, row->top = index * MOTION_BLOCK,
  row->blocks = round_up(w->width, MOTION_BLOCK) / MOTION_BLOCK;
  for (int y = 0; y < MOTION_BLOCK; y++) {
    load_repeating(row->f[y].at, &job->f, w->left, row->top + y, row->blocks * MOTION_BLOCK);
    prefetch_row(&job->f, w->left, row->top + y + MOTION_BLOCK, w->width);
  }
  compare_blocks(row, &w->comparison, job);
  move_counts(cells, &w->comparison, row, job);
  for (int k = 0; k < 2; k++)
    sum_cells(&cells[k], w, job, 2 * index + k);
}

// The brightest less the darkest sample of the LANES cells from i.
static real cell_spans(const Row rows[CELL_SIDE], int i) {
  real darkest = splat(__builtin_inff()), brightest = -darkest;
  for (int y = 0; y < CELL_SIDE; y++) {
    real phases[4];
    load_phases(phases, rows[y].at + 4 * i);
    UNROLL for (int p = 0; p < 4; p++) {
      darkest = min_real(darkest, phases[p]), brightest = max_real(brightest, phases[p]);
    }
  }
  return brightest - darkest;
}

// Writes the counts and variances of a row of cells, and gives the history's share in each sample.
static void weigh_cells(Row *shares, const HistoryWindow *w, const Accumulation *arg, Tile tile, int y) {
  const Accumulation job = *arg;
  const ComparedCells *own = &w->cells[y % 4], *above = &w->cells[max_int(y - 1, 0) % 4];
  const ComparedCells *below = &w->cells[min_int(y + 1, job.count.height - 1) % 4];
  int n = cell_count(tile.x1 - tile.x0), skip = (tile.x0 - w->left) / CELL_SIDE;
  CellRow counts, variances;
  for (int at = 0; at < n; at += LANES) {
    int i = skip + at;
    real own_square = load(own->square.at + i);
    MotionPenalty penalty = {load(own->loss.at + i), load(own->strictness.at + i)};
    Difference around = {blur_cells(load(above->blurred_mean.at + i), load(own->blurred_mean.at + i),
                                    load(below->blurred_mean.at + i)),
                         blur_cells(load(above->blurred_square.at + i), load(own->blurred_square.at + i),
                                    load(below->blurred_square.at + i))};
    real frames = kept_frames(&job, load(own->frames.at + i), penalty, own_square, around);
    real share = history_share(frames);
    store_phases(shares->at + 4 * at, (real[4]){share, share, share, share});
    frames = joined_frames(frames, own_square);
    store(counts.at + at, frames);
    real span = all_lanes(~REPEATS(own_square)) ? splat(0)
                                                : cell_spans(w->blocks[y / 2 % 2].f + y % 2 * CELL_SIDE, i);
    store(variances.at + at, joined_variance(&job, frames, load(own->noise_levels.at + i), own_square, span));
  }
  memcpy(floats_at(&job.out_count, tile.x0 / CELL_SIDE, y), counts.at, 4 * n);
  memcpy(floats_at(&job.out_variance, tile.x0 / CELL_SIDE, y), variances.at, 4 * n);
}

// Writes the mean of the rows y and y + 1, and the row of half the size that they make.
static NO_INLINE void join_rows(const HistoryWindow *w, const Accumulation *arg, const Row *shares, Tile tile,
                                int y) {
  const Accumulation job = {.low = arg->low, .high = arg->high};
  const BlockRow *row = &w->blocks[y / MOTION_BLOCK % 2];
  int n = tile.x1 - tile.x0, skip = tile.x0 - w->left, below = min_int(y + 1, arg->f.height - 1);
  const float *f[2] = {row->f[y % MOTION_BLOCK].at + skip, row->f[below % MOTION_BLOCK].at + skip};
  float *out[2] = {floats_at(&arg->out_mean, tile.x0, y), floats_at(&arg->out_mean, tile.x0, below)};
  float *half = floats_at(&arg->out_half, tile.x0 / 2, y / 2);
  enum { TO_DIFFERENCE = (offsetof(BlockRow, difference) - offsetof(BlockRow, f)) / sizeof(float) };
  int ahead = 4 * arg->out_mean.stride, half_ahead = 2 * arg->out_half.stride;
  for (int at = 0; at < n; at += 2 * LANES) {
    real mean[2][2];
    UNROLL for (int k = 0; k < 4; k++) {
      int i = at + k % 2 * LANES;
      mean[k / 2][k % 2] =
          joined_sample(&job, load(f[k / 2] + i), load(f[k / 2] + i + TO_DIFFERENCE), load(shares->at + i));
    }
    real halved = 0.25f * add_pairs(mean[0][0] + mean[1][0], mean[0][1] + mean[1][1]);
    if (__builtin_expect(at + 2 * LANES <= n, 1)) {
      UNROLL for (int k = 0; k < 4; k++) store(out[k / 2] + at + k % 2 * LANES, mean[k / 2][k % 2]);
      store(half + at / 2, halved);
      UNROLL for (int k = 0; k < 2; k++) prefetch_at(out[k] + at, ahead);
      prefetch_at(half + at / 2, half_ahead);
      continue;
    }
    real rest[5] = {mean[0][0], mean[0][1], mean[1][0], mean[1][1], halved};
    for (int k = 0; k < 2; k++)
      memcpy(out[k] + at, &rest[2 * k], 4 * (n - at));
    memcpy(half + at / 2, &rest[4], 4 * ((n - at) / 2));
  }
  if (n % 2)
    half[n / 2] = 0.5f * (out[0][n - 1] + out[1][n - 1]);
}

// Tiles start on whole blocks.
// @op Accumulate: d.blockStrips(job.F.Size(), compute.MotionBlock)
static void accumulate_tile(const void *arg, Tile tile) {
  const Accumulation *job = arg;
  HistoryWindow w = {.left = max_int(tile.x0 - MOTION_BLOCK, 0)};
  w.width = min_int(tile.x1 + MOTION_BLOCK, job->f.width) - w.left;
  Row shares;
  int next = max_int(tile.y0 / MOTION_BLOCK - 1, 0);
  for (int y = tile.y0 / CELL_SIDE; y < cell_count(tile.y1); y++) {
    for (; 2 * next <= min_int(y + 1, job->count.height - 1); next++)
      enter_blocks(&w, job, next);
    weigh_cells(&shares, &w, job, tile, y);
    for (int top = CELL_SIDE * y; top < min_int(CELL_SIDE * (y + 1), tile.y1); top += 2)
      join_rows(&w, job, &shares, tile, top);
  }
}
