// Pictures of a field: the color wheel, a point operation; and arrows and strokes, team operations.
#pragma once
#include "interpolate.h"
#include "point.h"

// The angle of (x, y) in turns from 0 to 1, within 1/4000.
FORMULA real turns(real x, real y) {
  real ax = abs_real(x), ay = abs_real(y), t = min_real(ax, ay) / max_real(max_real(ax, ay), splat(1e-20f));
  real angle = t * (0.125f + (1 - t) * (0.03895f + 0.01055f * t));
  angle = choose(ay > ax, 0.25f - angle, angle);
  angle = choose(x < 0, 0.5f - angle, angle);
  return choose(y < 0, 1 - angle, angle);
}

// The wheel of Baker et al. has 55 hues: from red, 15 to yellow, 6 to green, 4 to cyan, 11 to blue, 13 to
// magenta and 6 back. No motion is white.
FORMULA void wheel_at(const Coloring *job, int x, int y) {
  real u = job->gain * fetch(&job->in.u, x, y), v = job->gain * fetch(&job->in.v, x, y);
  real hue = 54 * turns(u, v), squared = min_real(u * u + v * v, splat(1)) + 1e-12f;
  real saturation = min_real(squared * rsqrt_fast(squared), splat(1));
  real rgb[3] = {max_real((21 - hue) * (1.0f / 6), (hue - 36) * (1.0f / 13)),
                 min_real(hue * (1.0f / 15), (36 - hue) * (1.0f / 11)),
                 min_real((hue - 21) * (1.0f / 4), (55 - hue) * (1.0f / 6))};
  UNROLL for (int c = 0; c < 3; c++) rgb[c] = 1 - saturation * (1 - clamp_real(rgb[c], 0, 1));
  UNROLL for (int c = 0; c < 3; c++) {
    if (job->out[c].addr)
      put(&job->out[c], x, y, mix(job->matrix[c], rgb[0], rgb[1], rgb[2]));
  }
}

// The squared distance of (x, y) from the line between the origin and (dx, dy).
FORMULA float from_segment(float x, float y, float dx, float dy) {
  float along = clamp_float((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1);
  x -= along * dx, y -= along * dy;
  return x * x + y * y;
}

// The arrow is centered in its cell and stays inside it. One shorter than two pixels is left out.
FORMULA void draw_arrow(const Drawing *job, int column, int row) {
  float u = job->gain * *floats_at(&job->in.u, column, row),
        v = job->gain * *floats_at(&job->in.v, column, row);
  int cell = job->cell, sub_x = job->sub_x, sub_y = job->sub_y;
  float stroke = 0.4f + cell / 64.0f, reach = sqrt_float(u * u + v * v);
  float length = min_float(reach, 1) * (cell - 2 * stroke - 2), barb = min_float(length / 2, cell / 5.0f);
  if (length < 2)
    return;
  u /= reach, v /= reach;
  int width = cell >> sub_x, height = cell >> sub_y;
  for (int i = team_lane(); i < width * height; i += TEAM) {
    int x = column * width + i % width, y = row * height + i / width;
    float px = (i % width + 0.5f) * (1 << sub_x) - cell / 2,
          py = (i / width + 0.5f) * (1 << sub_y) - cell / 2;
    float behind = length / 2 - (px * u + py * v), beside = __builtin_fabsf(px * v - py * u); // from the tip
    if (beside > 0.6f * barb + stroke + 2 || !is_inside(&job->out, x, y))
      continue;
    float distance = sqrt_float(
        min_float(from_segment(behind, beside, length, 0), from_segment(behind, beside, barb, 0.6f * barb)));
    if (distance >= stroke + 1.5f)
      continue;
    float value =
        lerp_float(load_sample(&job->out, x, y), job->outline, 0.6f * min_float(stroke + 1.5f - distance, 1));
    store_sample(&job->out, x, y, lerp_float(value, job->ink, clamp_float(stroke + 0.5f - distance, 0, 1)));
  }
}

// The share of the pixel with that center that a stroke covers.
FORMULA float stroke_cover(const Stroke *s, float x, float y) {
  if (s->radius == 0)
    return x >= s->x0 && x < s->x1 && y >= s->y0 && y < s->y1;
  float distance = sqrt_float(from_segment(x - s->x0, y - s->y0, s->x1 - s->x0 + 1e-3f, s->y1 - s->y0));
  return clamp_float(s->radius + 0.5f - distance, 0, 1);
}

// A lane keeps to its columns from stroke to stroke, so their order holds with no barrier.
FORMULA void paint_row(const Painting *job, int row) {
  float across = 1 << job->sub_x, y = (row + 0.5f) * (1 << job->sub_y);
  for (int i = 0; i < job->count; i++) {
    const Stroke *s = (const Stroke *)memory_at(job->strokes) + i;
    float reach = s->radius + 1, rise = s->y1 - s->y0, from = s->x0, to = s->x1;
    if (y < min_float(s->y0, s->y1) - reach || y > max_float(s->y0, s->y1) + reach)
      continue;
    if (s->radius > 0 && rise * rise > 1) {
      from = lerp_float(s->x0, s->x1, clamp_float((y - reach - s->y0) / rise, 0, 1));
      to = lerp_float(s->x0, s->x1, clamp_float((y + reach - s->y0) / rise, 0, 1));
    }
    int first = max_int(floor_int((min_float(from, to) - reach) / across), 0) / TEAM * TEAM;
    int last = min_int(floor_int((max_float(from, to) + reach) / across), job->out.width - 1);
    float ink =
        job->ink[0] * s->color[0] + job->ink[1] * s->color[1] + job->ink[2] * s->color[2] + job->ink[3];
    for (int x = first + team_lane(); x <= last; x += TEAM) {
      float cover = stroke_cover(s, (x + 0.5f) * across, y);
      if (cover > 0)
        store_sample(&job->out, x, row, lerp_float(load_sample(&job->out, x, row), ink, cover));
    }
  }
}
