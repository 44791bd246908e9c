// Shared memory. The __shared__ variables of all kernels are static, and shared.ld puts them side by side.
// Blocks in flight take turns in them. A kernel uses a small part, which shows as no longer being garbage.
#include "grid.h"
#include <algorithm>
#include <cstring>

extern "C" uint8_t shared_start[], shared_end[];

namespace emulator {

const size_t CHUNK = 1024; // as in shared.ld

SharedMemory::SharedMemory() {
  [[maybe_unused]] static void *filled_once = memset(shared_start, GARBAGE, shared_end - shared_start);
  for (uint8_t *chunk = shared_start; chunk < shared_end; chunk += CHUNK)
    unused.push_back(chunk);
}

SharedMemory::~SharedMemory() {
  survey();
  restore({});
}

void SharedMemory::survey() {
  static const Contents &garbage = *new Contents(CHUNK, GARBAGE);
  auto clean = [](uint8_t *chunk) { return memcmp(chunk, garbage.data(), CHUNK) == 0; };
  auto written = std::partition(unused.begin(), unused.end(), clean);
  used.insert(used.end(), written, unused.end());
  unused.erase(written, unused.end());
}

void SharedMemory::save(Contents &contents) {
  survey();
  contents.clear();
  for (uint8_t *chunk : used)
    contents.insert(contents.end(), chunk, chunk + CHUNK);
}

void SharedMemory::restore(const Contents &contents) {
  for (size_t i = 0; i < used.size(); i++)
    if (i * CHUNK < contents.size())
      memcpy(used[i], &contents[i * CHUNK], CHUNK);
    else
      memset(used[i], GARBAGE, CHUNK);
}

} // namespace emulator
