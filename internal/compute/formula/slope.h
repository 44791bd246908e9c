// The estimate of the slope, a team operation (see formula/light.h).
#pragma once
#include "light.h"

// One round of a reweighted mean of the flow's central differences. Motion edges lie far from the last
// estimate and count for little. Vectors that leave the plane only repeat it, and count for nothing.
FORMULA void estimate_slope(const SlopeEstimation *job) {
  const Pair *pair = &job->pair;
  const Plane *u = &pair->flow.u, *v = &pair->flow.v;
  const float spread = 0.005f;
  int spacing = job->spacing, across = lattice(max_int(u->width - 2, 0), spacing);
  int probes = across * lattice(max_int(u->height - 2, 0), spacing);
  Slope last = pair_slope(pair), sum = {0, 0, 0, 0};
  float total = 0;
  for (int i = team_lane(); i < probes; i += TEAM) {
    int x = 1 + i % across * spacing, y = 1 + i / across * spacing;
    const float *us = floats_at(u, x, y), *vs = floats_at(v, x, y);
    float to_x = x + *us, to_y = y + *vs;
    if (!(to_x >= 0 && to_x <= u->width - 1 && to_y >= 0 && to_y <= u->height - 1))
      continue;
    float ux = 0.5f * (us[1] - us[-1]), uy = 0.5f * (*floats_at(u, x, y + 1) - *floats_at(u, x, y - 1));
    float vx = 0.5f * (vs[1] - vs[-1]), vy = 0.5f * (*floats_at(v, x, y + 1) - *floats_at(v, x, y - 1));
    float a = ux - last.ux, b = uy - last.uy, c = vx - last.vx, d = vy - last.vy;
    float w = spread / (spread + a * a + b * b + c * c + d * d);
    w *= w, total += w, sum.ux += w * ux, sum.uy += w * uy, sum.vx += w * vx, sum.vy += w * vy;
  }
  float share = 1 / (team_sum(total) + 0.5f + 0.001f * probes); // too few agree for anything but zero
  Slope slope = {share * team_sum(sum.ux), share * team_sum(sum.uy), share * team_sum(sum.vx),
                 share * team_sum(sum.vy)};
  if (team_lane() == 0)
    *(Slope *)memory_at(pair->slope) = slope;
}
