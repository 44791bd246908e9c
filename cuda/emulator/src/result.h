// The driver's result codes.
#pragma once

// Each has a name, a value and a description.
#define ERRORS(X)                                                                                            \
  X(INVALID_VALUE, 1, "invalid argument")                                                                    \
  X(OUT_OF_MEMORY, 2, "out of memory")                                                                       \
  X(NOT_INITIALIZED, 3, "initialization error")                                                              \
  X(STUB_LIBRARY, 34, "the driver is a stub library")                                                        \
  X(DEVICE_UNAVAILABLE, 46, "the device is busy or unavailable")                                             \
  X(NO_DEVICE, 100, "no CUDA-capable device is detected")                                                    \
  X(INVALID_DEVICE, 101, "invalid device ordinal")                                                           \
  X(INVALID_IMAGE, 200, "device kernel image is invalid")                                                    \
  X(INVALID_CONTEXT, 201, "invalid device context")                                                          \
  X(NO_BINARY_FOR_GPU, 209, "no kernel image suits the device")                                              \
  X(ECC_UNCORRECTABLE, 214, "uncorrectable ECC error")                                                       \
  X(INVALID_PTX, 218, "a PTX JIT compilation failed")                                                        \
  X(JIT_COMPILER_NOT_FOUND, 221, "PTX JIT compiler library not found")                                       \
  X(UNSUPPORTED_PTX_VERSION, 222, "the PTX is too new for the driver")                                       \
  X(INVALID_HANDLE, 400, "invalid resource handle")                                                          \
  X(NOT_FOUND, 500, "named symbol not found")                                                                \
  X(NOT_READY, 600, "device not ready")                                                                      \
  X(ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")                                        \
  X(LAUNCH_OUT_OF_RESOURCES, 701, "too many resources requested for launch")                                 \
  X(LAUNCH_TIMEOUT, 702, "the launch timed out")                                                             \
  X(CONTEXT_IS_DESTROYED, 709, "context is destroyed")                                                       \
  X(MISALIGNED_ADDRESS, 716, "misaligned address")                                                           \
  X(LAUNCH_FAILED, 719, "unspecified launch failure")                                                        \
  X(NOT_SUPPORTED, 801, "operation not supported")                                                           \
  X(SYSTEM_DRIVER_MISMATCH, 803, "the kernel module and the driver library do not match")                    \
  X(UNKNOWN, 999, "unknown error")

namespace emulator {

// Inside the library an error is thrown as its Result.
enum Result : int {
  SUCCESS,
#define X(name, value, text) name = value,
  ERRORS(X)
#undef X
};

inline void require(bool condition, Result otherwise) {
  if (!condition)
    throw otherwise;
}

// Writes a line to stderr, and returns the error.
[[gnu::format(printf, 2, 3)]] Result report(Result error, const char *format, ...);

} // namespace emulator
