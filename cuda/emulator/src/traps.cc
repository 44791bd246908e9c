// Turning a kernel's faults into errors of its launch.
#include "grid.h"
#include <csignal>
#include <pthread.h>

namespace emulator {
namespace {

const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE};

struct sigaction host_actions[NSIG];
pthread_t runner;

void on_fault(int signal, siginfo_t *info, void *context) {
  if (pthread_equal(pthread_self(), runner)) {
    if (signal == SIGFPE)
      abort_grid(LAUNCH_FAILED, "divided an integer by zero");
    abort_grid(ILLEGAL_ADDRESS, "touched %p, which is in no allocation of its context", info->si_addr);
  }
  // Another thread's fault is the host's affair: Go makes a panic of it.
  const struct sigaction &host = host_actions[signal];
  if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN)
    sigaction(signal, &host, nullptr); // and the instruction faults again
  else if (host.sa_flags & SA_SIGINFO)
    host.sa_sigaction(signal, info, context);
  else
    host.sa_handler(signal);
}

// The start of what the compiler passes to the sanitizer.
struct Location {
  const char *file;
  unsigned line;
};

} // namespace

Traps::Traps() {
  runner = pthread_self();
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER; // it does not return, so it must block nothing
  for (int signal : SIGNALS) {
    sigaction(signal, nullptr, &host_actions[signal]); // first, since the handler may need it at once
    sigaction(signal, &action, nullptr);
  }
}

Traps::~Traps() {
  for (int signal : SIGNALS)
    sigaction(signal, &host_actions[signal], nullptr);
}

extern "C" void __ubsan_handle_type_mismatch_v1_abort(void *data, void *address) {
  auto *at = (Location *)data;
  abort_grid(MISALIGNED_ADDRESS, "used the misaligned address %p at %s:%u", address, at->file, at->line);
}

extern "C" void __ubsan_handle_out_of_bounds_abort(void *data, void *index) {
  auto *at = (Location *)data;
  abort_grid(ILLEGAL_ADDRESS, "used index %d outside an array at %s:%u", int(intptr_t(index)), at->file,
             at->line);
}

} // namespace emulator
