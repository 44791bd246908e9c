// Kernels for the emulator's own tests. Most have a mistake that the job can switch on.
#include "host_dialect.h"

struct Test {
  unsigned *out;
  const unsigned *in;
  long n, mistake;
};

enum { THREADS = 64 };

static unsigned global_index() {
  return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
}

// out[i] = in[i] + 1
KERNEL(test_increment, Test, THREADS) {
  if (unsigned i = global_index(); i < job.n)
    job.out[i] = job.in[i] + 1;
}

// Lists the threads in the order in which they run. out[0] counts them.
KERNEL(test_order, Test, THREADS) { job.out[++job.out[0]] = global_index(); }

// Reverses the first n values of each block, whose other threads return early.
KERNEL(test_reverse, Test, THREADS) {
  __shared__ unsigned values[THREADS];
  if (threadIdx.x >= job.n)
    return;
  values[threadIdx.x] = job.in[global_index()];
  if (job.mistake == 0)
    __syncthreads();
  if (job.mistake == 2)
    __syncwarp();
  job.out[global_index()] = values[job.n - 1 - threadIdx.x];
}

// In a template, where a static variable is placed differently.
template <int size> __device__ unsigned exchange_shared(unsigned value) {
  __shared__ unsigned values[size];
  unsigned old = values[threadIdx.x];
  values[threadIdx.x] = value;
  return old;
}

// Writes out what shared memory held at the start.
KERNEL(test_unwritten, Test, THREADS) { job.out[global_index()] = exchange_shared<THREADS>(1); }

// Every thread gets the sum over its warp.
KERNEL(test_warp_sum, Test, THREADS) {
  if (job.mistake == 1 && threadIdx.x == 5)
    return;
  if (job.mistake == 2 && threadIdx.x == 5)
    __syncthreads();
  float sum = job.in[global_index()];
  for (int lanes = 16; lanes; lanes /= 2)
    sum += shuffle_xor(sum, lanes);
  job.out[global_index()] = sum;
}

// Step s of n makes a row of out one more than the row before. Row 0 holds the tickets and the steps done.
KERNEL(test_chain, Test, THREADS) {
  __shared__ unsigned step;
  for (;;) {
    if (threadIdx.x == 0) {
      step = atomicAdd(&job.out[0], 1);
      while (!job.mistake && step < job.n && poll(&job.out[1]) < step) {
      }
    }
    __syncthreads();
    if (step >= job.n)
      return;
    unsigned *row = job.out + (step + 1) * THREADS;
    row[threadIdx.x] = step ? (row - THREADS)[THREADS - 1 - threadIdx.x] + 1 : 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
      atomicAdd(&job.out[1], 1);
  }
}

// Each block stores its number at out[2 + block], and the last to finish sums them into out[1].
KERNEL(test_last_block, Test, THREADS) {
  if (threadIdx.x == THREADS / 2)
    job.out[2 + blockIdx.x] = blockIdx.x;
  __threadfence();
  if (!job.mistake)
    __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(&job.out[0], 1) == gridDim.x - 1)
    for (unsigned i = 0; i < gridDim.x; i++)
      job.out[1] += job.out[2 + i];
}

// Waits for every block to start, which a GPU does not promise. With n, there is a barrier in the loop.
KERNEL(test_wait_for_all, Test, THREADS) {
  if (threadIdx.x == 0)
    atomicAdd(job.out, 1);
  while (poll(job.out) < gridDim.x)
    if (job.n)
      __syncthreads();
}

// Passes n barriers.
KERNEL(test_barriers, Test, 256) {
  for (int i = 0; i < job.n; i++)
    __syncthreads();
}
