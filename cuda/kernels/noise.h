// The noise estimate.
#pragma once
#include "prelude.h"
#include "formula/noise.h"

// All threads fetch a row of MEASURED_BLOCKS blocks, and then one thread for each measures it in registers.
KERNEL(bin_noise, NoiseEstimation, 8 * MEASURED_BLOCKS) {
  __shared__ float samples[MEASURED_BLOCKS][64 + 1]; // the odd length spreads a lane's block over the banks
  int spacing = job.spacing, left = own_tile().column * MEASURED_BLOCKS * spacing,
      top = own_tile().row * spacing;
  for (int row = 0, block = thread_index() / 8, column = thread_index() % 8; row < 8; row++)
    if (left + block * spacing + 8 <= job.in.width)
      samples[block][8 * row + column] = load_sample(&job.in, left + block * spacing + column, top + row);
  __syncthreads();
  if (thread_index() >= MEASURED_BLOCKS || left + thread_index() * spacing + 8 > job.in.width)
    return;
  float block[64];
  UNROLL for (int i = 0; i < 64; i++) block[i] = samples[thread_index()][i];
  float ties = count_ties(block);
  BlockPower power = measure_block(block, 0);
  bin_block((NoiseHistogram *)memory_at(job.histogram), power.low, power.middle, power.high, ties);
}

// One block moves the histogram to shared memory, where one thread can walk it quickly.
KERNEL(reduce_noise, NoiseEstimation, THREADS) {
  __shared__ NoiseHistogram histogram;
  uint32_t *words = (uint32_t *)memory_at(job.histogram);
  for (int i = thread_index(); i < (int)sizeof histogram / 4; i += THREADS) {
    ((uint32_t *)&histogram)[i] = words[i];
    words[i] = 0;
  }
  __syncthreads();
  if (thread_index() == 0)
    *(Noise *)memory_at(job.out) = noise_from_histogram(&histogram);
}

// As bin_noise, for each block's mean with its twin and their difference.
// @op MeasureBlocks: tiles(job.Blocks(), C.MEASURED_BLOCKS, 1)
KERNEL(measure_blocks, BlockMeasurement, 8 * MEASURED_BLOCKS) {
  __shared__ float samples[2][MEASURED_BLOCKS][64 + 1];
  int spacing = job.spacing, across = (job.in.width - 8) / spacing + 1,
      first = own_tile().column * MEASURED_BLOCKS;
  int index = thread_index() / 8, column = thread_index() % 8;
  if (first + index < across) {
    int left = (first + index) * spacing, top = own_tile().row * spacing, twin_left = left, twin_top = top;
    if (job.before.addr)
      find_twin(&job, &twin_left, &twin_top);
    for (int row = 0; row < 8; row++) {
      float sample = samples[0][index][8 * row + column] = load_sample(&job.in, left + column, top + row);
      samples[1][index][8 * row + column] =
          job.before.addr ? load_sample(&job.before, twin_left + column, twin_top + row) - sample : 0;
    }
  }
  __syncthreads();
  if (thread_index() >= MEASURED_BLOCKS || first + thread_index() >= across)
    return;
  float *own = samples[0][thread_index()], *difference = samples[1][thread_index()];
  BlockStats &out = ((BlockStats *)memory_at(job.out))[own_tile().row * across + first + thread_index()];
  out.ties = count_ties(own);
  UNROLL for (int i = 0; i < 64; i++) own[i] += 0.5f * difference[i];
  remove_shift(difference, own);
  NO_UNROLL for (int k = 0; k < 2; k++) {
    float block[64], *powers = k ? out.change : out.power, share = k ? 0.5f : 1;
    UNROLL for (int i = 0; i < 64; i++) block[i] = samples[k][thread_index()][i];
    BlockPower power = measure_block(block, 1);
    powers[0] = share * power.low, powers[1] = share * power.middle, powers[2] = share * power.high;
    if (k)
      out.drift = square(block[0]) / 128;
    else
      out.mean = block[0] / 64;
  }
}
