// The noise survey.
#pragma once
#include "prelude.h"
#include "formula_noise.h"

// All threads fetch a row of SURVEY_BLOCKS blocks, and then one thread for each measures it in registers.
KERNEL(tally_noise, NoiseSurvey, 8 * SURVEY_BLOCKS) {
  __shared__ float samples[SURVEY_BLOCKS][64 + 1]; // the odd length spreads a lane's block over the banks
  int spacing = job.spacing, left = own_tile().column * SURVEY_BLOCKS * spacing,
      top = own_tile().row * spacing;
  for (int row = 0, block = thread_index() / 8, column = thread_index() % 8; row < 8; row++)
    if (left + block * spacing + 8 <= job.in.width)
      samples[block][8 * row + column] = load_sample(&job.in, left + block * spacing + column, top + row);
  __syncthreads();
  if (thread_index() >= SURVEY_BLOCKS || left + thread_index() * spacing + 8 > job.in.width)
    return;
  float block[64];
  UNROLL for (int i = 0; i < 64; i++) block[i] = samples[thread_index()][i];
  BlockPower power = measure_block(block);
  tally_block((NoiseTally *)memory_at(job.tally), power.low, power.middle, power.high, power.ties);
}

// One block moves the tally to shared memory, where one thread can walk it quickly.
KERNEL(conclude_survey, NoiseSurvey, THREADS) {
  __shared__ NoiseTally tally;
  uint32_t *words = (uint32_t *)memory_at(job.tally);
  for (int i = thread_index(); i < (int)sizeof tally / 4; i += THREADS) {
    ((uint32_t *)&tally)[i] = words[i];
    words[i] = 0;
  }
  __syncthreads();
  if (thread_index() == 0)
    *(Noise *)memory_at(job.out) = conclude_noise(&tally, job.sigma);
}

// As tally_noise, with a second thread for each block's difference from its twin.
KERNEL(measure_blocks, BlockSurvey, 8 * SURVEY_BLOCKS) {
  __shared__ float samples[2 * SURVEY_BLOCKS][64 + 1];
  int spacing = job.spacing, across = (job.in.width - 8) / spacing + 1,
      first = own_tile().column * SURVEY_BLOCKS;
  int index = thread_index() / 8, column = thread_index() % 8;
  if (first + index < across) {
    int left = (first + index) * spacing, top = own_tile().row * spacing, twin_left = left, twin_top = top;
    if (job.before.addr)
      find_twin(&job, &twin_left, &twin_top);
    for (int row = 0; row < 8; row++) {
      float sample = samples[index][8 * row + column] = load_sample(&job.in, left + column, top + row);
      samples[SURVEY_BLOCKS + index][8 * row + column] =
          job.before.addr ? load_sample(&job.before, twin_left + column, twin_top + row) - sample : 0;
    }
  }
  __syncthreads();
  index = first + thread_index() % SURVEY_BLOCKS;
  if (thread_index() >= 2 * SURVEY_BLOCKS || index >= across)
    return;
  float block[64];
  UNROLL for (int i = 0; i < 64; i++) block[i] = samples[thread_index()][i];
  BlockPower power = measure_block(block);
  Block &out = ((Block *)memory_at(job.out))[own_tile().row * across + index];
  if (thread_index() < SURVEY_BLOCKS)
    out.mean = block[0] / 8, out.ties = power.ties, out.power[0] = power.low, out.power[1] = power.middle,
    out.power[2] = power.high;
  else
    out.change[0] = power.low / 2, out.change[1] = power.middle / 2, out.change[2] = power.high / 2,
    out.drift = square(block[0]) / 2;
}
