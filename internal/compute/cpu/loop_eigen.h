// Shrink and Project.
#pragma once
#include "access.h"
#include "formula/shrink.h"
#include "rows.h"

// Lane i of the result is the sum of the lanes of rows[i], which it overwrites.
FORMULA real sum_each(real rows[LANES]) {
  UNROLL for (int left = LANES / 2; left > 0; left /= 2) {
    UNROLL for (int i = 0; i < left; i++) rows[i] =
        evens(rows[2 * i], rows[2 * i + 1]) + odds(rows[2 * i], rows[2 * i + 1]);
  }
  return rows[0];
}

// Filters the columns from `left` to before `end` down, into sums[0] and on.
static void shrink_down(float *sums, const Plane *in, Footprint down, int left, int end) {
  Row line = {0};
  float total = 0;
  for (int y = down.first; y < down.end; y++)
    total += footprint_weight(down, splat(y))[0];
  fill(sums, end - left + LANES, 0);
  for (int y = down.first; y < down.end; y++) {
    real weight = footprint_weight(down, splat(y)) / total;
    for (int x = left; x < end; x += TILE_WIDTH) {
      int n = min_int(end - x, TILE_WIDTH);
      load_span(line.at, in, x, y, n);
      for (int i = 0; i < n; i += LANES)
        store(sums + x - left + i, load(sums + x - left + i) + weight * load(line.at + i));
    }
  }
}

// The weighted sums of a vector's footprints, in a row that starts at the column `left`.
static real shrink_across(const float *row, int left, const Footprint across[LANES]) {
  real sums[LANES];
  for (int i = 0; i < LANES; i++) {
    Footprint f = across[i];
    real sum = splat(0);
    for (int at = f.first; at < f.end; at += LANES)
      sum += choose(lane_numbers() + at < f.end, footprint_weight(f, columns(at)), splat(0)) *
             load(row + at - left);
    sums[i] = sum;
  }
  return sum_each(sums);
}

// @op Shrink: d.bands(job.Out.Size(), 1+int(job.Width*job.Height)/job.Out.Size().Area())
static void shrink_tile(const void *arg, Tile tile) {
  enum { MAX_SIDE = 16384 };
  const Shrinking job = *(const Shrinking *)arg;
  int width = job.out.width, unscaled = job.width == width && job.left == floor_int(job.left);
  float sums[MAX_SIDE + LANES] ALIGNED;
  Footprint across[TILE_WIDTH];
  Row out, totals;
  for (int x = 0; x < width; x += TILE_WIDTH) {
    int n = min_int(width - x, TILE_WIDTH);
    for (int i = 0; i < round_up(n, LANES); i++)
      across[i] = footprint(x + min_int(i, n - 1), width, job.left, job.width, job.in.width);
    int left = across[0].first, end = across[n - 1].end;
    fill(sums, end - left + LANES, 1);
    for (int i = 0; i < n && !unscaled; i += LANES)
      store(totals.at + i, shrink_across(sums, left, across + i));
    for (int y = tile.y0; y < tile.y1; y++) {
      shrink_down(sums, &job.in, footprint(y, job.out.height, job.top, job.height, job.in.height), left, end);
      for (int i = 0; i < n; i += LANES) {
        real mean = unscaled ? load(sums + i) : shrink_across(sums, left, across + i) / load(totals.at + i);
        store(out.at + i, job.gain * mean + job.offset);
      }
      store_span(&job.out, x, y, n, out.at);
    }
  }
}

// The samples whose products a lane's 32 bits hold.
enum { PROJECTION_RUN = 256 * 2 * LANES };

// Integers give the same sum in whichever order the tiles add to it.
FORMULA void add_product(const Projection *job, Tile tile, int row, int64_t product) {
  int64_t *sum = (int64_t *)job->out + row;
  if (tile.x1 - tile.x0 == job->length)
    *sum = product;
  else
    __atomic_fetch_add(sum, product, __ATOMIC_RELAXED);
}

// Four rows share each load of the picture.
static void project_four(const Projection *job, Tile tile, int first) {
  const int16_t *picture = (const int16_t *)job->picture;
  const int8_t *rows[4];
  int64_t totals[4] = {0};
  for (int r = 0; r < 4; r++)
    rows[r] = (const int8_t *)job->matrix + min_int(first + r, job->rows - 1) * job->length;
  for (int start = tile.x0; start < tile.x1; start += PROJECTION_RUN) {
    ints sums[4] = {{0}};
    for (int i = start, end = min_int(start + PROJECTION_RUN, tile.x1); i < end; i += 64) {
      UNROLL for (int r = 0; r < 4; r++) __builtin_prefetch(rows[r] + i + 1024);
      UNROLL for (int k = 0; k < 64; k += 2 * LANES) {
        ints words = (ints)load(picture + i + k);
        UNROLL for (int r = 0; r < 4; r++) sums[r] += multiply_pairs(rows[r] + i + k, words);
      }
    }
    for (int r = 0; r < 4; r++)
      for (int lane = 0; lane < LANES; lane++)
        totals[r] += sums[r][lane];
  }
  for (int r = 0; r < min_int(4, job->rows - first); r++)
    add_product(job, tile, first + r, totals[r]);
}

// Squares take nearly all of a lane, so their low and high halves are summed apart.
static void square_picture(const Projection *job, Tile tile) {
  const int16_t *picture = (const int16_t *)job->picture;
  int64_t total = 0;
  for (int start = tile.x0; start < tile.x1; start += PROJECTION_RUN) {
    ints low = {0}, high = {0};
    for (int i = start, end = min_int(start + PROJECTION_RUN, tile.x1); i < end; i += 2 * LANES) {
      ints words = (ints)load(picture + i), first = words & 0xffff, second = words >> 16;
      ints squares = first * first + second * second;
      low += squares & 0xffff;
      high += squares >> 16;
    }
    for (int lane = 0; lane < LANES; lane++)
      total += low[lane] + ((int64_t)high[lane] << 16);
  }
  add_product(job, tile, job->rows, total);
}

// A tile is a part of the matrix. Those at its top also square their part of the picture.
static void project_tile(const void *arg, Tile tile) {
  const Projection *job = arg;
  if (tile.y0 == 0)
    square_picture(job, tile);
  for (int first = tile.y0; first < min_int(tile.y1, job->rows); first += 4)
    project_four(job, tile, first);
}
