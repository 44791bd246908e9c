// The flow of Grossauer and Thoman, as point operations. With d = (w − base, 1) it minimizes
//
//   Σ ψ(dᵀS d) + α·ψ(dᵀT d) + β·ψ(|∇u|² + |∇v|²),  ψ(s²) = √(s² + ε²),
//
// where S and T are the motion tensors of the gray value and of its gradient. The data terms have the
// signs of the paper's equations 6 and 7; its 17 and 18 misprint them.
#pragma once
#include "flow.h"
#include "point.h"

FORMULA Sides fetch_sides(const Plane *plane, int x, int y) {
  Sides s = {fetch(plane, x - 1, y), fetch(plane, x + 1, y), fetch(plane, x, y - 1), fetch(plane, x, y + 1)};
  return s;
}

FORMULA real fetch_twist(const Plane *plane, int x, int y) {
  return fetch(plane, x + 1, y + 1) + fetch(plane, x - 1, y - 1) - fetch(plane, x + 1, y - 1) -
         fetch(plane, x - 1, y + 1);
}

FORMULA Sides blend_sides(float ka, Sides a, float kb, Sides b, float offset) {
  Sides s = {ka * a.west + kb * b.west + offset, ka * a.east + kb * b.east + offset,
             ka * a.north + kb * b.north + offset, ka * a.south + kb * b.south + offset};
  return s;
}

FORMULA void add_outer_product(real tensor[6], real weight, real x, real y, real z) {
  tensor[0] += weight * x * x, tensor[1] += weight * x * y, tensor[2] += weight * y * y;
  tensor[3] += weight * x * z, tensor[4] += weight * y * z, tensor[5] += weight * z * z;
}

// The derivatives are in the Light's unit, so that the weights suit data of any range.
FORMULA void motion_tensors_at(const Linearization *job, int x, int y) {
  const Plane *from = &job->pair.from, *to = &job->pair.to;
  Light light = pair_light(&job->pair);
  float k = 1 / light.unit, gain = k * light.gain, offset = k * light.offset;
  real a = k * fetch(from, x, y), b = gain * fetch(to, x, y) + offset, at = columns(x), tensor[12];
  Sides as = fetch_sides(from, x, y), bs = fetch_sides(to, x, y);
  Derivatives d = derive(0.5f * (a + b), blend_sides(k / 2, as, gain / 2, bs, offset / 2),
                         k / 2 * fetch_twist(from, x, y) + gain / 2 * fetch_twist(to, x, y), b - a,
                         blend_sides(-k, as, gain, bs, offset), 1);
  real trust =
      lands_inside(from, at + fetch(&job->pair.flow.u, x, y), (float)y + fetch(&job->pair.flow.v, x, y));
  real inner =
      choose((at > 0) & (at < (float)(from->width - 1)), trust * interior(y, from->height), splat(0));
  UNROLL for (int i = 0; i < 12; i++) tensor[i] = splat(0);
  add_outer_product(tensor, trust, d.x, d.y, d.z);
  add_outer_product(tensor + 6, inner, d.xx, d.xy, d.xz);
  add_outer_product(tensor + 6, inner, d.xy, d.yy, d.yz);
  UNROLL for (int i = 0; i < 12; i++) put(&job->tensors, x, y + i * from->height, tensor[i]);
}

// Ψ of the smoothness term, from central differences.
FORMULA real smoothness_weight(const FlowStep *job, int x, int y) {
  Sides us = fetch_sides(&job->flow.u, x, y), vs = fetch_sides(&job->flow.v, x, y);
  real sum = square(us.east - us.west) + square(us.south - us.north) + square(vs.east - vs.west) +
             square(vs.south - vs.north);
  return rsqrt_fast(sum * (0.25f / (job->spacing * job->spacing)) + 1e-4f);
}

FORMULA void jacobi_flow_at(const FlowStep *job, int x, int y) {
  real u = fetch(&job->flow.u, x, y), v = fetch(&job->flow.v, x, y), j[5];
  real du = u - fetch(&job->base.u, x, y), dv = v - fetch(&job->base.v, x, y);
  UNROLL for (int i = 0; i < 5; i++) j[i] = splat(0);
  UNROLL for (int term = 0; term < 2; term++) {
    real t[6];
    UNROLL for (int i = 0; i < 6; i++) t[i] =
        fetch(&job->tensors, x, y + (6 * term + i) * job->flow.u.height);
    real error = du * (t[0] * du + 2 * (t[1] * dv + t[3])) + dv * (t[2] * dv + 2 * t[4]) + t[5];
    real weight = (term ? job->gradient_weight : 1) * rsqrt_fast(max_real(error, splat(0)) + 0.01f);
    UNROLL for (int i = 0; i < 5; i++) j[i] += weight * t[i];
  }

  // Beyond the border the neighbor is the sample itself: no flux, and a little more damping.
  real own = smoothness_weight(job, x, y);
  float half = job->smoothness / (2 * job->spacing * job->spacing);
  Sides c = {half * (own + smoothness_weight(job, x - 1, y)), half * (own + smoothness_weight(job, x + 1, y)),
             half * (own + smoothness_weight(job, x, y - 1)),
             half * (own + smoothness_weight(job, x, y + 1))};
  real ru = add_inflow(-(j[0] * du + j[1] * dv + j[3]), u, fetch_sides(&job->flow.u, x, y), c);
  real rv = add_inflow(-(j[1] * du + j[2] * dv + j[4]), v, fetch_sides(&job->flow.v, x, y), c);
  if (job->rhs.u.addr)
    ru += fetch(&job->rhs.u, x, y), rv += fetch(&job->rhs.v, x, y);
  if (job->residual) {
    put(&job->out.u, x, y, job->omega * ru);
    put(&job->out.v, x, y, job->omega * rv);
    return;
  }
  real padding = 1e-3f + 1e-4f * (j[0] + j[2]); // keeps the block regular without smoothness
  real uu = diagonal(j[0] + padding, c), vv = diagonal(j[2] + padding, c),
       step = job->omega / (uu * vv - j[1] * j[1]);
  // The tensors hold only near the base. Without the bound a coarse grid can run away, since its fluxes
  // are bounded and may never balance the right-hand side.
  put(&job->out.u, x, y, (u - du) + clamp_real(du + step * (vv * ru - j[1] * rv), -1, 1));
  put(&job->out.v, x, y, (v - dv) + clamp_real(dv + step * (uu * rv - j[1] * ru), -1, 1));
}
