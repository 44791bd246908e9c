// Many dependent operations in one launch. Coarse grids have so little work that a launch for each
// would cost more than the work does.
//
// A block takes a ticket, which names one tile of one step, and waits until all tiles of earlier steps
// are finished. Those have lower tickets, so running blocks hold them, and no order of scheduling can
// deadlock. It then takes the next ticket, until none is left.
#pragma once
#include "prelude.h"

// Calls run(kind, job, tile) for each of the block's tickets, with the job in shared memory.
template <class Run> FORMULA void run_program(Program program, Run run) {
  __shared__ uint32_t ticket;
  __shared__ Step step;
  __shared__ uint64_t job[MAX_JOB_WORDS / 2];
  ProgramHead *head = (ProgramHead *)memory_at(program.head);
  const Step *steps = (const Step *)(head + 1);
  if (thread_index() == 0)
    ticket = atomicAdd(&head->started, 1), step.end = 0;
  __syncthreads();
  while (ticket < head->tiles) {
    unsigned i = thread_index();
    if (ticket >= step.end) {
      __syncthreads();
      if (i < head->steps && steps[i].first <= ticket && ticket < steps[i].end)
        step = steps[i];
      __syncthreads();
      if (i < step.job_words / 2)
        job[i] = ((const uint64_t *)head)[step.job / 2 + i];
      if (i == 0) {
        while (poll(&head->finished) < step.first)
          continue;
        __threadfence();
      }
      __syncthreads();
    }

    unsigned index = ticket - step.first;
    run(step.kind, (const void *)job, Tile{int(index % step.columns), int(index / step.columns)});

    __syncthreads();
    if (i == 0) {
      __threadfence();
      atomicAdd(&head->finished, 1);
      ticket = atomicAdd(&head->started, 1);
    }
    __syncthreads();
  }
}
