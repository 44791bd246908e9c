// The steps of a compute.WavefrontSchedule: lexicographic Gauss-Seidel in place in the job's `out`.
#pragma once
#include "formula/seidel.h"
#include "loop_linear.h"

#define APART static __attribute__((noinline))

static void seidel_start_tile(const void *arg, Tile tile) {
  const Relaxation *job = arg;
  int n = tile.x1 - tile.x0;
  Row row;
  for (int y = tile.y0; y < tile.y1; y++) {
    load_corrected(row.at, &job->x, &job->correction, tile.x0, y, round_up(n, 2 * LANES));
    store_span(&job->out, tile.x0, y, n, row.at);
  }
}

// A vector from (x, y), with zeros off the plane.
APART real floats_at_border(const Plane *plane, int x, int y) {
  int width = plane->width, from = clamp_int(x, 0, width - LANES);
  real values = splat(0);
  if (y < 0 || y >= plane->height)
    return values;
  if (width >= LANES) {
    ints lanes = lane_numbers() + (x - from), kept = lanes & (LANES - 1);
    return choose(lanes == kept, permute(load(floats_at(plane, from, y)), kept), values);
  }
  for (int i = max_int(-x, 0); i < min_int(width - x, LANES); i++)
    values[i] = *floats_at(plane, x + i, y);
  return values;
}

// A constant `inside` promises that the vector is all on the plane.
FORMULA real floats_or_zeros(const Plane *plane, int x, int y, int inside) {
  return inside ? load(floats_at(plane, x, y)) : floats_at_border(plane, x, y);
}

// Writes the part of a vector that is on the plane's row y.
FORMULA void put_inside(const Plane *plane, int x, int y, const real *values) {
  int first = max_int(-x, 0), end = min_int(plane->width - x, LANES);
  if (end - first == LANES)
    store(floats_at(plane, x, y), *values);
  else if (end > first)
    memcpy(floats_at(plane, x + first, y), (const float *)values + first, 4 * (end - first));
}

FORMULA Weights weights_at(const System *s, float omega, int x, int y, int inside) {
  Sides c = {floats_or_zeros(&s->east, x - 1, y, inside), floats_or_zeros(&s->east, x, y, inside),
             floats_or_zeros(&s->south, x, y - 1, inside), floats_or_zeros(&s->south, x, y, inside)};
  return seidel_weights(floats_or_zeros(&s->mass, x, y, inside), floats_or_zeros(&s->rhs, x, y, inside), c,
                        omega);
}

// Updates a vector's worth of a row, and returns its last sample.
FORMULA float sweep_run(const Relaxation *job, int x, int y, float west, int inside) {
  const Plane *u = &job->out;
  Weights w = weights_at(&job->system, job->omega, x, y, inside);
  real partial =
      seidel_partial(w, job->omega, floats_or_zeros(u, x, y, inside), floats_or_zeros(u, x + 1, y, inside),
                     floats_or_zeros(u, x, y + 1, inside), floats_or_zeros(u, x, y - 1, inside));
  float *out = floats_at(u, x, y);
  for (int i = 0; i < (inside ? LANES : min_int(u->width - x, LANES)); i++)
    out[i] = west = fused_float(w.west[i], west, partial[i]);
  return west;
}

// One sweep over the tile's rows, one after another.
static void seidel_rows_tile(const void *arg, Tile tile) {
  const Relaxation job = *(const Relaxation *)arg;
  for (int y = tile.y0; y < min_int(tile.y1, job.out.height); y++) {
    float west = sweep_run(&job, 0, y, 0, 0);
    int x = LANES;
    for (; y > 0 && y + 1 < job.out.height && x + LANES < job.out.width; x += LANES)
      west = sweep_run(&job, x, y, west, 1);
    for (; x < job.out.width; x += LANES)
      west = sweep_run(&job, x, y, west, 0);
  }
}

// A wavefront holds its window, the MAX_SWEEPS rows above and one below. Row r's sample x lies on the
// diagonal x + r, so a diagonal's west and north neighbors are all on the one before it, and its east
// and south neighbors on the next. Diagonals come and go a chunk at a time, in a ring of two chunks.
enum {
  FRONT_ROWS = MAX_SWEEPS + FRONT_WINDOW + 1,
  FRONT_VECTORS = FRONT_ROWS / LANES,
  CHUNK = LANES < 8 ? 8 : LANES,
  FRONT_RING = 2 * CHUNK,
};

typedef struct {
  real u[FRONT_VECTORS + 1]; // the last lane's south neighbor is zero
  real source[FRONT_VECTORS], west[FRONT_VECTORS], east[FRONT_VECTORS], north[FRONT_VECTORS],
      south[FRONT_VECTORS];
} Diagonal;

#define SWAP_LOW(i, n) ((i) & (n) ? LANES + (i) - (n) : (i))
#define SWAP_HIGH(i, n) ((i) & (n) ? LANES + (i) : (i) + (n))
#define LOW_8(i) SWAP_LOW(i, 8)
#define HIGH_8(i) SWAP_HIGH(i, 8)
#define LOW_4(i) SWAP_LOW(i, 4)
#define HIGH_4(i) SWAP_HIGH(i, 4)
#define QUAD_ZIP_LOW(i) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * LANES)
#define QUAD_ZIP_HIGH(i) (QUAD_ZIP_LOW(i) + 2)
#define LANE_BEFORE(i) (LANES - 1 + (i))

// Vector k of a diagonal, moved down a row. The first row gets a value that no update uses.
FORMULA real row_above(const real *diagonal, int k) {
  return SHUFFLE(diagonal[max_int(k - 1, 0)], diagonal[k], LANE_BEFORE);
}

// Shuffles each pair of vectors that lie n apart.
#define BUTTERFLY(v, n, LOW, HIGH)                                                                           \
  UNROLL for (int i = 0; i < LANES; i++) if (!(i & (n))) {                                                   \
    real a = v[i], b = v[i + (n)];                                                                           \
    v[i] = SHUFFLE(a, b, LOW), v[i + (n)] = SHUFFLE(a, b, HIGH);                                             \
  }

FORMULA void transpose(real v[LANES]) {
#if LANES > 8
  BUTTERFLY(v, 8, LOW_8, HIGH_8)
#endif
#if LANES > 4
  BUTTERFLY(v, 4, LOW_4, HIGH_4)
#endif
  BUTTERFLY(v, 2, QUAD_ZIP_LOW, QUAD_ZIP_HIGH)
  BUTTERFLY(v, 1, QUAD_ZIP_LOW, QUAD_ZIP_HIGH)
}

// Transposes LANES vectors that lie that many bytes apart. Inlined, its addresses crowd the registers.
APART void turn(void *out, long out_apart, const void *in, long in_apart) {
  real v[LANES];
  UNROLL for (int i = 0; i < LANES; i++) {
    v[i] = load((const char *)in + i * in_apart);
    __builtin_prefetch((const char *)in + i * in_apart + 64); // the processor follows fewer rows than these
  }
  transpose(v);
  UNROLL for (int i = 0; i < LANES; i++) store((char *)out + i * out_apart, v[i]);
}

// Reads LANES diagonals of the LANES rows from y, the first of which starts at x, with zeros for all
// but the plane's rows [y0, y1).
APART void load_border_block(real *out, const Plane *plane, int x, int y, int y0, int y1) {
  real rows[LANES];
  int columns_inside = x >= LANES - 1 && x + LANES <= plane->width;
  int beside = x <= -LANES || x - LANES >= plane->width;
  for (int i = 0; i < LANES; i++)
    rows[i] =
        beside || y + i < y0 || y + i >= y1 ? splat(0) : floats_or_zeros(plane, x - i, y + i, columns_inside);
  turn(out, sizeof(Diagonal), rows, sizeof(real));
}

FORMULA void load_block(real *out, const Plane *plane, int x, int y, int y0, int y1) {
  if (x >= LANES - 1 && x + LANES <= plane->width && y >= y0 && y + LANES <= y1)
    turn(out, sizeof(Diagonal), floats_at(plane, x, y), plane->stride - 4);
  else
    load_border_block(out, plane, x, y, y0, y1);
}

// The conductances on the last diagonal that was read.
typedef struct {
  real east[FRONT_VECTORS], south[FRONT_VECTORS];
} Behind;

// The system is read into the places of the weights that it turns into. Other workers may be writing
// the approximation outside the rows that the sweeps need.
static void load_chunk(Diagonal *ring, Behind *behind, const Relaxation *job, Tile tile, int first) {
  Diagonal *chunk = &ring[first & (FRONT_RING - 1)];
  int height = job->out.height, y0 = max_int(tile.y0 - job->sweeps, 0), y1 = min_int(tile.y1 + 1, height);
  for (int k = 0; k < FRONT_VECTORS; k++)
    for (int t = 0; t < CHUNK; t += LANES) {
      int x = first + t - k * LANES, y = tile.y0 - MAX_SWEEPS + k * LANES;
      load_block(&chunk[t].u[k], &job->out, x, y, y0, y1);
      load_block(&chunk[t].west[k], &job->system.mass, x, y, 0, height);
      load_block(&chunk[t].east[k], &job->system.east, x, y, 0, height);
      load_block(&chunk[t].south[k], &job->system.south, x, y, 0, height);
      load_block(&chunk[t].source[k], &job->system.rhs, x, y, 0, height);
    }
  Behind last = *behind;
  float omega = job->omega;
  for (Diagonal *d = chunk; d < chunk + CHUNK; d++)
    UNROLL for (int k = FRONT_VECTORS - 1; k >= 0; k--) {
      Sides c = {last.east[k], d->east[k], row_above(last.south, k), d->south[k]};
      Weights w = seidel_weights(d->west[k], d->source[k], c, omega);
      last.east[k] = c.east, last.south[k] = c.south;
      d->source[k] = w.source, d->west[k] = w.west, d->east[k] = w.east;
      d->north[k] = w.north, d->south[k] = w.south;
    }
  *behind = last;
}

static void store_chunk(const Diagonal *ring, const Relaxation *job, Tile tile, int first) {
  const Diagonal *chunk = &ring[first & (FRONT_RING - 1)];
  const Plane u = job->out;
  int y0 = max_int(tile.y0 - job->sweeps + 1, 0), y1 = min_int(tile.y1, u.height);
  for (int k = 0; k < FRONT_VECTORS; k++)
    for (int t = 0; t < CHUNK; t += LANES) {
      int x = first + t - k * LANES, y = tile.y0 - MAX_SWEEPS + k * LANES;
      if (x >= LANES - 1 && x + LANES <= u.width && y >= y0 && y + LANES <= y1) {
        turn(floats_at(&u, x, y), u.stride - 4, &chunk[t].u[k], sizeof(Diagonal));
      } else if (x > -LANES && x - LANES < u.width) {
        real rows[LANES];
        turn(rows, sizeof(real), &chunk[t].u[k], sizeof(Diagonal));
        for (int i = max_int(y0 - y, 0); i < min_int(y1 - y, LANES); i++)
          put_inside(&u, x - i, y + i, &rows[i]);
      }
    }
}

// One sweep over a chunk's worth of diagonals, in the rows [r0, r1) of the front. A constant `full`
// promises a window of FRONT_WINDOW rows, whose inner vectors need no mask.
FORMULA void sweep_chunk(Diagonal *ring, int first, int r0, int r1, float omega, int full) {
  real west[FRONT_VECTORS];
  UNROLL for (int k = 0; k < FRONT_VECTORS; k++) west[k] = ring[(first - 1) & (FRONT_RING - 1)].u[k];
  _Pragma("GCC unroll 1") for (int t = first; t < first + CHUNK; t++) {
    Diagonal *here = &ring[t & (FRONT_RING - 1)], *next = &ring[(t + 1) & (FRONT_RING - 1)];
    UNROLL for (int k = FRONT_VECTORS - 1; k >= 0; k--) {
      Weights w = {here->source[k], here->west[k], here->east[k], here->north[k], here->south[k]};
      real south = load((const float *)&next->u[k] + 1);
      real partial = seidel_partial(w, omega, here->u[k], next->u[k], south, row_above(west, k));
      real value = fused(w.west, west[k], partial);
      ints row = lane_numbers() + k * LANES;
      if (!full || k * LANES < MAX_SWEEPS || (k + 1) * LANES > FRONT_WINDOW + 1)
        value = choose((row >= r0) & (row < r1), value, here->u[k]);
      here->u[k] = west[k] = value;
    }
  }
}

// All the job's sweeps over the window [y0, y1) and the diagonals [x0, x1), of which x0 is a multiple
// of CHUNK. Each sweep is one row above the one before it, and one diagonal behind.
static void seidel_front_tile(const void *arg, Tile tile) {
  const Relaxation job = *(const Relaxation *)arg;
  int rows = tile.y1 - tile.y0, t = tile.x0;
  Diagonal ring[FRONT_RING];
  Behind behind = {0};
  for (int i = 0; i < FRONT_RING; i++)
    ring[i].u[FRONT_VECTORS] = splat(0);
  load_chunk(ring, &behind, &job, tile, t - CHUNK);
  for (; t < tile.x1; t += CHUNK) {
    load_chunk(ring, &behind, &job, tile, t);
    for (int s = 0; s < job.sweeps; s++)
      if (rows == FRONT_WINDOW)
        sweep_chunk(ring, t - 1 - s, MAX_SWEEPS - s, MAX_SWEEPS - s + rows, job.omega, 1);
      else
        sweep_chunk(ring, t - 1 - s, MAX_SWEEPS - s, MAX_SWEEPS - s + rows, job.omega, 0);
    store_chunk(ring, &job, tile, t - CHUNK);
  }
  store_chunk(ring, &job, tile, t - CHUNK);
}
