#include "kernels.h"

#ifdef __x86_64__
#include <xmmintrin.h>

// Diffusion into a black area makes denormal numbers, which cost x86 a hundred cycles each. The
// thread may be the host's, so its mode is put back.
void run_kernel(Kernel *kernel, const void *job, Tile tile) {
  enum { ALL_MASKED_AND_NO_DENORMALS = 0x9fc0 };
  unsigned mode = _mm_getcsr();
  _mm_setcsr(ALL_MASKED_AND_NO_DENORMALS);
  kernel(job, tile);
  _mm_setcsr(mode);
}
#else
void run_kernel(Kernel *kernel, const void *job, Tile tile) { kernel(job, tile); }
#endif
