// What package cu lacks. Handles cross as integers, since they need not point anywhere.
#pragma once
#include <cuda.h>
#include <stdint.h>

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
