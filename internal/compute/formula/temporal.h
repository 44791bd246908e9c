// The motion-compensated running mean. The mean of n frames has the variance σ²/n. Where the new frame
// differs from it by more than noise explains, the excess counts as further variance, which lowers n;
// the new frame then joins with the weight 1/(n + 1).
#pragma once
#include "diffusion.h"
#include "interpolate.h"

enum { TAPS = 6 };

// The Spline36 weights of the samples from −2 to 3, for a place t from 0 to 1. A history is resampled in
// every frame, and would lose its fine detail to four taps.
FORMULA void spline_weights(real t, real w[TAPS]) {
  UNROLL for (int side = 0; side < 2; side++, t = 1 - t) {
    w[side ? 3 : 2] = ((13.0f / 11 * t - 453.0f / 209) * t - 3.0f / 209) * t + 1;
    w[side ? 4 : 1] = ((-6.0f / 11 * t + 270.0f / 209) * t - 156.0f / 209) * t;
    w[side ? 5 : 0] = ((1.0f / 11 * t - 45.0f / 209) * t + 26.0f / 209) * t;
  }
}

// 1 for a vector that is longer than the flow's error on a still scene, and 0 for one that counts as none.
FORMULA real is_moving(const Accumulation *job, real u, real v) {
  return choose(u * u + v * v > job->still * job->still, splat(1), splat(0));
}

// 1 if a block follows its vector, given the sums of its squared differences with and without it. A long
// vector has the benefit of the doubt, since faint texture is lost under the noise. A short one must earn its
// place, since it is often the flow's own noise, or has leaked from something that moves nearby.
FORMULA real follows_motion(real moved, real unmoved, real u, real v) {
  real squared = u * u + v * v;
  return choose(moved * (0.22f + 0.82f * squared) < unmoved * (0.2f + squared), splat(1), splat(0));
}

// How much one component of the vectors differs across a block.
FORMULA real motion_strain(const Plane *component, int x, int y) {
  return abs_real(fetch(component, x + 1, y) - fetch(component, x - 1, y)) +
         abs_real(fetch(component, x, y + 1) - fetch(component, x, y - 1));
}

// What a block's history is worth beyond its noise. The constants here and in kept_frames were fitted to
// public clips with synthetic noise, a real camera's video, and synthetic occlusions and dissolves.
typedef struct {
  real loss;       // the variance that moving it adds, over that of the noise
  real strictness; // at 0 only a difference that chance would hardly give counts as an error, and at 1 any
                   // does
} MotionPenalty;

// Where neighboring vectors differ, a block holds more than one motion or content is uncovered.
FORMULA MotionPenalty motion_penalty(const Accumulation *job, real moving, real strain) {
  real occlusion = 0.24f * clamp_real(strain - 0.4f, 0, 4);
  return (MotionPenalty){0.05f * moving + occlusion,
                         min_real(max_real(0.85f * moving, splat(job->global_change)) + occlusion, splat(1))};
}

// The frames in the history of a cell, or 0 if that lies outside.
FORMULA float frames_at(const Plane *count, int x, int y) {
  return is_inside(count, x, y) ? *floats_at(count, x, y) : 0;
}

// The mean difference of the new frame from the moved history, and its mean square, in units of the
// noise's standard deviation.
typedef struct {
  real mean, square;
} Difference;

FORMULA Difference cell_difference(const Accumulation *job, real sum, real squares, real noise_levels) {
  real scale = rsqrt_fast(job->variance * noise_levels);
  return (Difference){sum * scale * (1.0f / 16), squares * square(scale) * (1.0f / 16)};
}

// The binomial mean of three cells.
FORMULA real blur_cells(real before, real own, real after) { return 0.5f * own + 0.25f * (before + after); }

// How many of a cell's frames still count. Its own square finds small things that move, that of the cells
// around it fainter errors, and their mean a ghost that the squares cannot tell from noise.
FORMULA real kept_frames(const Accumulation *job, real frames, MotionPenalty penalty, real own_square,
                         Difference around) {
  real expected = 1 + rcp_fast(max_real(frames, splat(1))), chance = expected * (1 - penalty.strictness);
  real spread =
      max_real(around.square - 0.25f * job->scatter * chance, own_square - 3 * job->scatter * chance);
  real bias = square(around.mean) * (1 / job->grain) - 0.025f * chance;
  real excess = max_real(spread - expected, splat(0)) + 3 * max_real(bias, splat(0));
  frames *= rcp_fast(1 + frames * (excess + 0.7f * excess * excess + penalty.loss));
  return min_real(frames, splat(job->max_frames - 1));
}

// The share of the history in the new mean.
FORMULA real history_share(real frames) { return frames * rcp_fast(frames + 1); }

// Written from f, so that a rough reciprocal leaves nothing of a history that counts for nothing.
FORMULA real joined_sample(const Accumulation *job, real f, real difference, real share) {
  return keep_legal(f - share * difference, f, splat(job->low), splat(job->high));
}

// A codec repeats a still block with its noise, which is then no new sample.
FORMULA real joined_frames(real frames, real own_square) {
  return max_real(frames + min_real(8 * own_square, splat(1)), splat(1));
}

// Whether a cell repeats its history, with next to no noise of its own.
#define REPEATS(own_square) ((own_square) < 0.02f)

// The variance of a cell's new mean, relative. One that repeats may hold noise that a codec froze. But if it
// is flat, or has more contrast than such noise, it is taken for a clean graphic.
FORMULA real joined_variance(const Accumulation *job, real frames, real noise_levels, real own_square,
                             real span) {
  real graphic = choose((span == 0) | (span > job->graphic_span), splat(1e-3f), splat(1));
  return choose(REPEATS(own_square), graphic, splat(1)) * noise_levels * rcp_fast(frames);
}

// A NoiseMap's curve.
FORMULA real curve_at(const NoiseMap *job, real level) {
  level = max_real(level * (1 / job->full_scale), splat(1e-12f));
  real value = splat(job->curve[0]), place = (CURVE_KNOTS - 1.0f) * level * rsqrt_fast(level);
  UNROLL for (int k = 1; k < CURVE_KNOTS; k++) {
    value += (job->curve[k] - job->curve[k - 1]) * clamp_real(place - (float)(k - 1), 0, 1);
  }
  return value;
}

FORMULA void map_noise_at(const NoiseMap *job, int x, int y) {
  put(&job->out, x, y, curve_at(job, fetch(&job->level, x, y)));
}
