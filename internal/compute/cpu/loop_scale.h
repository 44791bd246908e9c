// Halve, and Resample, which stretches a source row once and keeps it for the output rows that need it.
#pragma once
#include "access.h"
#include "rows.h"

// Reads the n samples from (x, y), repeating the plane's outer samples. At least one lies on its columns.
static void load_repeating(float *out, const Plane *plane, int x, int y, int n) {
  int first = max_int(-x, 0), end = min_int(plane->width - x, n);
  load_span(out + first, plane, x + first, clamp_int(y, 0, plane->height - 1), end - first);
  fill(out, first, out[first]);
  fill(out + end, n - end, out[end - 1]);
}

FORMULA real filter_four(float outer, float inner, real a, real b, real c, real d) {
  return outer * (a + d) + inner * (b + c);
}

// Filters n columns from `left` of the four rows from `top`. Floats and adjacent bytes are read in place.
static void halve_down(float *sums, const Halving *job, int left, int top, int n) {
  const Plane in = job->in;
  float outer = job->gain * job->outer, inner = job->gain * (0.5f - job->outer);
  int bytes = is_layout(&in, ENCODING_UINT8, 1), first = max_int(-left, 0), end = min_int(in.width - left, n);
  if (!(bytes || is_layout(&in, ENCODING_FLOAT32, 4)) || end - first < LANES) {
    Row rows[4];
    for (int k = 0; k < 4; k++)
      load_repeating(rows[k].at, &in, left, top + k, n);
    for (int i = 0; i < n; i += LANES)
      store(sums + i, filter_four(outer, inner, load(rows[0].at + i), load(rows[1].at + i),
                                  load(rows[2].at + i), load(rows[3].at + i)));
    return;
  }
  const uint8_t *rows[4];
  for (int k = 0; k < 4; k++)
    rows[k] = row_at(&in, clamp_int(top + k, 0, in.height - 1));
  for (int next = first; next < end; next += LANES) {
    int i = min_int(next, end - LANES), at = (left + i) * in.step;
    real r[4];
    UNROLL for (int k = 0; k < 4; k++) r[k] = bytes ? to_real(load_u8(rows[k] + at)) : load(rows[k] + at);
    UNROLL for (int k = 2; k < 4; k++) prefetch_at(rows[k] + at, 2 * in.stride);
    store(sums + i, filter_four(outer, inner, r[0], r[1], r[2], r[3]));
  }
  fill(sums, first, sums[first]);
  fill(sums + end, n - end, sums[end - 1]);
}

// The means of 2×2 floats or adjacent bytes, straight into floats. Returns how many of row y it wrote.
FORMULA int halve_boxes(const Halving *job, int y, int bytes) {
  const uint8_t *top = row_at(&job->in, 2 * y),
                *bottom = row_at(&job->in, min_int(2 * y + 1, job->in.height - 1));
  float *out = floats_at(&job->out, 0, y), gain = 0.25f * job->gain;
  int n = job->in.width / 2 / LANES * LANES;
  for (int i = 0; i < n; i += LANES) {
    if (bytes) {
      ints a = load_u16(top + 2 * i), b = load_u16(bottom + 2 * i);
      store(out + i, gain * to_real((a & 255) + (b & 255) + (a >> 8) + (b >> 8)));
    } else {
      store(out + i, gain * add_pairs(load(top + 8 * i) + load(bottom + 8 * i),
                                      load(top + 8 * i + 4 * LANES) + load(bottom + 8 * i + 4 * LANES)));
    }
  }
  return n;
}

FORMULA int halve_directly(const Halving *job, int y) {
  if (job->outer != 0 || !is_layout(&job->out, ENCODING_FLOAT32, 4))
    return 0;
  if (is_layout(&job->in, ENCODING_UINT8, 1))
    return halve_boxes(job, y, 1);
  return is_layout(&job->in, ENCODING_FLOAT32, 4) ? halve_boxes(job, y, 0) : 0;
}

// Tiles are whole rows. Filters down first, which leaves half as many rows to filter across.
// @op Halve: d.bands(job.Out.Size(), 4)
static void halve_tile(const void *arg, Tile tile) {
  const Halving *job = arg;
  float outer = job->outer, inner = 0.5f - outer;
  Row sum, out;
  for (int y = tile.y0; y < tile.y1; y++)
    for (int x = halve_directly(job, y); x < tile.x1; x += TILE_WIDTH / 2) {
      int n = min_int(tile.x1 - x, TILE_WIDTH / 2);
      halve_down(sum.at, job, 2 * x - 1, 2 * y - 1, 2 * round_up(n, LANES) + LANES);
      int direct = n % LANES == 0 && is_layout(&job->out, ENCODING_FLOAT32, 4);
      float *to = direct ? floats_at(&job->out, x, y) : out.at;
      for (int i = 0; i < n; i += LANES) {
        const float *p = sum.at + 2 * i;
        real first = load(p), second = load(p + LANES), third = load(p + 2), fourth = load(p + LANES + 2);
        real weights = choose((lane_numbers() & 1) == 0, splat(outer), splat(inner)), others = 0.5f - weights;
        store(to + i, add_pairs(weights * first + others * third, weights * second + others * fourth));
      }
      if (!direct)
        store_span(&job->out, x, y, n, out.at);
    }
}

// Where the columns of a tile come from.
typedef struct {
  int32_t first[ROW_FLOATS] ALIGNED;
  float share[ROW_FLOATS] ALIGNED;
  int count, enlarges;
  int factor, source; // 2 or 4 if each source sample from that one on becomes as many, and else 0
} Stretch;

static void plan_stretch(Stretch *s, int x0, int x1, float scale, int width) {
  s->count = round_up(x1 - x0, LANES), s->enlarges = scale <= 1;
  s->source = x0 * scale;
  s->factor = x0 % 4 || s->source >= width ? 0 : scale == 0.5f ? 2 : scale == 0.25f ? 4 : 0;
  for (int i = 0; i < s->count; i++) {
    Between b = resampled(x0 + i, scale, width);
    s->first[i] = b.first, s->share[i] = b.share;
  }
}

// Stretches a row by a whole factor, which needs no permutation. It writes a multiple of `factor` vectors.
FORMULA void multiply_row(float *out, const Stretch *s, const Plane *in, int y, float gain, int factor) {
  Row line;
  int n = round_up(s->count / factor, LANES);
  load_repeating(line.at, in, s->source - 1, y, n + 2);
  prefetch_row(in, s->source, y + 2, n);
  for (int i = 0; i < n; i += LANES) {
    real own = load(line.at + i + 1), before = load(line.at + i) - own, after = load(line.at + i + 2) - own,
         v[4];
    UNROLL for (int p = 0; p < factor; p++) {
      float place = (p + 0.5f) / factor - 0.5f;
      v[p] = gain * (own + (place < 0 ? -place * before : place * after));
    }
    if (factor == 4)
      store_phases(out + 4 * i, v);
    else
      store(out + 2 * i, zip_low(v[0], v[1])), store(out + 2 * i + LANES, zip_high(v[0], v[1]));
  }
}

// Floats go a vector at a time, until a lane reaches the last column, which has no neighbor.
static void shrink_row(float *out, const Stretch *s, const Plane *in, int y, float gain) {
  int last = in->width - 1, i = 0, count = s->count;
  if (is_layout(in, ENCODING_FLOAT32, 4)) {
    const float *row = floats_at(in, 0, y);
    for (; i < count && s->first[i + LANES - 1] < last; i += LANES) {
      real a = {0}, b = {0};
      UNROLL for (int k = 0; k < LANES; k++) a[k] = row[s->first[i + k]], b[k] = row[s->first[i + k] + 1];
      store(out + i, gain * (a + load(s->share + i) * (b - a)));
    }
  }
  for (; i < count; i++)
    out[i] = gain * lerp_float(load_sample(in, s->first[i], y),
                               load_sample(in, min_int(s->first[i] + 1, last), y), s->share[i]);
}

static void stretch_row(float *out, const Stretch *s, const Plane *in, int y, float gain) {
  if (!s->enlarges) {
    shrink_row(out, s, in, y, gain);
    return;
  }
  if (s->factor) {
    s->factor == 2 ? multiply_row(out, s, in, y, gain, 2) : multiply_row(out, s, in, y, gain, 4);
    return;
  }
  Row line;
  int left = s->first[0], n = s->first[s->count - 1] - left + LANES + 1;
  load_repeating(line.at, in, left, y, n);
  prefetch_row(in, left, y + 2, n);
  for (int i = 0; i < s->count; i += LANES) {
    const float *from = line.at + s->first[i] - left;
    ints lanes = (ints)load(s->first + i) - s->first[i];
    real a = permute(load(from), lanes), b = permute(load(from + 1), lanes);
    store(out + i, gain * (a + load(s->share + i) * (b - a)));
  }
}

// Two neighboring rows of a source, stretched. Row y has the place y % 2.
typedef struct {
  Row rows[2];
  int held[2];
} Stretched;

FORMULA const float *stretched_row(Stretched *cache, const Stretch *s, const Plane *in, int y, float gain) {
  if (cache->held[y & 1] != y)
    stretch_row(cache->rows[y & 1].at, s, in, cache->held[y & 1] = y, gain);
  return cache->rows[y & 1].at;
}

FORMULA real lerp_rows(const float *top, const float *bottom, float share, int i) {
  real a = load(top + i);
  return a + share * (load(bottom + i) - a);
}

// @op Resample: d.strips(job.Out[0].Size(), 1)
static void resample_tile(const void *arg, Tile tile) {
  const Resampling *job = arg;
  int planes = job->in[1].addr ? 2 : 1, n = tile.x1 - tile.x0;
  int paired = planes == 2 && job->out[0].encoding == ENCODING_FLOAT32 && job->out[0].step == 8 &&
               job->out[1].addr == job->out[0].addr + 4;
  int large = job->out[0].stride * job->out[0].height > 4 << 20;
  float factor = read_factor(job->factor), maximum = job->out[0].max;
  Stretch stretch;
  plan_stretch(&stretch, tile.x0, tile.x1, job->scale_x, job->in[0].width);
  Stretched cache[2];
  cache[0].held[0] = cache[0].held[1] = cache[1].held[0] = cache[1].held[1] = -1;
  for (int y = tile.y0; y < tile.y1; y++) {
    Between down = resampled(y, job->scale_y, job->in[0].height);
    const float *top[2] = {0}, *bottom[2] = {0};
    for (int c = 0; c < planes; c++) {
      top[c] = stretched_row(&cache[c], &stretch, &job->in[c], down.first, factor * job->gain[c]);
      bottom[c] = stretched_row(&cache[c], &stretch, &job->in[c], down.second, factor * job->gain[c]);
    }
    int done = paired ? n / LANES * LANES : 0;
    float *pairs = (float *)row_at(&job->out[0], y) + 2 * tile.x0;
    int streams = large && (uintptr_t)pairs % 64 == 0;
    for (int i = 0; i < done; i += LANES) {
      real u = lerp_rows(top[0], bottom[0], down.share, i), v = lerp_rows(top[1], bottom[1], down.share, i);
      if (streams)
        store_past_cache(pairs + 2 * i, zip_low(u, v)),
            store_past_cache(pairs + 2 * i + LANES, zip_high(u, v));
      else
        store(pairs + 2 * i, zip_low(u, v)), store(pairs + 2 * i + LANES, zip_high(u, v));
    }
    if (planes == 1 && is_layout(&job->out[0], ENCODING_UINT8, 1))
      for (uint8_t *codes = row_at(&job->out[0], y) + tile.x0; done + LANES <= n; done += LANES)
        store_u8(codes + done, to_codes(lerp_rows(top[0], bottom[0], down.share, done), maximum));
    for (int c = 0; c < planes && done < n; c++) {
      Row line;
      for (int i = done; i < n; i += LANES)
        store(line.at + i, lerp_rows(top[c], bottom[c], down.share, i));
      store_span(&job->out[c], tile.x0 + done, y, n - done, line.at + done);
    }
  }
  if (paired && large)
    end_stores_past_cache();
}
