// What a kernel's host build needs from the emulator.
#pragma once

namespace emulator {

struct Dim {
  unsigned x, y, z;
};

struct Kernel {
  const char *name;
  unsigned job_size, threads;
  void (*run)(const void *job); // one thread
  void (*clear_padding)(void *job);
};

void register_kernel(const Kernel &kernel);

// Hidden, so that they are read without a detour through the symbol table.
[[gnu::visibility("hidden")]] extern Dim threadIdx, blockIdx, blockDim, gridDim;

// Other threads may run during each of these.
void sync_block();
void sync_warp();
int shuffle(int value, int lanes);
void before_poll();
void after_atomic(bool changed);

} // namespace emulator
