// The loops around the point and team operations. Their tiles are whole rows.
#pragma once
#include "warp.h" // before the formulas, which call it
#include "formula/draw.h"
#include "formula/fas.h"
#include "formula/light.h"
#include "formula/search.h"
#include "formula/slope.h"
#include "formula/temporal.h"

// The job is copied, since the compiler must assume that any store changes the original.
#define POINT_KERNEL(name, Job)                                                                              \
  static void name##_tile(const void *arg, Tile tile) {                                                      \
    const Job job = *(const Job *)arg;                                                                       \
    for (int y = tile.y0; y < tile.y1; y++)                                                                  \
      for (int x = tile.x0; x < tile.x1; x += LANES)                                                         \
        name##_at(&job, x, y);                                                                               \
  }

// @op Blur: d.bands(job.Out.Size(), 4)
POINT_KERNEL(blur, Blurring)
// @op Median: d.bands(job.Out.U.Size(), 4)
POINT_KERNEL(median, Medians)
// @op Warp: d.bands(job.Out.Size(), 4)
POINT_KERNEL(warp, Warping)
// @op MotionTensors: d.bands(job.From.Size(), 16)
POINT_KERNEL(motion_tensors, Linearization)
// @op JacobiFlow: d.bands(job.Out.U.Size(), 16)
POINT_KERNEL(jacobi_flow, FlowStep)
// @op Wheel: d.bands(job.In.U.Size(), 8)
POINT_KERNEL(wheel, Coloring)
// @op MapNoise: d.bands(job.Out.Size(), 8)
POINT_KERNEL(map_noise, NoiseMap)

// @op EstimateLight: once
static void estimate_light_tile(const void *job, Tile tile) {
  (void)tile;
  estimate_light(job);
}

// @op EstimateSlope: once
static void estimate_slope_tile(const void *job, Tile tile) {
  (void)tile;
  estimate_slope(job);
}

// Tiles count cells.
// @op Search: d.bands(job.Cells(), 512)
static void search_tile(const void *arg, Tile tile) {
  const Searching job = *(const Searching *)arg;
  const Vectors *flow = &job.pair.flow;
  for (int row = tile.y0; row < tile.y1; row++) {
    for (int y = row * SEARCH_CELL; y < min_int((row + 1) * SEARCH_CELL, flow->u.height); y++) {
      memcpy(row_at(&job.out.u, y), row_at(&flow->u, y), 4 * flow->u.width);
      memcpy(row_at(&job.out.v, y), row_at(&flow->v, y), 4 * flow->u.width);
    }
    for (int column = tile.x0; column < tile.x1; column++)
      search_cell(&job, column, row);
  }
}

// @op Arrows: d.bands(job.In.U.Size(), job.Cell*job.Cell)
static void arrows_tile(const void *arg, Tile tile) {
  const Drawing job = *(const Drawing *)arg;
  for (int row = tile.y0; row < tile.y1; row++)
    for (int column = tile.x0; column < tile.x1; column++)
      draw_arrow(&job, column, row);
}

// @op Paint: d.bands(job.Out.Size(), 1)
static void paint_tile(const void *arg, Tile tile) {
  for (int row = tile.y0; row < tile.y1; row++)
    paint_row(arg, row);
}
