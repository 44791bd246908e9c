#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include "kernels.h"

#ifdef __SANITIZE_ADDRESS__
// The sanitizer guards only what comes from the C heap.
void *allocate_block(size_t size) {
  void *block;
  return posix_memalign(&block, 64, size) ? NULL : memset(block, 0, size);
}

void free_block(void *block, size_t size) {
  (void)size;
  free(block);
}
#else
// A mapping goes straight back to the system when freed, where the C heap would keep it.
void *allocate_block(size_t size) {
  void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED)
    return NULL;
#ifdef MADV_HUGEPAGE
  madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

void free_block(void *block, size_t size) { munmap(block, size); }
#endif
