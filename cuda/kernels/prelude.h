// What the formulas shared with the CPU need, for one float a thread.
#pragma once
#include <stdint.h>
#include "dialect.h"

#define FORMULA static inline __device__ __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 64")
#define NO_UNROLL _Pragma("GCC unroll 1")

template <class Job> constexpr int RESIDENT = 2; // see KERNEL

typedef float real;
typedef uint16_t u16;
typedef uint32_t u32;
typedef float f32;

FORMULA real splat(float value) { return value; }
FORMULA real choose(bool condition, real yes, real no) { return condition ? yes : no; }
FORMULA real min_real(real a, real b) { return a < b ? a : b; }
FORMULA real max_real(real a, real b) { return a > b ? a : b; }
FORMULA real abs_real(real x) { return __builtin_fabsf(x); }
FORMULA real fused(real a, real b, real c) { return __builtin_fmaf(a, b, c); }
FORMULA void add_to_bin(uint32_t *sum, uint32_t value) { atomicAdd(sum, value); }

// Neighboring threads own the other bits of the word.
FORMULA void replace_bits(u32 *word, uint32_t mask, uint32_t bits) {
  atomicAnd(word, ~mask);
  atomicOr(word, bits);
}

// Saying that an address is in global memory spares each access the test for shared memory.
FORMULA uint8_t *memory_at(uintptr_t addr) {
#ifdef __CUDA__
  return (uint8_t *)(__attribute__((address_space(1))) uint8_t *)addr;
#else
  return (uint8_t *)addr;
#endif
}

#include "formula/sample.h"
#include "geometry.h"

FORMULA int thread_index() { return threadIdx.x; }
FORMULA int lane_index() { return threadIdx.x % 32; }
FORMULA int warp_index() { return threadIdx.x / 32; }

// A block's place in the grid of tiles that covers its job.
struct Tile {
  int column, row;
};

struct FlowWindows; // its program also has steps that need none

FORMULA Tile own_tile() { return {(int)blockIdx.x, (int)blockIdx.y}; }

FORMULA float &float_at(const Plane &plane, int x, int y) { return *floats_at(&plane, x, y); }

// A sample of a Float32 plane, or zero if the plane is absent or has none there.
FORMULA float float_or_zero(const Plane &plane, int x, int y) {
  return plane.addr && is_inside(&plane, x, y) ? float_at(plane, x, y) : 0;
}
