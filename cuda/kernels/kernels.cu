// Every kernel, in one module. scripts/ptx compiles it to kernels.ptx.
#include "dct.h"
#include "eigen.h"
#include "flow.h"
#include "noise.h"
#include "pixel.h"
#include "program.h"
#include "scale.h"
#include "seidel.h"
#include "temporal.h"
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

// A pyramid, and the flow from its top to the finest level.
KERNEL(flow_levels, Program, THREADS) {
  __shared__ FlowWindows windows;
  run_program(
      job, [](int kind, const void *step, Tile tile) __attribute__((always_inline)) {
        switch (kind) {
        case STEP_MIX:
          return mix_tile(*(const Mix *)step, tile);
        case STEP_HALVE:
          return halve_tile(*(const Halving *)step, tile);
        case STEP_BLUR:
          return point_tile<Blurring, blur_at>(step, ((const Blurring *)step)->out, tile);
        case STEP_RESAMPLE:
          return resample_tile(*(const Resampling *)step, tile);
        case STEP_MEDIAN:
          return point_tile<Medians, median_at>(step, ((const Medians *)step)->out.u, tile);
        case STEP_WARP:
          return point_tile<Warping, warp_at>(step, ((const Warping *)step)->out, tile);
        case STEP_ESTIMATE_LIGHT:
          return warp_index() == 0 ? estimate_light((const LightEstimation *)step) : void();
        case STEP_REFINE:
          return refine_tile(*(const Refinement *)step, tile, windows);
        case STEP_SEARCH:
          return search_tile(*(const Searching *)step, tile);
        case STEP_MOTION_TENSORS:
          return point_tile<Linearization, motion_tensors_at>(step, ((const Linearization *)step)->pair.from,
                                                              tile);
        default:
          return point_tile<FlowStep, jacobi_flow_at>(step, ((const FlowStep *)step)->out.u, tile);
        }
      });
}
