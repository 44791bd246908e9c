// The estimate of the light.
//
// This and the other team operations are scalar code that TEAM threads run together: one on the CPU, a
// warp on a GPU. Each side defines TEAM, team_lane(), team_sum(value) and team_min(value).
#pragma once
#include "flow.h"

typedef struct {
  int x, y;
  float to_x, to_y;
} Probe;

FORMULA int lattice(int length, int spacing) { return (length + spacing - 1) / spacing; }

FORMULA Probe probe_at(const Pair *pair, int spacing, int index) {
  int across = lattice(pair->from.width, spacing), x = index % across * spacing, y = index / across * spacing;
  Probe p = {x, y, x + *floats_at(&pair->flow.u, x, y), y + *floats_at(&pair->flow.v, x, y)};
  return p;
}

// Matches the pictures' means and standard deviations. Later rounds discount what the fit so far does not
// explain, so that an object that enters or is uncovered does not pass for a change of light.
FORMULA Light fit_light(const LightEstimation *job, int probes) {
  const Pair *pair = &job->pair;
  Light light = {1, 0, 1, 0, 1};
  float spread = 0, center_a = 0, center_b = 0;
  for (int round = 0; round < 5; round++) {
    float n = 0, a1 = 0, b1 = 0, a2 = 0, b2 = 0, r2 = 0;
    for (int i = team_lane(); i < probes; i += TEAM) {
      Probe p = probe_at(pair, job->spacing, i);
      float a = *floats_at(&pair->from, p.x, p.y), b = bilinear(&pair->to, p.to_x, p.to_y);
      float r = a - light.gain * b - light.offset, w = round < 2 ? 1 : spread / (spread + r * r);
      a -= center_a, b -= center_b;
      w *= w, n += w, a1 += w * a, b1 += w * b, a2 += w * a * a, b2 += w * b * b, r2 += w * r * r;
    }
    n = team_sum(n), a1 = team_sum(a1) / n, b1 = team_sum(b1) / n;
    a2 = max_float(team_sum(a2) / n - a1 * a1, 0), b2 = max_float(team_sum(b2) / n - b1 * b1, 0);
    center_a += a1, center_b += b1;
    if (round == 0)
      light.unit = clamp_float(max_float(center_a, center_b) / 64, job->min_unit, 1);
    float flat = light.unit * light.unit; // a flat picture has no contrast to compare
    light.gain = clamp_float(sqrt_float((a2 + flat) / (b2 + flat)), 0.2f, 5);
    light.offset = center_a - light.gain * center_b;
    spread = 2 * team_sum(r2) / n + flat;
  }
  float shift = (center_a - center_b) / (center_a + light.unit), stretch = light.gain - 1;
  if (max_float(shift * shift, stretch * stretch / 4) < job->deadband * job->deadband)
    light.gain = 1, light.offset = 0;
  return light;
}

// Compares gradients, each probe with at most one vote, so that a logo or black bars cannot hide a cut.
FORMULA float measure_mismatch(const LightEstimation *job, int probes, Light light, int in_place) {
  const Pair *pair = &job->pair;
  float floor = (1 + light.gain * light.gain) * (2 * light.unit * light.unit + 8 * pair_variance(pair));
  float wrong = 0, textured = 0;
  for (int i = team_lane(); i < probes; i += TEAM) {
    Probe p = probe_at(pair, job->spacing, i);
    if (in_place)
      p.to_x = p.x, p.to_y = p.y;
    float a = *floats_at(&pair->from, p.x, p.y), b = bilinear(&pair->to, p.to_x, p.to_y);
    float ax = nearest_float(&pair->from, p.x + 1, p.y) - a,
          ay = nearest_float(&pair->from, p.x, p.y + 1) - a;
    float bx = light.gain * (bilinear(&pair->to, p.to_x + 1, p.to_y) - b);
    float by = light.gain * (bilinear(&pair->to, p.to_x, p.to_y + 1) - b);
    float energy = ax * ax + ay * ay + bx * bx + by * by,
          error = (ax - bx) * (ax - bx) + (ay - by) * (ay - by);
    float vote = max_float(energy - floor, 0) / (energy + floor);
    wrong += vote * min_float(error / (energy + floor), 1);
    textured += vote;
  }
  return team_sum(wrong) / (team_sum(textured) + 0.02f * probes + 8);
}

// The darkest of three samples side by side, which a streak of rain seldom reaches.
FORMULA float darkest_near(const Plane *plane, Probe p) {
  return min_float(min_float(nearest_float(plane, p.x - 1, p.y), nearest_float(plane, p.x + 1, p.y)),
                   *floats_at(plane, p.x, p.y));
}

// The share of the probes where that has changed in place, against the picture's contrast.
FORMULA float measure_change(const LightEstimation *job, int probes, Light light) {
  const Pair *pair = &job->pair;
  float sum = 0, squares = 0, changed = 0;
  for (int i = team_lane(); i < probes; i += TEAM) {
    Probe p = probe_at(pair, job->spacing, i);
    float a = *floats_at(&pair->from, p.x, p.y);
    sum += a, squares += a * a;
  }
  float mean = team_sum(sum) / probes;
  float scale =
      0.05f * (max_float(team_sum(squares) / probes - mean * mean, 0) + 4 * light.unit * light.unit);
  for (int i = team_lane(); i < probes; i += TEAM) {
    Probe p = probe_at(pair, job->spacing, i);
    float change = darkest_near(&pair->from, p) - darkest_near(&pair->to, p);
    changed += change * change / (change * change + scale);
  }
  return team_sum(changed) / probes;
}

FORMULA void estimate_light(const LightEstimation *job) {
  int probes = lattice(job->pair.from.width, job->spacing) * lattice(job->pair.from.height, job->spacing);
  Light light = fit_light(job, probes);
  light.mismatch = measure_mismatch(job, probes, light, 0);
  if (light.mismatch > job->cut_at) // a fast mover may have dragged the flow off a still scene
    light.mismatch = min_float(light.mismatch, measure_mismatch(job, probes, light, 1));
  light.continuity =
      light.mismatch <= 0.75f * job->cut_at ||
      measure_change(job, probes, light) <= (light.mismatch > job->cut_at ? job->min_change : 0.9f);
  if (team_lane() == 0)
    *(Light *)memory_at(job->pair.light) = light;
}
