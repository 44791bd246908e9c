// The steps of the flow's program, which takes a pyramid from its top to the finest level; and the drawing.
#pragma once
#include "access.h"
#include "linear.h"
#include "formula/draw.h"
#include "formula/fas.h"
#include "formula/light.h"
#include "formula/search.h"
#include "formula/slope.h"

// The last two windows hold the pictures' mean and difference, and then the conductances.
template <int ROWS> struct RefinementWindows {
  Window<ROWS> u, v, first, second;
};

struct FlowWindows {
  union {
    RefinementWindows<FLOW_ROWS> large;
    RefinementWindows<SMALL_FLOW_ROWS> small;
  };
};

// The warp, the equations and all sweeps on one tile. The equations stay in registers.
template <int ROWS> FORMULA void refine_tile(const Refinement &job, Tile tile, RefinementWindows<ROWS> &w) {
  const Pair &pair = job.pair;
  View<ROWS> view(tile, 2 * job.sweeps);
  int width = pair.from.width, height = pair.from.height;
  Light light = pair_light(&pair);
  NO_UNROLL for (int i = thread_index(); i < ROWS * WINDOW_COLUMNS; i += THREADS) {
    int x = i % WINDOW_COLUMNS, y = i / WINDOW_COLUMNS;
    int px = clamp_int(view.left + x, 0, width - 1), py = clamp_int(view.top + y, 0, height - 1);
    float u = float_at(pair.flow.u, px, py), v = float_at(pair.flow.v, px, py),
          a = float_at(pair.from, px, py);
    float b = light.gain * warp_cubic(CATMULL_ROM, &pair.to, px, py, u, v) + light.offset;
    w.u.at(x, y) = u, w.v.at(x, y) = v, w.first.at(x, y) = 0.5f * (a + b), w.second.at(x, y) = b - a;
  }
  __syncthreads();

  Patch u = w.u.own(), v = w.v.own(), mean = w.first.own(), difference = w.second.own();
  FlowScale scale = flow_scale(&job);
  // Unrolled, this loop would need more registers than there are; so the equations move along the array.
  constexpr int OWN = 2 * view.OWN_ROWS;
  FlowBlock blocks[OWN] = {};
  view.each_own_in_turn([&](int x, int y) __attribute__((always_inline)) {
    UNROLL for (int k = 0; k < OWN - 1; k++) blocks[k] = blocks[k + 1];
    int px = view.own_left() + x, py = view.own_top() + y;
    float trust = lands_inside(&pair.from, px + u.at(x, y), py + v.at(x, y)) *
                  visibility(scale, neighbors(u, x, y), neighbors(v, x, y));
    float twist =
              mean.at(x + 1, y + 1) + mean.at(x - 1, y - 1) - mean.at(x + 1, y - 1) - mean.at(x - 1, y + 1),
          confidence;
    Derivatives d = derive(mean.at(x, y), neighbors(mean, x, y), twist, difference.at(x, y),
                           neighbors(difference, x, y), REFINE_DAMPING);
    blocks[OWN - 1] = data_block(scale, d, u.at(x, y), v.at(x, y), trust,
                                 interior(px, width) * interior(py, height), &confidence);
    if (job.confidence.addr && view.yields(pair.from, px - view.left, py - view.top))
      float_at(job.confidence, px, py) = confidence;
  });
  __syncthreads();

  Patch east = mean, south = difference;
  view.each_own_in_turn([&](int x, int y) __attribute__((always_inline)) {
    int px = view.own_left() + x, py = view.own_top() + y;
    float c = stiffness(scale, u.at(x, y), v.at(x, y), neighbors(u, x, y), neighbors(v, x, y));
    float a = nearest_float(&pair.from, px, py);
    east.at(x, y) = unsigned(px) < unsigned(width - 1)
                        ? c * edge_share(scale, nearest_float(&pair.from, px + 1, py) - a)
                        : 0;
    south.at(x, y) = unsigned(py) < unsigned(height - 1)
                         ? c * edge_share(scale, nearest_float(&pair.from, px, py + 1) - a)
                         : 0;
  });
  __syncthreads();
  view.each_own([&](int x, int y, int k) {
    blocks[k] = invert_block(scale, blocks[k], system_sides(east, south, x, y));
  });

  float omega = job.omega;
  for (int stage = 0, stages = 2 * job.sweeps; stage < stages; stage++) {
    int color = (stage + view.own_top()) & 1; // a thread has an odd number of rows
    view.each_own([&](int x, int y, int k) __attribute__((always_inline)) {
      if ((x + y) % 2 == color)
        flow_relax(&u.at(x, y), &v.at(x, y), blocks[k], system_sides(east, south, x, y), neighbors(u, x, y),
                   neighbors(v, x, y), omega);
    });
    __syncthreads();
  }
  view.each_in_order([&](int x, int y) {
    if (view.yields(pair.from, x, y)) {
      float_at(job.out.u, view.left + x, view.top + y) = bounded_vector(w.u.at(x, y));
      float_at(job.out.v, view.left + x, view.top + y) = bounded_vector(w.v.at(x, y));
    }
  });
}

// @step Refine: windows(job.From, refinementRows(job.From), 2*job.Sweeps)
FORMULA void refine_step(const Refinement &job, Tile tile, FlowWindows &w) {
  if (job.pair.from.width * job.pair.from.height <= COARSE_SAMPLES)
    refine_tile(job, tile, w.small);
  else
    refine_tile(job, tile, w.large);
}

// A warp a cell. A lane copies the very samples that it may then change.
// @step Search: tiles(job.Cells(), C.WARPS, 1)
FORMULA void search_tile(const Searching &job, Tile tile, FlowWindows &) {
  int column = WARPS * tile.column + warp_index();
  if (column * SEARCH_CELL >= job.pair.from.width)
    return;
  for (int i = team_lane(); i < SEARCH_CELL * SEARCH_CELL; i += TEAM) {
    int x = column * SEARCH_CELL + i % SEARCH_CELL, y = tile.row * SEARCH_CELL + i / SEARCH_CELL;
    if (is_inside(&job.pair.from, x, y)) {
      float_at(job.out.u, x, y) = float_at(job.pair.flow.u, x, y);
      float_at(job.out.v, x, y) = float_at(job.pair.flow.v, x, y);
    }
  }
  search_cell(&job, column, tile.row);
}

// @step Blur: plain(job.Out)
FORMULA void blur_step(const Blurring &job, Tile tile, FlowWindows &) {
  point_tile<Blurring, blur_at>(&job, job.out, tile);
}

// @step Median: plain(job.Out.U)
FORMULA void median_step(const Medians &job, Tile tile, FlowWindows &) {
  point_tile<Medians, median_at>(&job, job.out.u, tile);
}

// @step Warp: plain(job.Out)
FORMULA void warp_step(const Warping &job, Tile tile, FlowWindows &) {
  point_tile<Warping, warp_at>(&job, job.out, tile);
}

// @step MotionTensors: plain(job.From)
FORMULA void motion_tensors_step(const Linearization &job, Tile tile, FlowWindows &) {
  point_tile<Linearization, motion_tensors_at>(&job, job.pair.from, tile);
}

// @step JacobiFlow: plain(job.Out.U)
FORMULA void jacobi_flow_step(const FlowStep &job, Tile tile, FlowWindows &) {
  point_tile<FlowStep, jacobi_flow_at>(&job, job.out.u, tile);
}

// @step EstimateLight: oneBlock
FORMULA void estimate_light_step(const LightEstimation &job, Tile, FlowWindows &) {
  if (warp_index() == 0)
    estimate_light(&job);
}

// @step EstimateSlope: oneBlock
FORMULA void estimate_slope_step(const SlopeEstimation &job, Tile, FlowWindows &) {
  if (warp_index() == 0)
    estimate_slope(&job);
}

// @op Wheel: plain(job.In.U)
KERNEL(color_wheel, Coloring, THREADS) { point_tile<Coloring, wheel_at>(&job, job.in.u, own_tile()); }

// @op Arrows: tiles(job.In.U.Size(), C.WARPS, 1)
KERNEL(draw_arrows, Drawing, THREADS) {
  int column = WARPS * own_tile().column + warp_index();
  if (column < job.in.u.width)
    draw_arrow(&job, column, own_tile().row);
}

// @op Paint: tiles(job.Out.Size(), job.Out.Width, C.WARPS)
KERNEL(paint_strokes, Painting, THREADS) {
  int row = WARPS * own_tile().row + warp_index();
  if (row < job.out.height)
    paint_row(&job, row);
}
