// Moving runs of samples between planes of any encoding and rows of floats. No access leaves the plane.
#pragma once
#include "packed.h"

// Room in a row for a tile, the halo on both its sides, and rounding up to a pair of vectors.
enum { MAX_HALO = 16, ROW_FLOATS = TILE_WIDTH + 2 * MAX_HALO };

// A row with a margin, so that reading a neighbor of the first or last sample stays inside it.
typedef struct {
  float before[16], at[ROW_FLOATS], after[16];
} ALIGNED Row;

// How many of the n samples from x vectors can carry, where a lane is `step` bytes. A lane also
// covers the other components that follow its sample, which the plane's last sample may not have.
FORMULA int vector_reach(const Plane *plane, int x, int n, int sample_bytes) {
  if (plane->step > sample_bytes && x + n == plane->width)
    n--;
  return n >= LANES ? n : 0;
}

FORMULA int is_layout(const Plane *plane, int encoding, int step) {
  return plane->encoding == encoding && plane->step == step;
}

FORMULA ints load_lanes(const uint8_t *at, int step) {
  return step == 1 ? load_u8(at) : step == 2 ? load_u16(at) : (ints)load(at);
}

FORMULA void store_lanes(uint8_t *at, int step, ints lanes) {
  if (step == 1)
    store_u8(at, lanes);
  else if (step == 2)
    store_u16(at, lanes);
  else
    store(at, (real)lanes);
}

FORMULA ints swap_lane_bytes(ints codes) { return (codes >> 8 | codes << 8) & 0xffff; }

// A constant encoding and step let the compiler reduce each call to one loop. The last vector
// overlaps the one before it.
FORMULA void load_as(float *out, Plane plane, int x, int y, int n, int encoding, int step) {
  plane.encoding = encoding, plane.step = step;
  int bytes = encoding == ENCODING_FLOAT32 ? 4 : encoding == ENCODING_UINT8 ? 1 : 2, shift = plane.shift;
  int reach = step == 1 || step == 2 || step == 4 ? vector_reach(&plane, x, n, bytes) : 0;
  const uint8_t *from = row_at(&plane, y) + x * step;
  for (int next = 0; next < reach; next += LANES) {
    int i = min_int(next, reach - LANES);
    ints lanes = load_lanes(from + i * step, step);
    if (step > bytes)
      lanes &= bytes == 1 ? 0xff : 0xffff;
    if (bytes == 2)
      lanes = encoding == ENCODING_UINT16BE ? swap_lane_bytes(lanes) : lanes >> shift;
    store(out + i, bytes == 4 ? (real)lanes : to_real(lanes));
  }
  for (int i = reach; i < n; i++)
    out[i] = load_sample(&plane, x + i, y);
}

FORMULA ints to_codes(real values, float max) { return nearest_ints(clamp_real(values, 0, max)); }

FORMULA void store_as(Plane plane, int x, int y, int n, const float *in, int encoding, int step) {
  plane.encoding = encoding, plane.step = step;
  int bytes = encoding == ENCODING_FLOAT32 ? 4 : encoding == ENCODING_UINT8 ? 1 : 2, shift = plane.shift;
  int reach = step == 1 || step == 2 || step == 4 ? vector_reach(&plane, x, n, bytes) : 0;
  uint8_t *to = row_at(&plane, y) + x * step;
  for (int next = 0; next < reach; next += LANES) {
    int i = min_int(next, reach - LANES);
    ints lanes = bytes == 4 ? (ints)load(in + i) : to_codes(load(in + i), plane.max);
    if (bytes == 2)
      lanes = encoding == ENCODING_UINT16BE ? swap_lane_bytes(lanes) : lanes << shift;
    if (step > bytes)
      lanes |= load_lanes(to + i * step, step) & (bytes == 1 ? ~0xff : ~0xffff);
    store_lanes(to + i * step, step, lanes);
  }
  for (int i = reach; i < n; i++)
    store_sample(&plane, x + i, y, in[i]);
}

FORMULA void load_packed_as(float *out, Plane plane, int x, int y, int n, int encoding, int step) {
  plane.encoding = encoding, plane.step = step;
  Packing packing = encoding == ENCODING_UINT8 ? third_bytes(&plane, x, y) : ten_bits(&plane, x, y, step);
  for (int i = load_packed(out, packing, n); i < n; i++)
    out[i] = load_sample(&plane, x + i, y);
}

FORMULA void store_packed_as(Plane plane, int x, int y, int n, const float *in, int encoding, int step) {
  plane.encoding = encoding, plane.step = step;
  int32_t codes[ROW_FLOATS + 2 * LANES] ALIGNED;
  for (int i = 0; i < n + 2 * LANES; i += LANES)
    store(codes + i, i < n ? (real)to_codes(load(in + i), plane.max) : splat(0));
  Packing packing = encoding == ENCODING_UINT8 ? third_bytes(&plane, x, y) : ten_bits(&plane, x, y, step);
  for (int i = store_packed(packing, n, codes); i < n; i++)
    store_sample(&plane, x + i, y, in[i]);
}

#define LAYOUT(encoding, step) ((encoding) << 8 | (step))
#define EACH_LAYOUT(CASE)                                                                                    \
  CASE(ENCODING_UINT8, 1)                                                                                    \
  CASE(ENCODING_UINT8, 2)                                                                                    \
  CASE(ENCODING_UINT8, 4)                                                                                    \
  CASE(ENCODING_UINT16LE, 2)                                                                                 \
  CASE(ENCODING_UINT16LE, 4) CASE(ENCODING_UINT16LE, 8) CASE(ENCODING_UINT16BE, 2) CASE(ENCODING_FLOAT32, 4)
#define EACH_PACKED_LAYOUT(CASE) CASE(ENCODING_UINT8, 3) CASE(ENCODING_PACKED10, 2) CASE(ENCODING_PACKED10, 4)

// Reads the n samples from (x, y), all inside the plane.
static void load_span(float *out, const Plane *plane, int x, int y, int n) {
  switch (LAYOUT(plane->encoding, plane->step)) {
#define LOAD_CASE(encoding, step)                                                                            \
  case LAYOUT(encoding, step):                                                                               \
    load_as(out, *plane, x, y, n, encoding, step);                                                           \
    return;
    EACH_LAYOUT(LOAD_CASE)
#define LOAD_PACKED_CASE(encoding, step)                                                                     \
  case LAYOUT(encoding, step):                                                                               \
    load_packed_as(out, *plane, x, y, n, encoding, step);                                                    \
    return;
    EACH_PACKED_LAYOUT(LOAD_PACKED_CASE)
  }
  for (int i = 0; i < n; i++)
    out[i] = load_sample(plane, x + i, y);
}

// Writes the n samples from (x, y), all inside the plane. `in` is readable up to a whole vector.
static void store_span(const Plane *plane, int x, int y, int n, const float *in) {
  switch (LAYOUT(plane->encoding, plane->step)) {
#define STORE_CASE(encoding, step)                                                                           \
  case LAYOUT(encoding, step):                                                                               \
    store_as(*plane, x, y, n, in, encoding, step);                                                           \
    return;
    EACH_LAYOUT(STORE_CASE)
#define STORE_PACKED_CASE(encoding, step)                                                                    \
  case LAYOUT(encoding, step):                                                                               \
    store_packed_as(*plane, x, y, n, in, encoding, step);                                                    \
    return;
    EACH_PACKED_LAYOUT(STORE_PACKED_CASE)
  }
  for (int i = 0; i < n; i++)
    store_sample(plane, x + i, y, in[i]);
}

static inline void fill(float *out, int n, float value) {
  for (int i = 0; i < n; i++)
    out[i] = value;
}

// Reads the n samples from (x, y), with `outside` for those that the plane lacks.
static void load_row(float *out, const Plane *plane, int x, int y, int n, float outside) {
  int first = clamp_int(-x, 0, n), end = clamp_int(plane->width - x, first, n);
  if (!plane->addr || y < 0 || y >= plane->height)
    end = first;
  fill(out, first, outside);
  if (end > first)
    load_span(out + first, plane, x + first, y, end - first);
  fill(out + end, n - end, outside);
}

// Asks for the n samples from (x, y) ahead of their use. A tile's rows are too short and too far
// apart for the processor to foresee them.
FORMULA void prefetch_row(const Plane *plane, int x, int y, int n) {
  if (!plane->addr || y < 0 || y >= plane->height)
    return;
  const uint8_t *row = row_at(plane, y);
  int start = max_int(x, 0) * plane->step, end = min_int(x + n, plane->width) * plane->step;
  if (plane->encoding == ENCODING_PACKED10)
    start = start / 3 * 4, end = end / 3 * 4;
  for (int at = start & ~63; at < end; at += 64)
    __builtin_prefetch(row + at, 0, 2);
}
