// The jobs of package compute, field for field; each is documented there.
#pragma once
#include <stdint.h>

enum { ENCODING_FLOAT32, ENCODING_UINT8, ENCODING_UINT16LE, ENCODING_UINT16BE, ENCODING_PACKED10 };
enum { SMOOTHER_RED_BLACK, SMOOTHER_JACOBI };
enum { MAX_SWEEPS = 6, MAX_FLOW_SWEEPS = 4, SEARCH_CELL = 8 };
enum { CELL_SIDE = 4, MOTION_BLOCK = 8, CURVE_KNOTS = 17 };

typedef struct {
  uintptr_t addr;
  long stride, width, height, encoding, step, shift, max;
} Plane;

typedef struct {
  Plane out, in;
  uintptr_t changed;
} Copy;

typedef struct {
  Plane out[3], in[3];
  float matrix[3][4];
} Mix;

typedef struct {
  Plane in;
  long spacing;
  uintptr_t histogram, out;
} NoiseEstimation;

typedef struct {
  float sigma;
} Noise;

typedef struct {
  Plane mass, east, south, rhs;
} System;

typedef struct {
  System system;
  Plane out, x, correction;
  long smoother, sweeps, window;
  float omega;
} Relaxation;

typedef struct {
  System system;
  Plane x;
  System out;
} Restriction;

typedef struct {
  Plane f, variance;
  float lambda, epsilon;
} TV;

typedef struct {
  TV tv;
  Plane out, u, correction;
  long sweeps;
  float omega, low, high;
} TVSmoothing;

typedef struct {
  TV tv;
  Plane u;
  System out;
} TVLinearization;

typedef struct {
  Plane u, v;
} Vectors;

typedef struct {
  Plane out, in;
  float outer, gain;
} Halving;

typedef struct {
  Plane out, in;
  float near, far;
} Blurring;

typedef struct {
  Plane out[2], in[2];
  uintptr_t factor;
  float scale_x, scale_y, gain[2];
} Resampling;

typedef struct {
  Vectors out, in;
} Medians;

typedef struct {
  Plane from, to;
  Vectors flow;
  uintptr_t light, noise;
  float share;
} Pair;

typedef struct {
  float gain, offset, unit, mismatch, continuity;
} Light;

typedef struct {
  Pair pair;
  long spacing;
  float min_unit, deadband, cut_at;
} LightEstimation;

typedef struct {
  Pair pair;
  Vectors out;
  Plane confidence;
  long sweeps;
  float gradient_weight, smoothness, omega;
} Refinement;

typedef struct {
  Pair pair;
  Vectors out, prior;
  long prior_scale, radius;
} Searching;

typedef struct {
  Pair pair;
  Plane tensors;
} Linearization;

typedef struct {
  Plane tensors;
  Vectors base, flow, out, rhs;
  long residual;
  float spacing, gradient_weight, smoothness, omega;
} FlowStep;

typedef struct {
  Plane out, in;
  Vectors flow;
} Warping;

typedef struct {
  Plane out[3];
  Vectors in;
  float matrix[3][4], gain;
} Coloring;

typedef struct {
  Plane out;
  Vectors in;
  long cell, sub_x, sub_y;
  float gain, ink, outline;
} Drawing;

typedef struct {
  Plane out, in;
  float left, top, width, height, gain, offset;
} Shrinking;

typedef struct {
  uintptr_t matrix, picture, out;
  long rows, length;
} Projection;

typedef struct {
  Plane in, before;
  Vectors motion;
  long spacing;
  uintptr_t out;
} BlockMeasurement;

typedef struct {
  float mean, ties, power[3], change[3], drift;
} BlockStats;

typedef struct {
  Plane out, level;
  float curve[CURVE_KNOTS], full_scale;
} NoiseMap;

typedef struct {
  Plane f, mean, count, noise_levels, out_mean, out_half, out_count, out_variance;
  Vectors motion;
  float gain, offset, variance, grain, scatter, global_change, still, graphic_span, max_frames, low, high;
} Accumulation;

typedef struct {
  Plane out, in, pilot, coarse, variance;
  long change;
  float low_sigma, high_sigma, low, high;
} DCTFilter;
