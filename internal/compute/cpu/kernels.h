// What Go sees of the SIMD code: one table of kernels for each instruction set.
#pragma once
#include <stddef.h>
#include "formula/jobs_gen.h"

// The part of a job's output that one call computes: columns [x0, x1) of rows [y0, y1).
typedef struct {
  int x0, y0, x1, y1;
} Tile;

// The widest tile. Kernels keep a window of rows of this width on the stack, where it stays in cache.
// A multiple of 24, so that no two tiles share a word of v210, a coarse sample or a block.
enum { TILE_WIDTH = 480 };

// The most rows in the window of a wavefront. With those around it they fill whole vectors.
enum { FRONT_WINDOW = 48 - MAX_SWEEPS - 1 };

typedef void Kernel(const void *job, Tile tile);

#include "kernels_gen.h"

extern const Kernels kernels_sse2, kernels_avx2, kernels_avx512, kernels_neon;

void run_kernel(Kernel *kernel, const void *job, Tile tile);

// Zeroed memory aligned to a cache line, or NULL with errno set.
void *allocate_block(size_t size);
void free_block(void *block, size_t size);
