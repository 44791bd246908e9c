// WarpAffine, Edges and Scan.
#pragma once
#include "access.h"
#include "formula/scan.h"
#include "rows.h"

// A constant encoding leaves the lanes' loads without a branch.
FORMULA void warp_affine_as(AffineWarping job, Tile tile, int encoding) {
  job.in.encoding = encoding;
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      real u = affine_place(job.map[0], columns(x), y, job.in.width),
           v = affine_place(job.map[1], columns(x), y, job.in.height);
      ints left = to_ints(u), top = to_ints(v);
      ints right = left - (left < (int)job.in.width - 1), bottom = top - (top < (int)job.in.height - 1);
      float corners[4][LANES] ALIGNED;
      for (int i = 0; i < LANES; i++) {
        corners[0][i] = load_sample(&job.in, left[i], top[i]);
        corners[1][i] = load_sample(&job.in, right[i], top[i]);
        corners[2][i] = load_sample(&job.in, left[i], bottom[i]);
        corners[3][i] = load_sample(&job.in, right[i], bottom[i]);
      }
      u -= to_real(left), v -= to_real(top);
      real upper = load(corners[0]) + u * (load(corners[1]) - load(corners[0]));
      real lower = load(corners[2]) + u * (load(corners[3]) - load(corners[2]));
      put(&job.out, x, y, job.gain * (upper + v * (lower - upper)));
    }
}

// Scales floats by 2 at most, without a turn: a vector's samples then lie in two vectors of each of two rows.
static void scale_rows(const AffineWarping *job, Tile tile) {
  for (int y = tile.y0; y < tile.y1; y++) {
    Between down = between(job->map[1][0] + job->map[1][2] * y, job->in.height);
    const float *top = floats_at(&job->in, 0, down.first), *bottom = floats_at(&job->in, 0, down.second);
    for (int x = tile.x0; x < tile.x1; x += LANES) {
      real u = affine_place(job->map[0], columns(x), y, job->in.width), halves[2], sides[2];
      ints left = to_ints(u);
      UNROLL for (int i = 0; i < 2; i++) {
        real above = fetch_in_row(top, left[0] + i * LANES, job->in.width);
        halves[i] = above + down.share * (fetch_in_row(bottom, left[0] + i * LANES, job->in.width) - above);
      }
      UNROLL for (int i = 0; i < 2; i++) {
        ints lanes = left - left[0] + i, within = lanes & (LANES - 1);
        sides[i] = choose(lanes < LANES, permute(halves[0], within), permute(halves[1], within));
      }
      put(&job->out, x, y, job->gain * (sides[0] + (u - to_real(left)) * (sides[1] - sides[0])));
    }
  }
}

// @op WarpAffine: d.bands(job.Out.Size(), 2)
static void warp_affine_tile(const void *arg, Tile tile) {
  const AffineWarping job = *(const AffineWarping *)arg;
  int floats = is_layout(&job.in, ENCODING_FLOAT32, 4);
  if (floats && job.map[0][2] == 0 && job.map[1][1] == 0 && job.map[0][1] > 0 && job.map[0][1] < 1.999f)
    scale_rows(&job, tile);
  else if (floats)
    warp_affine_as(job, tile, ENCODING_FLOAT32);
  else if (job.in.encoding == ENCODING_UINT8)
    warp_affine_as(job, tile, ENCODING_UINT8);
  else
    warp_affine_as(job, tile, job.in.encoding);
}

// The last rows of a stage of Edges. Each is kept twice, so that any run of them lies in order.
enum { EDGE_TAPS = 2 * EDGE_RADIUS + 1, EDGE_STEP = sizeof(Row) / sizeof(float) };
typedef struct {
  Row rows[2 * EDGE_TAPS];
} EdgeRows;

FORMULA void keep_edge_row(EdgeRows *kept, int row, int x, real values) {
  store(kept->rows[row % EDGE_TAPS].at + x, values);
  store(kept->rows[row % EDGE_TAPS + EDGE_TAPS].at + x, values);
}

// The middle one of the rows up to that.
FORMULA const float *middle_edge_row(const EdgeRows *kept, int last) {
  return (const float *)kept + offsetof(Row, at) / sizeof(float) +
         ((last + 1) % EDGE_TAPS + EDGE_RADIUS) * EDGE_STEP;
}

// @op Edges: d.strips(job.Out.Size(), 2*compute.EdgeRadius)
static void edges_tile(const void *arg, Tile tile) {
  enum { R = EDGE_RADIUS };
  const EdgeFiltering job = *(const EdgeFiltering *)arg;
  int n = tile.x1 - tile.x0;
  EdgeRows samples, powers;
  Row bands[R + 1], narrow = {0}, wide = {0}, squares = {0};
  for (int row = 0; row < tile.y1 - tile.y0 + 4 * R; row++) {
    for (int x = 0; x < n + 4 * R; x += LANES)
      keep_edge_row(&samples, row, x, fetch(&job.in, tile.x0 - 2 * R + x, tile.y0 - 2 * R + row));
    if (row < 2 * R)
      continue;
    const float *middle = middle_edge_row(&samples, row);
    for (int x = 0; x < n + 4 * R; x += LANES) {
      store(narrow.at + x, narrow_gaussian(middle + x, EDGE_STEP));
      store(wide.at + x, wide_gaussian(middle + x, EDGE_STEP));
    }
    for (int x = 0; x < n + 2 * R; x += LANES) {
      real band = narrow_gaussian(narrow.at + R + x, 1) - wide_gaussian(wide.at + R + x, 1);
      store(bands[row % (R + 1)].at + x, band);
      store(squares.at + x, band * band);
    }
    for (int x = 0; x < n; x += LANES)
      keep_edge_row(&powers, row, x, wide_gaussian(squares.at + R + x, 1));
    if (row < 4 * R)
      continue;
    const float *band = bands[(row - R) % (R + 1)].at + R, *power = middle_edge_row(&powers, row);
    Row out;
    for (int x = 0; x < n; x += LANES)
      store(out.at + x, load(band + x) * rsqrt_fast(wide_gaussian(power + x, EDGE_STEP) + job.floor));
    store_span(&job.out, tile.x0, tile.y0 + row - 4 * R, n, out.at);
  }
}

// Scan keeps the sums of a row of cells, SCAN_VECTORS wide, in registers. Its rows share each load of the
// picture.
enum { SCAN_VECTORS = 3, SCAN_RUN = SCAN_VECTORS * LANES };
typedef real ScanSums[SCAN_CELL][SCAN_VECTORS];

// Adds one row of the picture to the sums of the rows from `first` to `last`. Row 0 meets the weights given.
FORMULA void correlate_row(ScanSums sums, const float *in, const float *weights, int width, int first,
                           int last) {
  NO_UNROLL for (int i = 0; i < width; i++) {
    real samples[SCAN_VECTORS];
    UNROLL for (int v = 0; v < SCAN_VECTORS; v++) samples[v] = load(in + i + v * LANES);
    UNROLL for (int r = first; r <= last; r++) {
      real weight = splat(weights[i - r * width]);
      UNROLL for (int v = 0; v < SCAN_VECTORS; v++) sums[r][v] = fused(weight, samples[v], sums[r][v]);
    }
  }
}

static NO_INLINE void correlate(ScanSums out, const float *in, int stride, const float *basis, int width,
                                int height) {
  ScanSums sums = {0};
  UNROLL for (int j = 0; j < SCAN_CELL - 1; j++)
      correlate_row(sums, in + j * stride, basis + j * width, width, 0, j);
  for (int j = SCAN_CELL - 1; j < height; j++)
    correlate_row(sums, in + j * stride, basis + j * width, width, 0, SCAN_CELL - 1);
  UNROLL for (int j = 0; j < SCAN_CELL - 1; j++) {
    correlate_row(sums, in + (height + j) * stride, basis + (height + j) * width, width, j + 1,
                  SCAN_CELL - 1);
  }
  UNROLL for (int r = 0; r < SCAN_CELL; r++) {
    UNROLL for (int v = 0; v < SCAN_VECTORS; v++) out[r][v] = sums[r][v];
  }
}

// The sums of the squares in each window.
static void window_energies(ScanSums out, const float *in, int stride, int width, int height) {
  float sums[SCAN_CELL][SCAN_RUN + MAX_WINDOW_SIDE + LANES] ALIGNED;
  for (int x = 0; x < SCAN_RUN + width - 1; x += LANES) {
    real sum = splat(0);
    for (int j = 0; j < height; j++)
      sum += square(load(in + j * stride + x));
    UNROLL for (int r = 0; r < SCAN_CELL; r++) {
      if (r > 0)
        sum += square(load(in + (height + r - 1) * stride + x)) - square(load(in + (r - 1) * stride + x));
      store(sums[r] + x, sum);
    }
  }
  ScanSums totals = {0};
  for (int i = 0; i < width; i++) {
    UNROLL for (int k = 0; k < SCAN_CELL * SCAN_VECTORS; k++) {
      totals[k / SCAN_VECTORS][k % SCAN_VECTORS] +=
          load(sums[k / SCAN_VECTORS] + k % SCAN_VECTORS * LANES + i);
    }
  }
  memcpy(out, totals, sizeof totals);
}

// Writes the cells of the SCAN_RUN × SCAN_CELL places from (x, y), whose samples start at `in`.
static void scan_cells(const Scanning *job, const float *in, int stride, int x, int y) {
  int width = job->width, height = job->height;
  ScanSums first, later, explained = {0}, energies;
  for (int k = 0; k < job->components; k++) {
    real(*sums)[SCAN_VECTORS] = k ? later : first;
    correlate(sums, in, stride, (const float *)job->basis + k * width * height, width, height);
    for (int r = 0; r < SCAN_CELL; r++)
      for (int v = 0; v < SCAN_VECTORS; v++)
        explained[r][v] += square(sums[r][v]);
  }
  window_energies(energies, in, stride, width, height);
  for (int v = 0; v < SCAN_VECTORS; v++, x += LANES) {
    real least = splat(2);
    for (int r = 0; r < SCAN_CELL && y + r + height <= job->in.height; r++) {
      ints bits = (ints)window_error(job, first[r][v], explained[r][v], energies[r][v]);
      least = min_real(least, (real)((bits & ~15) | (lane_numbers() % SCAN_CELL + r * SCAN_CELL)));
    }
    least = choose(lane_numbers() + x + width <= (int)job->in.width, least, splat(2));
    least = min_real(evens(least, least), odds(least, least));
    least = min_real(evens(least, least), odds(least, least));
    for (int i = 0; i < LANES / SCAN_CELL && x / SCAN_CELL + i < job->out.width; i++)
      *floats_at(&job->out, x / SCAN_CELL + i, y / SCAN_CELL) = least[i];
  }
}

// Tiles count cells. A copy of the samples, padded with zeros, keeps the loads inside the plane and in cache.
// @op Scan: d.bands(job.Out.Size(), job.Width*job.Height*job.Components/4)
static void scan_tile(const void *arg, Tile tile) {
  enum { ROWS = 8 * SCAN_CELL, SPARE = SCAN_RUN + LANES };
  const Scanning job = *(const Scanning *)arg;
  float samples[MAX_WINDOW_AREA + (ROWS + SPARE) * MAX_WINDOW_SIDE + ROWS * SPARE] ALIGNED;
  int stride = round_up(SCAN_RUN + job.width - 1, LANES);
  for (int top = tile.y0 * SCAN_CELL; top < tile.y1 * SCAN_CELL; top += ROWS)
    for (int x = tile.x0 * SCAN_CELL; x < tile.x1 * SCAN_CELL; x += SCAN_RUN) {
      int rows = min_int(tile.y1 * SCAN_CELL - top, ROWS);
      for (int y = 0; y < rows + job.height - 1; y++)
        load_row(samples + y * stride, &job.in, x, top + y, stride, 0);
      for (int y = 0; y < rows; y += SCAN_CELL)
        scan_cells(&job, samples + y * stride, stride, x, top + y);
    }
}
