// One update of lexicographic Gauss-Seidel, rounded as compute.Smoother.Lexicographic says. No product
// here meets a plain sum, so a compiler has nothing to contract.
#pragma once
#include "diffusion.h"

// A sample's equation, times ω over its diagonal.
typedef struct {
  real source, west, east, north, south;
} Weights;

// Off the plane every input is zero, and so is every weight.
FORMULA Weights seidel_weights(real mass, real rhs, Sides c, float omega) {
  real gain = omega / max_real(diagonal(mass, c), splat(1e-30f));
  Weights w = {gain * rhs, gain * c.west, gain * c.east, gain * c.north, gain * c.south};
  return w;
}

// The update without its west term, which is the only one that waits for the same row.
FORMULA real seidel_partial(Weights w, float omega, real x, real east, real south, real north) {
  real sum = fused(splat(1 - omega), x, w.source);
  return fused(w.north, north, fused(w.south, south, fused(w.east, east, sum)));
}
