// Stacks for a grid's threads, and the switch between them.
#include "grid.h"
#include <sys/mman.h>

// switch_fiber pushes the registers that a call preserves, changes stack, and pops them.
#if defined(__x86_64__)
enum { FRAME_WORDS = 8, RETURN_WORD = 6 }; // the last word is the entry's own return address
#define SWITCH                                                                                               \
  "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"                                       \
  "mov %rsp, (%rdi); mov %rsi, %rsp\n"                                                                       \
  "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, RETURN_WORD = 1 };
#define EACH_PAIR(op)                                                                                        \
  op " x29, x30, [sp]\n" op " x19, x20, [sp, 16]\n" op " x21, x22, [sp, 32]\n" op " x23, x24, [sp, 48]\n" op \
     " x25, x26, [sp, 64]\n" op " x27, x28, [sp, 80]\n" op " d8, d9, [sp, 96]\n" op                          \
     " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" op " d14, d15, [sp, 144]\n"
#define SWITCH                                                                                               \
  "sub sp, sp, 160\n" EACH_PAIR("stp") "mov x2, sp; str x2, [x0]; mov sp, x1\n" EACH_PAIR(                   \
      "ldp") "add sp, sp, 160\n"
#else
#error "the emulator runs on x86-64 and arm64"
#endif

asm(".pushsection .text; .p2align 4; .globl switch_fiber; .hidden switch_fiber\n"
    ".type switch_fiber, %function; switch_fiber:\n" SWITCH "ret; .popsection");

namespace emulator {
namespace {

const unsigned STACK = 128 << 10, GUARD = 64 << 10;

char *tops[RESIDENT_BLOCKS * MAX_THREADS];
unsigned mapped, taken;

} // namespace

void reset_fibers(unsigned count) {
  for (taken = 0; mapped < count; mapped++) {
    char *low =
        (char *)mmap(nullptr, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(low != MAP_FAILED && !mprotect(low + GUARD, STACK, PROT_READ | PROT_WRITE),
            LAUNCH_OUT_OF_RESOURCES);
    // Staggered, or the tops would all fall in the same few sets of the cache.
    tops[mapped] = low + GUARD + STACK - mapped * 320 % 16384;
  }
}

Fiber new_fiber(void (*entry)()) {
  uintptr_t *frame = (uintptr_t *)tops[taken++] - FRAME_WORDS;
  for (int i = 0; i < FRAME_WORDS; i++)
    frame[i] = i == RETURN_WORD ? uintptr_t(entry) : 0;
  return frame;
}

} // namespace emulator
