// Rows that keep their even and odd columns apart, so that in a red-black sweep every lane holds a sample of
// one color.
#pragma once
#include "access.h"
#include "rows.h"

// Column left + 2i + p is half[p].at[i]. The gap lets a neighbor of either end be read.
typedef struct {
  struct {
    float gap[16], at[ROW_FLOATS / 2];
  } half[2];
} ALIGNED SplitRow;

// A sample of a split row, dx columns beside those of parity p.
FORMULA real split_at(const SplitRow *row, int p, int i, int dx) {
  return load(row->half[(p + dx) & 1].at + i + ((p + dx) >> 1));
}

// Stores the two vectors of samples from column left + 2i.
FORMULA void store_split(SplitRow *row, int i, const real pair[2]) {
  store(row->half[0].at + i, evens(pair[0], pair[1]));
  store(row->half[1].at + i, odds(pair[0], pair[1]));
}

// Fills the places from `first` to before `end`, whatever the encoding and wherever they lie.
static void load_any_split(SplitRow *out, const Plane *plane, int left, int y, int first, int end,
                           float outside) {
  Row line;
  load_row(line.at, plane, left + 2 * first, y, 2 * (end - first), outside);
  for (int i = 0; i < end - first; i += LANES)
    store_split(out, first + i, (real[2]){load(line.at + 2 * i), load(line.at + 2 * i + LANES)});
}

// Reads 2·pairs samples from (left, y), with `outside` for those that the plane lacks, and asks for the row
// after the next. Floats and adjacent bytes need no pass through a plain row.
static void load_split(SplitRow *out, const Plane *plane, int left, int y, int pairs, float outside) {
  int bytes = is_layout(plane, ENCODING_UINT8, 1), n = 2 * pairs;
  int first = round_up(max_int(-left, 0), 2 * LANES) / 2,
      end = min_int(plane->width - left, n) / (2 * LANES) * LANES;
  if (!(bytes || is_layout(plane, ENCODING_FLOAT32, 4)) || y < 0 || y >= plane->height || first >= end) {
    prefetch_row(plane, left, y + 2, n);
    load_any_split(out, plane, left, y, 0, pairs, outside);
    return;
  }
  const uint8_t *row = row_at(plane, y);
  int ahead = 2 * plane->stride;
  if (bytes) {
    prefetch_row(plane, left, y + 2, n);
    for (int i = first; i < end; i += LANES) {
      ints both = load_u16(row + left + 2 * i);
      store(out->half[0].at + i, to_real(both & 255));
      store(out->half[1].at + i, to_real(both >> 8));
    }
  } else {
    for (int i = first; i < end; i += LANES) {
      const float *from = (const float *)row + left + 2 * i;
      UNROLL for (int k = 0; k < 2 * LANES; k += 16) prefetch_at(from + k, ahead);
      store_split(out, i, (real[2]){load(from), load(from + LANES)});
    }
  }
  if (first > 0)
    load_any_split(out, plane, left, y, 0, first, outside);
  if (end < pairs)
    load_any_split(out, plane, left, y, end, pairs, outside);
}
