// The jobs of package compute, field for field; each is documented there.
#pragma once
#include <stdint.h>

enum { ENCODING_FLOAT32, ENCODING_UINT8, ENCODING_UINT16LE, ENCODING_UINT16BE, ENCODING_PACKED10 };
enum { SMOOTHER_RED_BLACK, SMOOTHER_JACOBI };
enum { MAX_SWEEPS = 6 };

typedef struct {
  uintptr_t addr;
  long stride, width, height, encoding, step, shift, max;
} Plane;

typedef struct {
  Plane out, in;
} Copy;

typedef struct {
  Plane out[3], in[3];
  float matrix[3][4];
} Mix;

typedef struct {
  Plane in;
  long spacing;
  uintptr_t tally, out;
  float sigma;
} NoiseSurvey;

typedef struct {
  float lambda, sigma;
} Noise;

typedef struct {
  Plane mass, east, south, rhs;
} System;

typedef struct {
  System system;
  Plane out, x, correction;
  long smoother, sweeps;
  float omega;
} Relaxation;

typedef struct {
  System system;
  Plane x;
  System out;
} Restriction;

typedef struct {
  Plane f, w;
  uintptr_t unit;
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
