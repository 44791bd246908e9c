// Every kernel, in one module. scripts/ptx compiles it to kernels.ptx.
#include "noise.h"
#include "pixel.h"
#include "program.h"
#include "tv.h"

// The way down from the finest grid of a V-cycle and back up to it.
KERNEL(coarse_grids, Program, THREADS) {
  __shared__ LinearWindows windows;
  run_program(
      job, [](int kind, const void *step, Tile tile) __attribute__((always_inline)) {
        if (kind == STEP_RELAX)
          relax_tile(*(const Relaxation *)step, tile, windows);
        else if (kind == STEP_RESTRICT)
          restrict_tile(*(const Restriction *)step, tile, windows);
        else
          linearize_tv_tile<true>(*(const TVLinearization *)step, tile, windows);
      });
}
