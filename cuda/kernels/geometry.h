// What the kernels and the Go code that launches them must agree on.
#pragma once
#include <stdint.h>
#include "steps_gen.h"

enum {
  THREADS = 256, // in most blocks
  WARPS = THREADS / 32,

  COPY_BYTES = 16,      // a thread copies, in a tile of 32 × WARPS threads
  PLAIN_SIDE = 32,      // of the tiles of kernels that need no neighbors
  MEASURED_BLOCKS = 16, // 8×8 blocks that a block of eight times as many threads measures
  WINDOW_COLUMNS = 64,  // of a tile with its halo
  TV_ROWS = 48,         // the same, for SmoothTV
  LINEAR_ROWS = 48,     // and for the kernels that hold three windows
  FLOW_ROWS = 40,       // and for Refine, which holds four
  SMALL_FLOW_ROWS = 24, // for Refine up to COARSE_SAMPLES, where the tiles are too few to fill a card
  COARSE_SAMPLES = 256 * 144,
  PROJECTED_RUN = 8192,   // samples of one row that a warp multiplies
  ACCUMULATION_SIDE = 48, // of its tiles, without their halo
  DCT_COLUMNS = 124,      // of a tile of FilterDCT
  DCT_ROWS = 32,
  RESTRICTION_HALO = 2, // one sample for the neighbors, and one to stay even
  FRONT_LANES = 32,     // the most rows in the window of a wavefront
  FRONT_SPAN = 32,      // diagonals of it that a block holds at once
};

// One operation of a program. Its tiles have the tickets from `first` to before `end`.
typedef struct {
  uint32_t kind, columns, first, end;
  uint32_t job, job_words; // where its job lies, in 32-bit words from the program's start
} Step;

enum { MAX_STEPS = THREADS, MAX_JOB_WORDS = THREADS };

// The start of a program in device memory. Its steps follow, and then their jobs.
typedef struct {
  uint32_t started, finished; // tiles
  uint32_t steps, tiles;
} ProgramHead;

typedef struct {
  uintptr_t head;
} Program;
