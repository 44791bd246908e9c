// In both loops the west neighbor stays in a register and comes last, so that a sample waits for a
// single multiply-add of the one before it.
#include "sequential.h"

#ifdef __x86_64__
#define ROW_LOOP static __attribute__((target_clones("fma", "default")))
#else
#define ROW_LOOP static
#endif

ROW_LOOP void system_row(float *restrict u, const float *f, const float *mass, const float *east,
                         const float *south, long side, float omega) {
  long stride = side + 2;
  float keep = 1 - omega, west = 0;
  for (long x = 1; x <= side; x++) {
    float gain = omega / (mass[x] + east[x - 1] + east[x] + south[x - stride] + south[x]);
    float sum = f[x] + east[x] * u[x + 1] + south[x] * u[x + stride] + south[x - stride] * u[x - stride];
    u[x] = west = keep * u[x] + gain * sum + gain * east[x - 1] * west;
  }
}

ROW_LOOP void laplacian_row(float *restrict u, const float *f, long side, float omega) {
  long stride = side + 2;
  float keep = 1 - omega, gain = omega / 4, west = 0;
  for (long x = 1; x <= side; x++)
    u[x] = west = keep * u[x] + gain * (f[x] + u[x + 1] + u[x + stride] + u[x - stride]) + gain * west;
}

void sweep_system(float *u, const float *f, const float *mass, const float *east, const float *south,
                  int side, int sweeps, float omega) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int y = 1, at = side + 2; y <= side; y++, at += side + 2)
      system_row(u + at, f + at, mass + at, east + at, south + at, side, omega);
}

void sweep_laplacian(float *u, const float *f, int side, int sweeps, float omega) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int y = 1, at = side + 2; y <= side; y++, at += side + 2)
      laplacian_row(u + at, f + at, side, omega);
}
