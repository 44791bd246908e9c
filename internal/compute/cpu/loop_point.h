// The loops around the point and team operations. Their tiles are whole rows.
#pragma once
#include "warp.h" // before the formulas, which call it
#include "formula/draw.h"
#include "formula/fas.h"
#include "formula/light.h"
#include "formula/search.h"
#include "formula/temporal.h"

// The job is copied, since the compiler must assume that any store changes the original.
#define POINT_KERNEL(name, Job)                                                                              \
  static void name##_tile(const void *arg, Tile tile) {                                                      \
    const Job job = *(const Job *)arg;                                                                       \
    for (int y = tile.y0; y < tile.y1; y++)                                                                  \
      for (int x = tile.x0; x < tile.x1; x += LANES)                                                         \
        name##_at(&job, x, y);                                                                               \
  }

POINT_KERNEL(blur, Blurring)
POINT_KERNEL(median, Medians)
POINT_KERNEL(warp, Warping)
POINT_KERNEL(motion_tensors, Linearization)
POINT_KERNEL(jacobi_flow, FlowStep)
POINT_KERNEL(wheel, Coloring)
POINT_KERNEL(map_noise, NoiseMap)

static void estimate_light_tile(const void *job, Tile tile) {
  (void)tile;
  estimate_light(job);
}

// Tiles count cells.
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

static void arrows_tile(const void *arg, Tile tile) {
  const Drawing job = *(const Drawing *)arg;
  for (int row = tile.y0; row < tile.y1; row++)
    for (int column = tile.x0; column < tile.x1; column++)
      draw_arrow(&job, column, row);
}
