// Copy and Mix.
#pragma once
#include "prelude.h"

struct alignas(COPY_BYTES) Chunk {
  uint32_t words[COPY_BYTES / 4];
};

// @op Copy: tiles(job.Out.Size(), 32*C.COPY_BYTES, C.WARPS)
KERNEL(copy_plane, Copy, THREADS) {
  int x = (32 * own_tile().column + lane_index()) * COPY_BYTES, y = WARPS * own_tile().row + warp_index();
  if (!is_inside(&job.out, x, y))
    return;
  uint8_t *to = row_at(&job.out, y) + x;
  const uint8_t *from = row_at(&job.in, y) + x;
  int bytes = min_int(job.out.width - x, COPY_BYTES);
  uint32_t difference = 0;
  if (bytes == COPY_BYTES && ((uintptr_t)to | (uintptr_t)from) % COPY_BYTES == 0) {
    Chunk chunk = *(const Chunk *)from, old = job.changed ? *(Chunk *)to : chunk;
    UNROLL for (int i = 0; i < COPY_BYTES / 4; i++) difference |= chunk.words[i] ^ old.words[i];
    *(Chunk *)to = chunk;
  } else {
    for (int i = 0; i < bytes; i++)
      difference |= job.changed ? to[i] ^ from[i] : 0, to[i] = from[i];
  }
  if (difference)
    *(uint32_t *)memory_at(job.changed) = 1; // all who write, write the same
}

// Calls visit(x, y) for the thread's samples of a plain tile that lie on the plane.
template <class Visit> FORMULA void each_plain(Tile tile, const Plane &plane, Visit visit) {
  int x = PLAIN_SIDE * tile.column + lane_index(), top = PLAIN_SIDE * tile.row;
  if (x < plane.width)
    for (int y = top + warp_index(); y < min_int(top + PLAIN_SIDE, plane.height); y += WARPS)
      visit(x, y);
}

FORMULA void mix_tile(const Mix &job, Tile tile) {
  each_plain(tile, job.out[0], [&](int x, int y) {
    float in[3];
    UNROLL for (int c = 0; c < 3; c++) in[c] = job.in[c].addr ? load_sample(&job.in[c], x, y) : 0;
    UNROLL for (int c = 0; c < 3; c++) {
      if (job.out[c].addr)
        store_sample(&job.out[c], x, y, mix(job.matrix[c], in[0], in[1], in[2]));
    }
  });
}

// @op Mix: plain(job.Out[0])
KERNEL(mix_planes, Mix, THREADS) { mix_tile(job, own_tile()); }

// @step Mix
FORMULA void mix_step(const Mix &job, Tile tile, FlowWindows &) { mix_tile(job, tile); }
