// The names of cuda/kernels/dialect.h, for a build of the kernels as host C++.
#pragma once
#include "kernel.h"

using emulator::blockDim, emulator::blockIdx, emulator::gridDim, emulator::threadIdx;

#define __device__
#define __shared__ static // see shared.cc

// Padding may hold anything, which must not be taken for a host address.
#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(pointer) __builtin_clear_padding(pointer)
#else
#define CLEAR_PADDING(pointer) (void)(pointer)
#endif

#define KERNEL(name, Job, threads)                                                                           \
  static void kernel_##name(const Job &job);                                                                 \
  [[gnu::constructor]] static void register_##name() {                                                       \
    emulator::register_kernel({#name, sizeof(Job), threads,                                                  \
                               [](const void *job) { kernel_##name(*(const Job *)job); },                    \
                               [](void *job) { CLEAR_PADDING((Job *)job); }});                               \
  }                                                                                                          \
  static void kernel_##name([[maybe_unused]] const Job &job)

#define INTRINSIC static inline __attribute__((always_inline))

INTRINSIC void __syncthreads() { emulator::sync_block(); }
INTRINSIC void __syncwarp() { emulator::sync_warp(); }
INTRINSIC void __threadfence() { asm volatile("" ::: "memory"); }

INTRINSIC int shuffle_xor(int value, int lanes) { return emulator::shuffle(value, lanes); }
INTRINSIC float shuffle_xor(float value, int lanes) {
  return __builtin_bit_cast(float, emulator::shuffle(__builtin_bit_cast(int, value), lanes));
}

namespace emulator {

// All of a grid's threads share one thread of the host, so a plain store is atomic.
template <class T> INTRINSIC T exchange(T *at, T value) {
  T old = *at;
  *at = value;
  after_atomic(old != value);
  return old;
}

INTRINSIC float flush_to_zero(float x) { return __builtin_fabsf(x) < __FLT_MIN__ ? x * 0 : x; }

} // namespace emulator

INTRINSIC unsigned atomicAdd(unsigned *at, unsigned value) { return emulator::exchange(at, *at + value); }
INTRINSIC unsigned long long atomicAdd(unsigned long long *at, unsigned long long value) {
  return emulator::exchange(at, *at + value);
}
INTRINSIC unsigned atomicAnd(unsigned *at, unsigned value) { return emulator::exchange(at, *at & value); }
INTRINSIC unsigned atomicOr(unsigned *at, unsigned value) { return emulator::exchange(at, *at | value); }

INTRINSIC unsigned poll(const unsigned *at) {
  emulator::before_poll();
  return *(const volatile unsigned *)at;
}

INTRINSIC float sqrt_float(float x) { return __builtin_sqrtf(x); }
INTRINSIC float rsqrt_fast(float x) { return 1 / sqrt_float(emulator::flush_to_zero(x)); }
INTRINSIC float rcp_fast(float x) { return 1 / emulator::flush_to_zero(x); }
