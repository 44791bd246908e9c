// Samples that straddle the lanes of a vector: RGB's every third byte, and v210's 10 bits, three to a word.
// Vectors touch only words that lie between a run's first sample and its last; each function returns how many
// samples they reached, and leaves the rest to its caller.
#pragma once
#include "formula/sample.h"

// Sample i of a run is slot first + i·step, where each 32-bit word has that many slots of that many bits.
typedef struct {
  uint8_t *words;
  int first, step, slots, bits;
} Packing;

FORMULA Packing third_bytes(const Plane *plane, int x, int y) {
  return (Packing){row_at(plane, y) + 3 * x, 0, 3, 4, 8};
}

FORMULA Packing ten_bits(const Plane *plane, int x, int y, int step) {
  int at = x * step + plane->shift;
  return (Packing){row_at(plane, y) + at / 3 * 4, at % 3, step, 3, 10};
}

// Exact for a divisor up to 4 and numbers from 0 to a few thousand.
FORMULA ints divide_small(ints numbers, int divisor) { return numbers * (65535 / divisor + 1) >> 16; }

FORMULA ints pick_lanes(const void *from, ints lanes) {
  return (ints)permute(load(from), lanes & (LANES - 1));
}

// The words before the one that holds the run's last sample.
FORMULA int inner_words(Packing p, int n) { return (p.first + (n - 1) * p.step) / p.slots; }

FORMULA int load_packed(float *out, Packing p, int n) {
  int vectors = p.step > p.slots ? 2 : 1, i = 0;
  for (int word; (word = (p.first + i * p.step) / p.slots) + vectors * LANES <= inner_words(p, n);
       i += LANES) {
    ints slot = lane_numbers() * p.step + (p.first + i * p.step - word * p.slots),
         lane = divide_small(slot, p.slots);
    ints words = pick_lanes(p.words + 4 * word, lane);
    if (vectors > 1)
      words = (ints)choose(lane < LANES, (real)words, (real)pick_lanes(p.words + 4 * (word + LANES), lane));
    store(out + i, to_real(words >> (slot - lane * p.slots) * p.bits & ((1 << p.bits) - 1)));
  }
  return i;
}

// A word holds at most two of a run's samples. `codes` is readable for two vectors past the run.
FORMULA int store_packed(Packing p, int n, const int32_t *codes) {
  int word = 0;
  for (; word + LANES <= inner_words(p, n); word += LANES) {
    int i = (word * p.slots - p.first + p.step - 1) / p.step;
    ints start = lane_numbers() * p.slots + (word * p.slots - p.first - i * p.step);
    ints words = (ints)load(p.words + 4 * word), lane = divide_small(start + (p.step - 1), p.step);
    for (int k = 0; k < (p.step < p.slots ? 2 : 1); k++, lane += 1) {
      ints slot = lane * p.step - start, code = pick_lanes(codes + i, lane);
      if (p.step < p.slots)
        code = (ints)choose(lane < LANES, (real)code, (real)pick_lanes(codes + i + LANES, lane));
      ints held = (slot < p.slots) & (lane >= 0), shift = (slot & held) * p.bits;
      typedef uint32_t bits __attribute__((vector_size(4 * LANES)));
      ints mask = (ints)((bits)(held & ((1 << p.bits) - 1)) << (bits)shift);
      words = (words & ~mask) | ((ints)((bits)code << (bits)shift) & mask);
    }
    store(p.words + 4 * word, (real)words);
  }
  return word ? (word * p.slots - p.first + p.step - 1) / p.step : 0;
}
