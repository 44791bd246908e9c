// Running a kernel's grid on the calling thread.
#pragma once
#include "kernel.h"
#include "result.h"
#include <cstdint>
#include <vector>

namespace emulator {

enum { WARP = 32, MAX_THREADS = 1024, MAX_GRID_SIDE = 65535, RESIDENT_BLOCKS = 4 };

// The byte in memory that nothing has written. Four of them are a NaN.
const uint8_t GARBAGE = 0xff;

// grid.cc

// The seed decides the order of blocks and threads.
void run_grid(const Kernel &kernel, Dim grid, const void *job, uint64_t seed);
// Ends the grid from one of its threads, with the error that run_grid is to throw.
[[noreturn, gnu::format(printf, 2, 3)]] void abort_grid(Result error, const char *format, ...);

// fiber.cc

using Fiber = void *; // a suspended stack's pointer

// Makes sure of that many stacks, and abandons the fibers on them.
void reset_fibers(unsigned count);
// The entry must not return.
Fiber new_fiber(void (*entry)());
extern "C" void switch_fiber(Fiber *save, Fiber resume);

// shared.cc

// The __shared__ variables, for the length of a launch. They hold garbage before and after.
class SharedMemory {
public:
  using Contents = std::vector<uint8_t>;

  SharedMemory();
  ~SharedMemory();
  // Finds what the kernel has written to. The other methods deal only in that.
  void survey();
  void save(Contents &contents);
  // What the contents do not cover becomes garbage.
  void restore(const Contents &contents);

private:
  std::vector<uint8_t *> used, unused; // chunks
};

// traps.cc

// While one exists, a fault on this thread aborts the grid.
struct Traps {
  Traps();
  ~Traps();
};

} // namespace emulator
