// The variational flow of the presets for real video, whose constants were tuned with the weights in
// vision/flow/settings.go. It minimizes, over w = (u, v),
//
//   Σ 0.6·ψ(gray residual²) + α·ψ(gradient residual²) + β·edge·√(|∇w − slope|² + ε²).
//
// Each residual is divided by the length of its own gradient, so that it counts in samples of motion
// and strong edges do not rule. ψ grows like a root for small residuals and like a logarithm for large
// ones, so that occlusions pull little. The weights are frozen at the warp, which leaves a linear system.
#pragma once
#include "diffusion.h"
#include "interpolate.h"

FORMULA Light pair_light(const Pair *pair) { return *(const Light *)memory_at(pair->light); }

FORMULA Slope pair_slope(const Pair *pair) { return *(const Slope *)memory_at(pair->slope); }

FORMULA float pair_variance(const Pair *pair) {
  float sigma = pair->share * ((const Noise *)memory_at(pair->noise))->sigma;
  return sigma * sigma;
}

// The constants of one Refinement.
typedef struct {
  float gradient_weight, smoothness;
  float floor; // added to each squared gradient that divides, so that noise is not followed
  float edge;  // a step in From whose square is this halves the smoothness across it
  Slope slope;
} FlowScale;

FORMULA FlowScale flow_scale(const Refinement *job) {
  float unit = pair_light(&job->pair).unit, variance = pair_variance(&job->pair);
  float noisy = variance / (variance + 4 * unit * unit); // from 0 to 1; noise calls for a smoother field
  FlowScale scale = {job->gradient_weight, job->smoothness * (1 + 1.8f * noisy),
                     0.16f * unit * unit + 3.2f * variance, 50 * unit * unit + 8 * variance,
                     pair_slope(&job->pair)};
  return scale;
}

#define REFINE_DAMPING 0.75f

// Derivatives of the mean of the two pictures, and of their difference z.
typedef struct {
  real x, y, xx, xy, yy, z, xz, yz;
} Derivatives;

// Central differences of z change less with the flow than the compact second differences say; a `damping`
// below 1 allows for that. `twist` is the mean's south-east and north-west samples less the other two
// corners.
FORMULA Derivatives derive(real mean, Sides around, real twist, real z, Sides z_around, float damping) {
  Derivatives d = {0.5f * (around.east - around.west),
                   0.5f * (around.south - around.north),
                   damping * (around.east + around.west - 2 * mean),
                   0.25f * twist,
                   damping * (around.south + around.north - 2 * mean),
                   z,
                   0.5f * (z_around.east - z_around.west),
                   0.5f * (z_around.south - z_around.north)};
  return d;
}

// 1 where a vector ends on the plane, else 0.
FORMULA real lands_inside(const Plane *plane, real x, real y) {
  return choose((x >= 0) & (x <= (float)(plane->width - 1)) & (y >= 0) & (y <= (float)(plane->height - 1)),
                splat(1), splat(0));
}

// 1 off the border, where second derivatives exist, else 0.
FORMULA float interior(int at, int length) { return at > 0 && at < length - 1; }

FORMULA real stiffness(FlowScale scale, real u, real v, Sides us, Sides vs) {
  Slope s = scale.slope;
  return scale.smoothness * rsqrt_fast(0.0005f + square(us.east - u - s.ux) + square(vs.east - v - s.vx) +
                                       square(us.south - u - s.uy) + square(vs.south - v - s.vy));
}

// Falls from 1 to 0.13 with the step in From between two samples: motion changes where the picture does.
FORMULA real edge_share(FlowScale scale, real step) {
  return 0.13f + 0.87f * scale.edge * rcp_fast(scale.edge + step * step);
}

// Falls from 1 where the flow converges, since that content is being covered.
FORMULA real visibility(FlowScale scale, Sides us, Sides vs) {
  real spreading = us.east - us.west + vs.south - vs.north - 2 * (scale.slope.ux + scale.slope.vy);
  return rcp_fast(1 + 4 * square(min_real(spreading, splat(0))));
}

FORMULA real robust_weight(real squared) {
  real padded = squared + 0.1f;
  return rsqrt_fast(padded + 0.25f * padded * padded);
}

// The equations of one vector: a symmetric matrix and a right-hand side.
typedef struct {
  real uu, uv, vv, rhs_u, rhs_v;
} FlowBlock;

// `trust` weighs the whole data term, and `inner` its gradient part.
FORMULA FlowBlock data_block(FlowScale scale, Derivatives d, real u, real v, real trust, real inner,
                             real *confidence) {
  real xy2 = d.xy * d.xy, slope = d.x * d.x + d.y * d.y;
  real gray = rcp_fast(slope + scale.floor);
  real across = rcp_fast(d.xx * d.xx + xy2 + scale.floor), down = rcp_fast(d.yy * d.yy + xy2 + scale.floor);
  real gray_error = d.z * d.z * gray, gradient_error = d.xz * d.xz * across + d.yz * d.yz * down;
  *confidence = 255 * trust * slope * gray * rcp_fast(1 + 0.5f * (gray_error + gradient_error));

  real gradient = scale.gradient_weight * trust * inner * robust_weight(gradient_error);
  gray *= 0.6f * trust * robust_weight(gray_error), across *= gradient, down *= gradient;
  real gx = gray * d.x, gy = gray * d.y, ax = across * d.xx, ay = across * d.xy, bx = down * d.xy,
       by = down * d.yy;
  const float anchor = 1e-3f; // ties a vector that nothing else holds to its old value
  real uu = anchor + gx * d.x + ax * d.xx + bx * d.xy, uv = gx * d.y + ax * d.xy + bx * d.yy;
  real vv = anchor + gy * d.y + ay * d.xy + by * d.yy;
  FlowBlock block = {uu, uv, vv, uu * u + uv * v - (gx * d.z + ax * d.xz + bx * d.yz),
                     uv * u + vv * v - (gy * d.z + ay * d.xz + by * d.yz)};
  return block;
}

// Adds the smoothness and inverts the matrix, so that w = matrix·(rhs + Σ conductance·neighbor).
FORMULA FlowBlock invert_block(FlowScale scale, FlowBlock data, Sides c) {
  real total = (c.west + c.east) + (c.north + c.south), uu = data.uu + total, vv = data.vv + total;
  real inverse = 1 / (uu * vv - data.uv * data.uv); // a rough reciprocal would bias long vectors
  real across = c.west - c.east, down = c.north - c.south;
  Slope s = scale.slope;
  FlowBlock block = {vv * inverse, -data.uv * inverse, uu * inverse, data.rhs_u + s.ux * across + s.uy * down,
                     data.rhs_v + s.vx * across + s.vy * down};
  return block;
}

FORMULA real weigh_sides(real sum, Sides c, Sides neighbor) {
  return sum + c.west * neighbor.west + c.east * neighbor.east + c.north * neighbor.north +
         c.south * neighbor.south;
}

FORMULA void flow_relax(real *u, real *v, FlowBlock block, Sides c, Sides us, Sides vs, float omega) {
  real p = weigh_sides(block.rhs_u, c, us), q = weigh_sides(block.rhs_v, c, vs);
  *u += omega * (block.uu * p - *u + block.uv * q);
  *v += omega * (block.uv * p - *v + block.vv * q);
}

FORMULA real bounded_vector(real component) { return clamp_real(component, -LONGEST_VECTOR, LONGEST_VECTOR); }
