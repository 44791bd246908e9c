// The running mean along the motion. The mean of n frames has the variance σ²/n. Where the new frame
// differs from it by more than noise explains, the excess counts as further variance, which lowers n;
// the new frame then joins with the weight 1/(n + 1).
#pragma once
#include "formula_diffusion.h"
#include "formula_interpolate.h"

#define COUNT_STEP 8.0f
#define COUNT_BASE 4.0f

FORMULA real shade(Shading shading, real level) {
  return max_real(shading.slope * level + shading.base, splat(0.1f));
}

// Fades a vector in from the length `still` to √2 times that, so that the flow's own noise does not blur a
// still scene. The flow leads to the mean, so a slow drift adds up until it is followed.
FORMULA real moving_share(real squared, float still) {
  return clamp_real(squared * (1 / (still * still)) - 1, 0, 1);
}

// How little of a difference counts as an error: at 0, only what chance would hardly give. It rises where
// things move, and more where the flow is stretched or squeezed, since content is uncovered there.
FORMULA real wariness(const Accumulation *job, real moving, real du_dx, real dv_dy) {
  return max_real(moving, splat(job->unrest)) +
         4 * clamp_real(abs_real(du_dx) + abs_real(dv_dy) - 0.03f, 0, 0.4f);
}

// The frames that a count's code is worth after a move by (u, v), since interpolation loses detail.
FORMULA real moved_frames(real code, real u, real v) {
  real frames = max_real(code - COUNT_BASE, splat(0)) * (1 / COUNT_STEP);
  return frames * rcp_fast(1 + 0.05f * frames * min_real(u * u + v * v, splat(1)));
}

// One over the noise's variance, where the 5×5 differences from the moved mean have that sum.
FORMULA real noise_scale(const Accumulation *job, real mean, real sum) {
  return rcp_fast(job->variance * shade(job->shading, mean + sum * (1.0f / 25)));
}

// `sum` and `squares` are over the 5×5 differences of the new frame from the moved mean. The first shows
// a faint ghost that the second cannot tell from noise. Returns the frames in the new mean.
FORMULA real join_frame(const Accumulation *job, real *mean, real frames, real wary, real difference,
                        real sum, real squares, real scale) {
  real f = *mean + difference;
  real expected = 1 + rcp_fast(max_real(frames, splat(1))), spread = squares * (scale * (1.0f / 25));
  real excess =
      1.5f * max_real(spread - (1.55f + 0.3f * job->grain - 0.7f * wary) * expected, splat(0)) +
      max_real(sum * sum * (scale * (5.0f / 625 / job->grain)) - (2 - 1.4f * wary) * expected, splat(0));
  frames *= (excess + 3) * rcp_fast(excess + 3 + 8 * frames * excess * excess); // gentle at first, then steep
  frames = min_real(frames, splat(job->most_frames - 1));
  // Written from f, so that a rough reciprocal leaves nothing of a mean that counts for nothing.
  *mean = keep_legal(f - difference * frames * rcp_fast(frames + 1), f, splat(job->low), splat(job->high));
  // A codec repeats a still block with its noise, which is then no new sample.
  return max_real(frames + min_real(8 * spread, splat(1)), splat(1));
}

FORMULA real count_code(real frames) { return COUNT_STEP * frames + COUNT_BASE; }

FORMULA real shaded_weight(Shading shading, real level, real count) {
  return count * rsqrt_fast(shade(shading, level));
}
