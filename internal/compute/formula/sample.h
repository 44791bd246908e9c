// Reading and writing one sample of a plane.
#pragma once
#include "jobs_gen.h"

FORMULA int min_int(int a, int b) { return a < b ? a : b; }
FORMULA int max_int(int a, int b) { return a > b ? a : b; }
FORMULA int clamp_int(int value, int low, int high) { return min_int(max_int(value, low), high); }
FORMULA float min_float(float a, float b) { return a < b ? a : b; }
FORMULA float max_float(float a, float b) { return a > b ? a : b; }

FORMULA uint8_t *row_at(const Plane *plane, int y) { return memory_at(plane->addr) + y * plane->stride; }

FORMULA float *floats_at(const Plane *plane, int x, int y) { return (float *)row_at(plane, y) + x; }

// A sample of a Float32 plane, which repeats its outer samples beyond its borders.
FORMULA float nearest_float(const Plane *plane, int x, int y) {
  return *floats_at(plane, clamp_int(x, 0, plane->width - 1), clamp_int(y, 0, plane->height - 1));
}

FORMULA int is_inside(const Plane *plane, int x, int y) {
  return (unsigned)x < (unsigned)plane->width && (unsigned)y < (unsigned)plane->height;
}

FORMULA unsigned swap_bytes(unsigned code) { return (code >> 8 | code << 8) & 0xffff; }

// Adding and subtracting this rounds to the nearest integer, halves to even, so that no bias builds up.
#define ROUNDER 12582912.0f

FORMULA real square(real x) { return x * x; }
FORMULA real clamp_real(real x, float low, float high) {
  return min_real(max_real(x, splat(low)), splat(high));
}
FORMULA real round_real(real x) { return x + ROUNDER - ROUNDER; }
FORMULA real floor_real(real x) { return round_real(x) - choose(round_real(x) > x, splat(1), splat(0)); }
FORMULA float clamp_float(float x, float low, float high) { return min_float(max_float(x, low), high); }
FORMULA int round_int(float x) { return (int)(x + ROUNDER - ROUNDER); }
FORMULA int floor_int(float x) { return round_int(x) - (round_int(x) > x); }

FORMULA float load_sample(const Plane *plane, int x, int y) {
  const uint8_t *row = row_at(plane, y);
  unsigned at = x * (int)plane->step, shift = plane->shift;
  switch ((int)plane->encoding) {
  case ENCODING_UINT8:
    return row[at];
  case ENCODING_UINT16LE:
    return *(const u16 *)(row + at) >> shift;
  case ENCODING_UINT16BE:
    return (int)swap_bytes(*(const u16 *)(row + at));
  case ENCODING_PACKED10:
    at += shift;
    return (int)(((const u32 *)row)[at / 3] >> at % 3 * 10 & 1023);
  default:
    return *(const f32 *)(row + at);
  }
}

FORMULA unsigned to_code(const Plane *plane, float value) {
  return (int)(min_float(max_float(value, 0), (int)plane->max) + ROUNDER - ROUNDER);
}

FORMULA void store_sample(const Plane *plane, int x, int y, float value) {
  uint8_t *row = row_at(plane, y);
  unsigned at = x * (int)plane->step, shift = plane->shift;
  switch ((int)plane->encoding) {
  case ENCODING_UINT8:
    row[at] = to_code(plane, value);
    break;
  case ENCODING_UINT16LE:
    *(u16 *)(row + at) = to_code(plane, value) << shift;
    break;
  case ENCODING_UINT16BE:
    *(u16 *)(row + at) = swap_bytes(to_code(plane, value));
    break;
  case ENCODING_PACKED10:
    at += shift;
    replace_bits((u32 *)row + at / 3, 1023u << at % 3 * 10, to_code(plane, value) << at % 3 * 10);
    break;
  default:
    *(f32 *)(row + at) = value;
  }
}

// One output of a Mix.
FORMULA real mix(const float weights[4], real a, real b, real c) {
  return weights[0] * a + weights[1] * b + weights[2] * c + weights[3];
}
