// A tile and its halo in shared memory.
//
// Rows keep their even and odd columns apart. A thread owns the columns 2·lane and 2·lane + 1 of a run
// of rows, so a warp that works on one color of the chessboard meets no bank conflict. Reading one
// place past any side gives a meaningless value, which can spoil only the halo.
#pragma once
#include "prelude.h"

// A window seen from one of its even columns. Constant places become constant offsets from one register.
struct Patch {
  float *corner;

  __device__ float &at(int x, int y) const { return corner[y * WINDOW_COLUMNS + (x & 1) * 32 + (x >> 1)]; }
};

template <int ROWS> struct Window {
  float values[(ROWS + 2) * WINDOW_COLUMNS + 2];

  __device__ Patch whole() { return {values + 1 + WINDOW_COLUMNS}; }
  __device__ Patch own() { return {&at(2 * lane_index(), ROWS / WARPS * warp_index())}; }
  __device__ float &at(int x, int y) { return whole().at(x, y); }
};

// Where a window lies on its plane. Its corner is even, so colors and coarse samples line up.
template <int ROWS> struct View {
  static constexpr int OWN_ROWS = ROWS / WARPS;
  int halo, left, top;

  __device__ View(Tile tile, int halo)
      : halo(halo), left(tile.column * (WINDOW_COLUMNS - 2 * halo) - halo),
        top(tile.row * (ROWS - 2 * halo) - halo) {}

  // Whether a place in the window is in the tile proper, and on the plane.
  __device__ bool yields(const Plane &plane, int x, int y) const {
    return x >= halo && x < WINDOW_COLUMNS - halo && y >= halo && y < ROWS - halo &&
           is_inside(&plane, left + x, top + y);
  }

  // The corner of the thread's own samples, on the plane.
  __device__ int own_left() const { return left + 2 * lane_index(); }
  __device__ int own_top() const { return top + OWN_ROWS * warp_index(); }

  // Calls visit(x, y, k) for the thread's k-th own sample, placed from that corner. All three are
  // constants once unrolled.
  template <class Visit> __device__ __attribute__((always_inline)) void each_own(Visit visit) const {
    UNROLL for (int k = 0; k < 2 * OWN_ROWS; k++) { visit(k % 2, k / 2, k); }
  }

  // The same in a loop, for work that would not fit the registers unrolled.
  template <class Visit> __device__ __attribute__((always_inline)) void each_own_in_turn(Visit visit) const {
    NO_UNROLL for (int k = 0; k < 2 * OWN_ROWS; k++) { visit(k % 2, k / 2); }
  }

  // Calls visit(x, y) with a warp on 32 neighbors in a row, as coalesced access needs.
  template <class Visit> __device__ __attribute__((always_inline)) void each_in_order(Visit visit) const {
    _Pragma("GCC unroll 4") for (int i = thread_index(); i < ROWS * WINDOW_COLUMNS; i += THREADS) {
      visit(i % WINDOW_COLUMNS, i / WINDOW_COLUMNS);
    }
  }
};

// Calls use(plane) with the commonest encodings as constants, so that its loop has no branch on them
// and its loads overlap.
template <class Use> FORMULA void with_encoding(Plane plane, Use use) {
  if (plane.encoding == ENCODING_FLOAT32) {
    plane.encoding = ENCODING_FLOAT32;
    use(plane);
  } else if (plane.encoding == ENCODING_UINT8) {
    plane.encoding = ENCODING_UINT8;
    use(plane);
  } else {
    use(plane);
  }
}

// Fills a window from a plane, with `outside` where that is absent or has no sample.
template <int ROWS>
FORMULA void load_window(Window<ROWS> &out, View<ROWS> view, const Plane &in, float outside) {
  with_encoding(
      in, [&](const Plane &plane) __attribute__((always_inline)) {
        view.each_in_order([&](int x, int y) {
          int px = view.left + x, py = view.top + y;
          out.at(x, y) = plane.addr && is_inside(&plane, px, py) ? load_sample(&plane, px, py) : outside;
        });
      });
}

// Adds a plane of half the size to what this thread put in the window by load_window.
template <int ROWS> FORMULA void add_correction(Window<ROWS> &out, View<ROWS> view, const Plane &coarse) {
  if (coarse.addr)
    view.each_in_order([&](int x, int y) {
      out.at(x, y) += float_or_zero(coarse, (view.left + x) >> 1, (view.top + y) >> 1);
    });
}

// Writes a window's tile to a plane.
template <int ROWS> FORMULA void store_window(const Plane &out, View<ROWS> view, Window<ROWS> &in) {
  with_encoding(
      out, [&](const Plane &plane) __attribute__((always_inline)) {
        view.each_in_order([&](int x, int y) {
          if (view.yields(plane, x, y))
            store_sample(&plane, view.left + x, view.top + y, in.at(x, y));
        });
      });
}
