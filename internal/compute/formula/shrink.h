// The triangular filter of Shrink, along one axis.
#pragma once
#include "sample.h"

// The input samples from `first` to before `end` make one output sample.
typedef struct {
  int first, end;
  float center, slope;
} Footprint;

FORMULA Footprint footprint(int at, int outputs, float start, float length, int inputs) {
  float scale = length / outputs, radius = max_float(scale, 1);
  int minimum = clamp_int(floor_int(start), 0, inputs - 1),
      end = clamp_int(-floor_int(-start - length), minimum + 1, inputs);
  float center = clamp_float(start + (at + 0.5f) * scale - 0.5f, minimum, end - 1);
  Footprint f = {max_int(floor_int(center - radius) + 1, minimum), min_int(-floor_int(-center - radius), end),
                 center, 1 / radius};
  return f;
}

FORMULA real footprint_weight(Footprint f, real at) {
  return max_real(1 - abs_real(at - f.center) * f.slope, splat(0));
}
