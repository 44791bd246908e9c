// The patch search, a team operation (see formula/light.h) for one cell. It finds what the pyramid loses:
// objects that move further than their own size.
//
// Each side defines patch_cost(a, b, gain, offset): the mean of (gain·b + offset − a)² over two 8×8
// patches, given by their corners in planes of one stride.
#pragma once
#include "flow.h"

#define NO_MATCH 1e30f

typedef struct {
  int x, y;
} Shift;

typedef struct {
  Shift shift;
  float cost;
} Match;

typedef struct {
  const Searching *job;
  Light light;
  int x, y; // of the patch in From: the cell, moved inwards at the borders
} Seeker;

FORMULA Shift shift_of(int x, int y) {
  Shift s = {x, y};
  return s;
}

FORMULA float cost_between(const Seeker *s, int from_x, int from_y, int to_x, int to_y) {
  const Plane *from = &s->job->pair.from, *to = &s->job->pair.to;
  unsigned last_x = from->width - SEARCH_CELL, last_y = from->height - SEARCH_CELL;
  if ((unsigned)from_x > last_x || (unsigned)to_x > last_x || (unsigned)from_y > last_y ||
      (unsigned)to_y > last_y)
    return NO_MATCH;
  return patch_cost(floats_at(from, from_x, from_y), from->stride / 4, floats_at(to, to_x, to_y),
                    to->stride / 4, s->light.gain, s->light.offset);
}

FORMULA float cost_of(const Seeker *s, int dx, int dy) {
  return cost_between(s, s->x, s->y, s->x + dx, s->y + dy);
}

FORMULA Shift floor_vector(const Vectors *flow, int x, int y) {
  return shift_of(floor_int(nearest_float(&flow->u, x, y)), floor_int(nearest_float(&flow->v, x, y)));
}

// The sets of candidates, around a shift: the four whole shifts that enclose a vector; the same, ending at
// that shift's target; zero and the vectors of nearby places; every second shift within the radius; the nine
// nearest.
enum { ENCLOSING, RIVALS, BORROWED, DISTANT, NEAREST };

FORMULA int count_candidates(const Seeker *s, int set) {
  int side = s->job->radius + 1;
  return set <= RIVALS     ? 4
         : set == BORROWED ? (s->job->prior.u.addr ? 18 : 9)
         : set == DISTANT  ? side * side
                           : 9;
}

FORMULA Shift candidate(const Seeker *s, int set, Shift around, int k) {
  const Searching *job = s->job;
  if (set <= RIVALS)
    return shift_of(around.x + k % 2, around.y + k / 2);
  if (set == NEAREST)
    return shift_of(around.x + k % 3 - 1, around.y + k / 3 - 1);
  if (set == DISTANT) {
    int radius = job->radius;
    return shift_of(around.x + k % (radius + 1) * 2 - radius, around.y + k / (radius + 1) * 2 - radius);
  }
  if (k == 4)
    return shift_of(0, 0);
  const Vectors *flow = k < 9 ? &job->pair.flow : &job->prior;
  int scale = k < 9 ? 1 : job->prior_scale;
  int x = (s->x + 4 + (k % 3 - 1) * SEARCH_CELL) * scale,
      y = (s->y + 4 + (k / 3 % 3 - 1) * SEARCH_CELL) * scale;
  return shift_of(round_int(nearest_float(&flow->u, x, y) / scale),
                  round_int(nearest_float(&flow->v, x, y) / scale));
}

// The first of a set's cheapest candidates.
FORMULA Match cheapest(const Seeker *s, int set, Shift around, Shift target) {
  float minimum = NO_MATCH;
  int best = 0;
  Shift last = {0, 0};
  for (int k = team_lane(), count = count_candidates(s, set); k < count; k += TEAM) {
    Shift c = candidate(s, set, around, k);
    if (set == BORROWED && k >= TEAM && c.x == last.x && c.y == last.y)
      continue; // as most neighbors are
    last = c;
    float cost = set == RIVALS ? cost_between(s, target.x - c.x, target.y - c.y, target.x, target.y)
                               : cost_of(s, c.x, c.y);
    if (cost < minimum)
      minimum = cost, best = k;
  }
  float cost = team_min(minimum);
  Match match = {candidate(s, set, around, (int)team_min(minimum == cost ? best : NO_MATCH)), cost};
  return match;
}

FORMULA float patch_variance(const Seeker *s) {
  const Plane *from = &s->job->pair.from;
  float sum = 0, corner = *floats_at(from, s->x, s->y);
  for (int i = team_lane(); i < 16; i += TEAM) // a quarter of the samples will do for the mean
    sum += *floats_at(from, s->x + i % 4 * 2 + i / 4 % 2, s->y + i / 4 * 2) - corner;
  const float *patch = floats_at(from, s->x, s->y);
  return patch_cost(patch, from->stride / 4, patch, from->stride / 4, 0, corner + team_sum(sum) / 16);
}

// Where the parabola through three costs is least.
FORMULA float vertex(float before, float at, float after) {
  float bend = before + after - 2 * at;
  return bend > 0 && bend < NO_MATCH / 2 ? clamp_float(0.5f * (before - after) / bend, -0.5f, 0.5f) : 0;
}

// Returns a match that is clearly better than the flow, or one that costs NO_MATCH.
FORMULA Match find_match(const Seeker *s, float noise) {
  const Vectors *flow = &s->job->pair.flow;
  Shift own = floor_vector(flow, s->x + 4, s->y + 4);
  Match none = {own, NO_MATCH};
  float now = cheapest(s, ENCLOSING, own, own).cost;
  if (now == NO_MATCH || now < noise)
    return none;
  float variance = patch_variance(s);
  if (now < noise + 0.2f * variance)
    return none;

  Match best = cheapest(s, BORROWED, own, own);
  if (s->job->radius && min_float(best.cost, now) > noise + 0.4f * variance && variance > 15 * noise) {
    Match distant = cheapest(s, DISTANT, own, own);
    if (distant.cost < best.cost)
      best = distant;
  }
  best = cheapest(s, NEAREST, best.shift, own);
  if (best.cost + noise > 0.6f * (now + noise) || best.cost > variance + noise)
    return none;

  // Covered background finds look-alikes. Those are already explained by the flow that leads to them.
  Shift target = shift_of(s->x + best.shift.x, s->y + best.shift.y),
        theirs = floor_vector(flow, target.x + 4, target.y + 4);
  int apart = __builtin_abs(theirs.x - best.shift.x) + __builtin_abs(theirs.y - best.shift.y);
  if (apart > 3 && best.cost + noise > 0.4f * (cheapest(s, RIVALS, theirs, target).cost + noise))
    return none;
  return best;
}

// Changes the vectors of Out, which already equal the flow's. A sample takes the match only if that
// suits it too, or the background beside an object would go with it.
FORMULA void search_cell(const Searching *job, int column, int row) {
  const Pair *pair = &job->pair;
  int left = column * SEARCH_CELL, top = row * SEARCH_CELL;
  Seeker s = {job, pair_light(pair), min_int(left, pair->from.width - SEARCH_CELL),
              min_int(top, pair->from.height - SEARCH_CELL)};
  float noise = 3.5f * s.light.unit * s.light.unit + 2 * pair_variance(pair);
  Match m = find_match(&s, noise);
  if (m.cost == NO_MATCH)
    return;
  int dx = m.shift.x, dy = m.shift.y;
  float u = dx + vertex(cost_of(&s, dx - 1, dy), m.cost, cost_of(&s, dx + 1, dy));
  float v = dy + vertex(cost_of(&s, dx, dy - 1), m.cost, cost_of(&s, dx, dy + 1)), margin = sqrt_float(noise);
  for (int i = team_lane(); i < SEARCH_CELL * SEARCH_CELL; i += TEAM) {
    int x = left + i % SEARCH_CELL, y = top + i / SEARCH_CELL;
    if (!is_inside(&pair->from, x, y))
      continue;
    float wanted = *floats_at(&pair->from, x, y) - s.light.offset;
    float old = nearest_float(&pair->to, x + round_int(*floats_at(&pair->flow.u, x, y)),
                              y + round_int(*floats_at(&pair->flow.v, x, y)));
    float error = __builtin_fabsf(s.light.gain * *floats_at(&pair->to, x + dx, y + dy) - wanted);
    if (error + margin <= 0.7f * __builtin_fabsf(s.light.gain * old - wanted))
      *floats_at(&job->out.u, x, y) = u, *floats_at(&job->out.v, x, y) = v;
  }
}
