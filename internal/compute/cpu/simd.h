// Vector types, and the operations that need no intrinsics. An isa_*.c file defines LANES and REGISTERS,
// includes this, supplies the functions declared at the end, and then includes loops_gen.h.
#pragma once
#include <string.h>
#include "kernels.h"

#define FORMULA static inline __attribute__((always_inline))
#ifdef __SANITIZE_ADDRESS__
#define UNROLL // unrolled and instrumented, the loops take minutes to compile
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif
#define NO_UNROLL _Pragma("GCC unroll 1")
#define NO_INLINE __attribute__((noinline)) // keeps a hot loop's registers apart from its caller's
#define ALIGNED __attribute__((aligned(64)))

// A loop with a long chain of dependent steps computes this many vectors in a round, and then stores them.
// The compiler interleaves their steps, which a core with few instructions in flight, or one that it shares
// with another thread, cannot do by itself. On x86, GCC does so only when asked.
enum { ABREAST = 2 };
#if !defined __clang__ && defined __OPTIMIZE__ && !defined __SANITIZE_ADDRESS__
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

typedef float real __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));

// Memory of any alignment and any declared type.
typedef uint16_t u16 __attribute__((aligned(1), may_alias));
typedef uint32_t u32 __attribute__((aligned(1), may_alias));
typedef float f32 __attribute__((aligned(1), may_alias));
typedef real real_in_memory __attribute__((aligned(1), may_alias));

FORMULA real load(const void *at) { return *(const real_in_memory *)at; }
FORMULA void store(void *at, real value) { *(real_in_memory *)at = value; }
FORMULA real splat(float value) { return value - (real){0}; }
FORMULA real to_real(ints value) { return __builtin_convertvector(value, real); }
FORMULA ints to_ints(real value) { return __builtin_convertvector(value, ints); }
FORMULA real abs_real(real x) { return (real)((ints)x & INT32_MAX); }
FORMULA real choose(ints mask, real yes, real no) { return (real)((mask & (ints)yes) | (~mask & (ints)no)); }

FORMULA uint8_t *memory_at(uintptr_t addr) { return (uint8_t *)addr; }
FORMULA void add_to_bin(uint32_t *sum, uint32_t value) { *sum += value; } // each tile has its own
FORMULA void replace_bits(u32 *word, uint32_t mask, uint32_t bits) { *word = (*word & ~mask) | bits; }

// EACH_LANE(F) is F(0), F(1), … F(LANES − 1).
#if LANES == 4
#define EACH_LANE(F) F(0), F(1), F(2), F(3)
#elif LANES == 8
#define EACH_LANE(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)
#else
#define EACH_LANE(F)                                                                                         \
  F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)
#endif

// Lane i of the result is lane PICK(i) of a followed by b.
#ifdef __clang__
#define SHUFFLE(a, b, PICK) __builtin_shufflevector(a, b, EACH_LANE(PICK))
#else
#define SHUFFLE(a, b, PICK) __builtin_shuffle(a, b, (ints){EACH_LANE(PICK)})
#endif

#define LANE(i) (i)
#define EVEN_LANE(i) (2 * (i))
#define ODD_LANE(i) (2 * (i) + 1)
#define ZIP_LOW_LANE(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_HIGH_LANE(i) (ZIP_LOW_LANE(i) + LANES / 2)

FORMULA ints lane_numbers(void) { return (ints){EACH_LANE(LANE)}; }
FORMULA real zip_low(real even, real odd) { return SHUFFLE(even, odd, ZIP_LOW_LANE); }
FORMULA real zip_high(real even, real odd) { return SHUFFLE(even, odd, ZIP_HIGH_LANE); }

#if LANES == 8
// AVX2 shuffles quickly only within each half of a vector, or whole halves. GCC does not find these steps
// by itself.
#define LOW_HALF_LANE(i) ((i) + (i) / 4 * 4)
#define HIGH_HALF_LANE(i) (LOW_HALF_LANE(i) + 4)
#define EVEN_IN_HALF_LANE(i) ((i) / 4 * 4 + (i) % 2 * 2 + (i) / 2 % 2 * LANES)
#define ODD_IN_HALF_LANE(i) (EVEN_IN_HALF_LANE(i) + 1)

FORMULA real low_halves(real a, real b) { return SHUFFLE(a, b, LOW_HALF_LANE); }
FORMULA real high_halves(real a, real b) { return SHUFFLE(a, b, HIGH_HALF_LANE); }
FORMULA real evens_in_halves(real a, real b) { return SHUFFLE(a, b, EVEN_IN_HALF_LANE); }
FORMULA real odds_in_halves(real a, real b) { return SHUFFLE(a, b, ODD_IN_HALF_LANE); }
FORMULA real evens(real a, real b) { return evens_in_halves(low_halves(a, b), high_halves(a, b)); }
FORMULA real odds(real a, real b) { return odds_in_halves(low_halves(a, b), high_halves(a, b)); }

// Transposes the 4×4 values in the low halves, and those in the high ones.
FORMULA void transpose_halves(real out[4], real a, real b, real c, real d) {
  real even_ab = evens_in_halves(a, b), even_cd = evens_in_halves(c, d);
  real odd_ab = odds_in_halves(a, b), odd_cd = odds_in_halves(c, d);
  out[0] = evens_in_halves(even_ab, even_cd), out[1] = evens_in_halves(odd_ab, odd_cd);
  out[2] = odds_in_halves(even_ab, even_cd), out[3] = odds_in_halves(odd_ab, odd_cd);
}
#else
FORMULA real evens(real a, real b) { return SHUFFLE(a, b, EVEN_LANE); }
FORMULA real odds(real a, real b) { return SHUFFLE(a, b, ODD_LANE); }
#endif

// Reads 4·LANES values, of which out[p] gets every fourth from the p-th.
FORMULA void load_phases(real out[4], const float *at) {
  real a = load(at), b = load(at + LANES), c = load(at + 2 * LANES), d = load(at + 3 * LANES);
#if LANES == 8
  transpose_halves(out, low_halves(a, c), high_halves(a, c), low_halves(b, d), high_halves(b, d));
#else
  real even_ab = evens(a, b), even_cd = evens(c, d), odd_ab = odds(a, b), odd_cd = odds(c, d);
  out[0] = evens(even_ab, even_cd), out[1] = evens(odd_ab, odd_cd);
  out[2] = odds(even_ab, even_cd), out[3] = odds(odd_ab, odd_cd);
#endif
}

FORMULA void store_phases(float *at, const real in[4]) {
#if LANES == 8
  real v[4];
  transpose_halves(v, in[0], in[1], in[2], in[3]);
  store(at, low_halves(v[0], v[1])), store(at + LANES, low_halves(v[2], v[3]));
  store(at + 2 * LANES, high_halves(v[0], v[1])), store(at + 3 * LANES, high_halves(v[2], v[3]));
#else
  real even_ab = zip_low(in[0], in[2]), even_cd = zip_high(in[0], in[2]);
  real odd_ab = zip_low(in[1], in[3]), odd_cd = zip_high(in[1], in[3]);
  store(at, zip_low(even_ab, odd_ab)), store(at + LANES, zip_high(even_ab, odd_ab));
  store(at + 2 * LANES, zip_low(even_cd, odd_cd)), store(at + 3 * LANES, zip_high(even_cd, odd_cd));
#endif
}

FORMULA real add_pairs(real a, real b) { return evens(a, b) + odds(a, b); }

FORMULA int round_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

FORMULA real min_real(real a, real b);
FORMULA real max_real(real a, real b);
FORMULA real rsqrt_fast(real x);   // to 11 bits or more; zero at infinity
FORMULA real rcp_fast(real x);     // to 11 bits or more
FORMULA ints nearest_ints(real x); // halves go to even
FORMULA float sqrt_float(float x);
FORMULA real fused(real a, real b, real c); // a·b + c, rounded once where the instruction set can
FORMULA float fused_float(float a, float b, float c);
FORMULA int all_lanes(ints mask);
FORMULA real permute(real values, ints lanes); // lanes from 0 to LANES − 1
// For results that are too large to stay in the cache. The address is a multiple of a vector's size.
FORMULA void store_past_cache(void *at, real value);
FORMULA void end_stores_past_cache(void);
// Multiplies 2·LANES bytes with sign by as many 16-bit words, and adds two products into each lane.
FORMULA ints multiply_pairs(const int8_t *bytes, ints words);
// Rounds and saturates four vectors to the four bytes of each lane.
FORMULA ints pack_bytes(const real values[4]);
FORMULA ints load_u8(const void *at);
FORMULA ints load_u16(const void *at);
FORMULA void store_u8(void *at, ints codes);  // codes must fit
FORMULA void store_u16(void *at, ints codes); // codes must fit
