// The lexicographic smoothers, in place in the job's `out`. A block is one worker of a
// compute.WavefrontSchedule.
#pragma once
#include "prelude.h"
#include "formula/seidel.h"

struct ScheduledRelaxation {
  Relaxation relaxation;
  WavefrontSchedule schedule;
  uintptr_t progress; // the next ticket, then each worker's finished steps; all zero between launches
};

// Calls step(worker, index) for each step of the block's worker. That is its ticket, so the block that
// it waits for has started.
template <class Step> FORMULA void run_schedule(const ScheduledRelaxation &job, Step step) {
  __shared__ unsigned ticket;
  unsigned *tickets = (unsigned *)memory_at(job.progress), *finished = tickets + 1;
  bool leader = thread_index() == 0;
  if (leader)
    ticket = atomicAdd(tickets, 1);
  __syncthreads();
  int worker = ticket, steps = job.schedule.steps;
  bool last = worker == job.schedule.workers - 1;
  for (int index = 0; index < steps; index++) {
    if (leader && worker > 0) {
      while ((int)poll(&finished[worker - 1]) < min_int(index + job.schedule.lead, steps))
        continue;
      __threadfence();
    }
    __syncthreads();
    step(worker, index);
    __syncthreads();
    if (leader && !last) {
      __threadfence();
      atomicAdd(&finished[worker], 1);
    }
  }
  // Each counter is cleared by its last reader.
  if (leader && worker > 0)
    atomicAnd(&finished[worker - 1], 0);
  if (leader && last)
    atomicAnd(tickets, 0);
}

// Other blocks write the approximation, so it must not come from this multiprocessor's cache.
FORMULA float fresh_or_zero(const Plane &u, int x, int y) {
  return is_inside(&u, x, y) ? *(const volatile float *)floats_at(&u, x, y) : 0;
}

FORMULA Weights weights_at(const Relaxation &job, int x, int y) {
  const System &s = job.system;
  Sides c = {float_or_zero(s.east, x - 1, y), float_or_zero(s.east, x, y), float_or_zero(s.south, x, y - 1),
             float_or_zero(s.south, x, y)};
  return seidel_weights(float_or_zero(s.mass, x, y), float_or_zero(s.rhs, x, y), c, job.omega);
}

// All threads prepare a run of a row, and one of them carries the west term along it.
KERNEL(sliding_window, ScheduledRelaxation, THREADS) {
  __shared__ float values[THREADS], west_weights[THREADS];
  const Plane &u = job.relaxation.out;
  run_schedule(
      job, [&](int, int window) __attribute__((always_inline)) {
        int i = thread_index();
        for (int y = window * job.schedule.window; y < min_int((window + 1) * job.schedule.window, u.height);
             y++) {
          float west = 0;
          for (int left = 0; left < u.width; left += THREADS) {
            int x = left + i;
            Weights w = weights_at(job.relaxation, x, y);
            west_weights[i] = w.west;
            values[i] =
                seidel_partial(w, job.relaxation.omega, fresh_or_zero(u, x, y), fresh_or_zero(u, x + 1, y),
                               fresh_or_zero(u, x, y + 1), fresh_or_zero(u, x, y - 1));
            __syncthreads();
            if (i == 0) {
              _Pragma("GCC unroll 16") for (int k = 0; k < THREADS; k++) {
                values[k] = west = fused(west_weights[k], west, values[k]);
              }
            }
            __syncthreads();
            if (x < u.width)
              float_at(u, x, y) = values[i];
          }
        }
      });
}

// FRONT_SPAN diagonals of a window, and what its sweeps reach around them. Each row lies one place
// further right than the row above, so a column is a diagonal. An odd width and five floats in Weights
// keep a warp's rows in different banks.
struct Front {
  static constexpr int ROWS = MAX_SWEEPS + FRONT_LANES + 1, COLUMNS = FRONT_SPAN + 2 * MAX_SWEEPS + 1;
  float u[ROWS][COLUMNS];
  Weights weights[ROWS][COLUMNS];
};

// Runs sweeps over a span of a window's diagonals. A warp is a sweep and a lane a row; each sweep is one
// row above the one before it, and two diagonals behind.
FORMULA void sweep_front(Front &front, const ScheduledRelaxation &job, int sweeps, int window, int span) {
  const Plane &u = job.relaxation.out;
  int rows = job.schedule.window, columns = FRONT_SPAN + 2 * sweeps;
  int top = window * rows - sweeps, left = span * FRONT_SPAN - 2 * sweeps + 1;
  for (int i = thread_index(); i < (sweeps + rows + 1) * columns; i += THREADS) {
    int r = i / columns, c = i % columns;
    front.u[r][c] = fresh_or_zero(u, left + c - r, top + r);
    front.weights[r][c] = weights_at(job.relaxation, left + c - r, top + r);
  }
  __syncthreads();
  int behind = sweeps - warp_index(), row = behind + lane_index();
  for (int c = 2 * behind - 1, end = c + FRONT_SPAN; c < end; c++) {
    if (behind > 0 && lane_index() < rows) {
      Weights w = front.weights[row][c];
      float partial = seidel_partial(w, job.relaxation.omega, front.u[row][c], front.u[row][c + 1],
                                     front.u[row + 1][c + 1], front.u[row - 1][c - 1]);
      front.u[row][c] = fused(w.west, front.u[row][c - 1], partial);
    }
    __syncthreads();
  }
  for (int i = columns + thread_index(); i < (sweeps + rows) * columns; i += THREADS) {
    int r = i / columns, c = i % columns;
    if (is_inside(&u, left + c - r, top + r))
      float_at(u, left + c - r, top + r) = front.u[r][c];
  }
  __syncthreads();
}

KERNEL(tiled_window, ScheduledRelaxation, THREADS) {
  __shared__ Front front;
  run_schedule(
      job, [&](int, int window) __attribute__((always_inline)) {
        for (int span = 0; span * FRONT_SPAN < job.schedule.diagonals; span++)
          sweep_front(front, job, 1, window, span);
      });
}

KERNEL(asynchronous, ScheduledRelaxation, THREADS) {
  __shared__ Front front;
  run_schedule(
      job, [&](int window, int span) __attribute__((always_inline)) {
        sweep_front(front, job, job.relaxation.sweeps, window, span);
      });
}
