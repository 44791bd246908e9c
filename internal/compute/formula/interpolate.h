// Interpolation.
#pragma once
#include "sample.h"

// Keys's cubic kernel with a = −0.5, or with a = −0.75.
typedef enum { CATMULL_ROM, SHARP } Cubic;

// The weights of the samples at −1, 0, 1 and 2, for a place t from 0 to 1.
FORMULA void cubic_weights(Cubic kernel, real t, real w[4]) {
  real rest = 1 - t, bend = (kernel == SHARP ? -0.75f : -0.5f) * t * rest;
  w[0] = bend * rest;
  w[3] = bend * t;
  if (kernel == SHARP) {
    real step = t * t * (3 - 2 * t);
    w[1] = 1 - step - w[3], w[2] = step - w[0];
  } else {
    w[1] = rest - 2 * w[0] + w[3], w[2] = t - 2 * w[3] + w[0];
  }
}

// No vector is longer than this, so that its whole part fits an int and ROUNDER works on it.
#define LONGEST_VECTOR 32768.0f

// The two samples on either side of a place along one axis, and how far it lies towards the second.
typedef struct {
  int first, second;
  float share;
} Between;

FORMULA Between between(float place, int length) {
  place = clamp_float(place, 0, length - 1);
  Between b = {(int)place, min_int((int)place + 1, length - 1), place - (int)place};
  return b;
}

FORMULA Between resampled(int at, float scale, int length) {
  return between((at + 0.5f) * scale - 0.5f, length);
}

FORMULA float lerp_float(float a, float b, float share) { return a + share * (b - a); }

FORMULA float bilinear(const Plane *plane, float x, float y) {
  Between across = between(x, plane->width), down = between(y, plane->height);
  const float *top = floats_at(plane, 0, down.first), *bottom = floats_at(plane, 0, down.second);
  return lerp_float(lerp_float(top[across.first], top[across.second], across.share),
                    lerp_float(bottom[across.first], bottom[across.second], across.share), down.share);
}

FORMULA float read_factor(uintptr_t factor) { return factor ? *(const float *)memory_at(factor) : 1; }
