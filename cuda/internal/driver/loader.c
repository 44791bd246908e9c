// Stands in for libcuda at link time, so that the plugin loads where there is no driver. Each call is
// a hidden trampoline that jumps through a pointer, and load_driver fills the pointers.
#include <dlfcn.h>
#include "calls.h"
#include "driver.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define TEXT(name) #name // as an argument of another macro, the name is first renamed by cuda.h

#if defined(__x86_64__)
#define JUMP(slot) "jmp *" slot "(%rip)"
#elif defined(__aarch64__)
#define JUMP(slot) "adrp x16, " slot "\n ldr x16, [x16, :lo12:" slot "]\n br x16"
#endif

static CUresult not_supported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

#define DEFINE(name) TRAMPOLINE(target_of_##name, "target_of_" #name, TEXT(name))
#define TRAMPOLINE(slot, slot_text, symbol)                                                                  \
  HIDDEN __attribute__((used)) void *slot = not_supported;                                                   \
  __asm__(".pushsection .text\n .balign 4\n .globl " symbol "\n .hidden " symbol "\n .type " symbol          \
          ", %function\n" symbol ": " JUMP(slot_text) "\n .popsection");
EACH_CALL(DEFINE)

// Package cu calls this as the process starts, and exits if it fails.
HIDDEN CUresult cuInit(unsigned flags) {
  (void)flags;
  return CUDA_SUCCESS;
}

static void bind(void *library, void **slot, const char *symbol) {
  void *target = dlsym(library, symbol);
  if (target)
    *slot = target;
}

const char *load_driver(CUresult *initialized) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  CUresult (*init)(unsigned) = library ? dlsym(library, "cuInit") : NULL;
  if (!init)
    return dlerror();
#define BIND(name) bind(library, &target_of_##name, TEXT(name));
  EACH_CALL(BIND)
  *initialized = init(0);
  return NULL;
}
