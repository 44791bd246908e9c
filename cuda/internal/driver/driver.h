// What package cu lacks. Handles cross as integers, since they need not point anywhere.
#pragma once
#include <cuda.h>
#include <stdint.h>
#include <time.h>

// Opens the driver and calls its cuInit. Returns NULL, or why it cannot be opened.
const char *load_driver(CUresult *initialized);

static inline CUresult pop_context(void) {
  CUcontext popped;
  return cuCtxPopCurrent(&popped);
}

// Unlike cu's, this passes a struct by value and allocates nothing.
static inline CUresult launch(uintptr_t function, uintptr_t stream, unsigned columns, unsigned rows,
                              unsigned threads, void *job) {
  return cuLaunchKernel((CUfunction)function, columns, rows, 1, threads, 1, 1, 0, (CUstream)stream, &job,
                        NULL);
}

// Polls an event or, with none, a stream. It gives CUDA_ERROR_NOT_READY once it has slept that long, so a
// process that was suspended is not blamed. The pauses grow with the wait, and add an eighth to it at most.
static inline CUresult poll_until(uintptr_t event, uintptr_t stream, int64_t nanoseconds) {
  for (int64_t slept = 0;;) {
    CUresult result = event ? cuEventQuery((CUevent)event) : cuStreamQuery((CUstream)stream);
    if (result != CUDA_ERROR_NOT_READY || slept >= nanoseconds)
      return result;
    struct timespec pause = {.tv_nsec = slept < 16000000 ? 10000 + slept / 8 : 2000000};
    nanosleep(&pause, NULL);
    slept += pause.tv_nsec;
  }
}

// Compiles PTX for the current context's card. The result lasts until cuLinkDestroy, which must follow if
// *link is set.
static inline CUresult compile(const char *ptx, size_t length, uintptr_t *link, void **binary, size_t *size) {
  CUlinkState state;
  CUresult result = cuLinkCreate(0, NULL, NULL, &state);
  if (result != CUDA_SUCCESS)
    return result;
  *link = (uintptr_t)state;
  result = cuLinkAddData(state, CU_JIT_INPUT_PTX, (void *)ptx, length + 1, "kernels.ptx", 0, NULL, NULL);
  return result == CUDA_SUCCESS ? cuLinkComplete(state, binary, size) : result;
}

static inline void end_link(uintptr_t link) {
  if (link)
    cuLinkDestroy((CUlinkState)link);
}
