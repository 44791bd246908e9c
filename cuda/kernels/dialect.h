// The part of CUDA C++ that the kernels use, on clang's builtins, so that they compile to PTX with no
// NVIDIA header. The emulator supplies the same names for the host.
#pragma once
#ifdef __CUDA__
#include <__clang_cuda_builtin_vars.h> // threadIdx, blockIdx, blockDim and gridDim

#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

// A kernel takes one job by value, and runs in blocks of exactly that many threads along x. Its
// registers leave room for RESIDENT<Job> blocks on a multiprocessor.
#define KERNEL(name, Job, threads)                                                                           \
  extern "C" __attribute__((global, launch_bounds(threads, RESIDENT<Job>))) void name(const Job job)

#define INTRINSIC static inline __attribute__((device, always_inline))

// __syncthreads is built in.
INTRINSIC void __syncwarp() { __nvvm_bar_warp_sync(~0u); }
INTRINSIC void __threadfence() { __nvvm_membar_gl(); }

// All 32 threads of the warp must take part.
INTRINSIC float shuffle_xor(float value, int lanes) {
  return __nvvm_shfl_sync_bfly_f32(~0u, value, lanes, 31);
}
INTRINSIC int shuffle_xor(int value, int lanes) { return __nvvm_shfl_sync_bfly_i32(~0u, value, lanes, 31); }

INTRINSIC unsigned atomicAdd(unsigned *at, unsigned value) { return __nvvm_atom_add_gen_i((int *)at, value); }
INTRINSIC unsigned long long atomicAdd(unsigned long long *at, unsigned long long value) {
  return __nvvm_atom_add_gen_ll((long long *)at, value);
}
INTRINSIC unsigned atomicAnd(unsigned *at, unsigned value) { return __nvvm_atom_and_gen_i((int *)at, value); }
INTRINSIC unsigned atomicOr(unsigned *at, unsigned value) { return __nvvm_atom_or_gen_i((int *)at, value); }

// Reads a word that another block will change. A loop on it must wait only for blocks that have started.
INTRINSIC unsigned poll(const unsigned *at) { return *(const volatile unsigned *)at; }

INTRINSIC float rsqrt_fast(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
INTRINSIC float rcp_fast(float x) { return __nvvm_rcp_approx_ftz_f(x); }
INTRINSIC float sqrt_float(float x) { return __nvvm_sqrt_rn_f(x); }
#endif
