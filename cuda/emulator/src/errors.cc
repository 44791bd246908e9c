// Errors as text.
#include "driver.h"
#include <cstdarg>
#include <cstdio>

namespace emulator {

Result report(Result error, const char *format, ...) {
  char line[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  fprintf(stderr, "CUDA emulator: %s\n", line);
  return error;
}

static Result describe(Result error, const char **out, bool by_name) {
  if (!out)
    return INVALID_VALUE;
  switch (error) {
  case SUCCESS:
    *out = by_name ? "CUDA_SUCCESS" : "no error";
    return SUCCESS;
#define X(name, value, text)                                                                                 \
  case name:                                                                                                 \
    *out = by_name ? "CUDA_ERROR_" #name : text;                                                             \
    return SUCCESS;
    ERRORS(X)
  }
  *out = nullptr;
  return INVALID_VALUE;
}

API cuGetErrorName(Result error, const char **name) { return describe(error, name, true); }
API cuGetErrorString(Result error, const char **text) { return describe(error, text, false); }

} // namespace emulator
