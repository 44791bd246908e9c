// The scheduler of a grid's blocks and threads.
//
// A thread runs until it ends or must wait. One that ends leaves its fiber to the next, so a kernel
// without barriers is a plain loop. A few blocks are in flight, and change places at atomics and polls,
// where one block's progress can matter to another.
#include "grid.h"
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <numeric>
#include <random>
#include <utility>

namespace emulator {

Dim threadIdx, blockIdx, blockDim, gridDim;

namespace {

// After this many rounds of polls in which no atomic changes memory and no block ends, none ever will.
const int MAX_FRUITLESS_POLLS = 10000;

using Threads = std::vector<unsigned>;

struct Warp {
  unsigned alive, round;
  Threads waiting;
  int offers[2][WARP]; // to shuffles, in even and odd rounds
  unsigned offered[2]; // how many
};

struct Block {
  bool in_flight, had_atomic; // since the last barrier
  Dim index;
  Threads ready, at_barrier, polling; // the last of ready runs next
  Fiber fibers[MAX_THREADS];          // null until the thread first waits
  Warp warps[MAX_THREADS / WARP];
  SharedMemory::Contents shared;
};

Block *const blocks = new Block[RESIDENT_BLOCKS];
Block *block; // the running one, whose shared memory is in place
const Kernel *kernel;
const void *job;
Fiber scheduler;
Fiber idle[RESIDENT_BLOCKS * MAX_THREADS];
unsigned idle_count;
std::mt19937_64 chance;
int fruitless_polls;
Result failure;
char failure_text[256];

void run_threads();

// Suspends the caller, and runs the block's next thread, or the scheduler if none is ready.
void pass(Fiber *save) {
  if (block->ready.empty())
    return switch_fiber(save, scheduler);
  threadIdx.x = block->ready.back();
  block->ready.pop_back();
  Fiber next = block->fibers[threadIdx.x];
  switch_fiber(save, next ? next : idle_count ? idle[--idle_count] : new_fiber(run_threads));
}

void wait_in(Threads &queue) {
  queue.push_back(threadIdx.x);
  pass(&block->fibers[threadIdx.x]);
}

// The warp goes to the front, so that it gets ahead of the others as far as it may.
void release(Warp &warp) {
  block->ready.insert(block->ready.end(), warp.waiting.begin(), warp.waiting.end());
  warp.waiting.clear();
  warp.offered[++warp.round % 2] = 0;
}

void run_threads() {
  for (;;) {
    kernel->run(job);
    Warp &warp = block->warps[threadIdx.x / WARP];
    if (--warp.alive == warp.waiting.size() && warp.alive)
      release(warp);
    Threads &ready = block->ready;
    if (ready.empty() || block->fibers[ready.back()]) {
      pass(&idle[idle_count++]);
      continue;
    }
    threadIdx.x = ready.back();
    ready.pop_back();
  }
}

// Either direction shows a missing barrier between neighbors, and costs less than a shuffle.
void reorder(Threads &threads) {
  if (chance() % 2)
    std::reverse(threads.begin(), threads.end());
}

void start(Block &fresh, uint64_t number) {
  unsigned threads = kernel->threads;
  fresh.in_flight = true;
  fresh.had_atomic = false;
  fresh.index = {unsigned(number % gridDim.x), unsigned(number / gridDim.x % gridDim.y),
                 unsigned(number / gridDim.x / gridDim.y)};
  fresh.ready.resize(threads);
  std::iota(fresh.ready.begin(), fresh.ready.end(), 0);
  if (chance() % 8 == 0)
    std::shuffle(fresh.ready.begin(), fresh.ready.end(), chance);
  reorder(fresh.ready);
  fresh.at_barrier.clear();
  fresh.polling.clear();
  fresh.shared.clear();
  std::fill_n(fresh.fibers, threads, nullptr);
  for (unsigned first = 0; first < threads; first += WARP) {
    Warp &warp = fresh.warps[first / WARP];
    warp.alive = std::min<unsigned>(WARP, threads - first);
    warp.round = warp.offered[0] = 0;
    warp.waiting.clear();
  }
}

[[noreturn]] void fail(Result error, const char *text) {
  throw report(error, "%s, thread %u of block (%u, %u, %u), %s", kernel->name, threadIdx.x, blockIdx.x,
               blockIdx.y, blockIdx.z, text);
}

// Runs the block until it ends, or until another may have a turn.
void take_turn() {
  blockIdx = block->index;
  for (;;) {
    pass(&scheduler);
    if (failure != SUCCESS)
      fail(failure, failure_text);
    if (!block->ready.empty())
      return;
    if (!block->polling.empty()) {
      threadIdx.x = block->polling.back();
      if (++fruitless_polls > MAX_FRUITLESS_POLLS)
        fail(LAUNCH_TIMEOUT, "polls for a change that no running block makes");
      return block->ready.swap(block->polling);
    }
    for (unsigned first = 0; first < kernel->threads; first += WARP)
      if (Threads &waiting = block->warps[first / WARP].waiting; !waiting.empty()) {
        threadIdx.x = waiting.back();
        fail(LAUNCH_FAILED, "waits for threads of its warp that are at __syncthreads");
      }
    block->ready.swap(block->at_barrier);
    reorder(block->ready);
    block->in_flight = !block->ready.empty();
    if (std::exchange(block->had_atomic, false) || !block->in_flight)
      return;
  }
}

} // namespace

void run_grid(const Kernel &launched, Dim grid, const void *launched_job, uint64_t seed) {
  kernel = &launched;
  job = launched_job;
  gridDim = grid;
  blockDim = {kernel->threads, 1, 1};
  chance.seed(seed);
  failure = SUCCESS;
  block = nullptr;
  idle_count = fruitless_polls = 0;
  reset_fibers(RESIDENT_BLOCKS * kernel->threads);
  for (int i = 0; i < RESIDENT_BLOCKS; i++)
    blocks[i].in_flight = false;

  // A stride that shares no factor with the count visits every block once.
  uint64_t count = uint64_t(grid.x) * grid.y * grid.z, number = chance() % count, stride = chance() % count;
  while (std::gcd(stride, count) != 1)
    stride++;

  SharedMemory shared;
  Traps traps;
  for (uint64_t started = 0, ended = 0; ended < count;) {
    Block *next = &blocks[chance() % RESIDENT_BLOCKS];
    if (!next->in_flight && started == count)
      continue;
    if (next != block || !next->in_flight) {
      if (block && block->in_flight)
        shared.save(block->shared);
      if (!next->in_flight) {
        start(*next, number = (number + stride) % count);
        started++;
      }
      shared.restore(next->shared);
      block = next;
    }
    take_turn();
    if (block->in_flight)
      continue;
    fruitless_polls = 0;
    if (++ended == 1 || ended < started) // otherwise a stale value would only be another kind of garbage
      shared.survey();
  }
}

void abort_grid(Result error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure_text, sizeof failure_text, format, arguments);
  va_end(arguments);
  failure = error;
  Fiber abandoned;
  switch_fiber(&abandoned, scheduler);
  __builtin_unreachable();
}

void sync_block() { wait_in(block->at_barrier); }

void before_poll() { wait_in(block->polling); }

void sync_warp() {
  Warp &warp = block->warps[threadIdx.x / WARP];
  if (warp.waiting.size() + 1 < warp.alive)
    wait_in(warp.waiting);
  else
    release(warp);
}

int shuffle(int value, int lanes) {
  Warp &warp = block->warps[threadIdx.x / WARP];
  unsigned lane = threadIdx.x % WARP, side = warp.round % 2;
  warp.offers[side][lane] = value;
  warp.offered[side]++;
  sync_warp();
  if (warp.offered[side] != WARP)
    abort_grid(LAUNCH_FAILED, "shuffles without all of its warp");
  return warp.offers[side][(lane ^ lanes) % WARP];
}

// Another block may see the effect before the rest of this one has run. A block offers that once between
// barriers, since changing blocks costs as much as a thousand atomics.
void after_atomic(bool changed) {
  if (changed)
    fruitless_polls = 0;
  if (std::exchange(block->had_atomic, true) || chance() % 2)
    return;
  block->ready.push_back(threadIdx.x);
  switch_fiber(&block->fibers[threadIdx.x], scheduler);
}

} // namespace emulator
