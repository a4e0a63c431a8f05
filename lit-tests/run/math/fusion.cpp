// Math gives an element the same bits fused or not, in any form of loop, and on any number of threads.
// RUN: %clang -O2 -march=native -fopenmp %s -lm -lstdc++ -o %t -Rpass=kerf 2>&1 | FileCheck %s && %t
// RUN: %clang -O0 -fopenmp %s -lm -lstdc++ -o %t && %t
// RUN: %clang -O1 -fsanitize=address -fopenmp %s -lm -lstdc++ -o %t && %t
#include <kerf.h>
#include <kerf/math.h>

#include <cassert>
#include <cmath>
#include <cstring>
#include <vector>

static float wave(float v) { return std::sin(v) * std::exp(-v / 100); }
static float level(float v) { return v > 0.01f ? std::log(v) : std::lround(100 * v); }
KERF_KERNEL(float, wave, float);
KERF_KERNEL(float, level, float);
KERF_FUSE(both, wave, level);
// CHECK-DAG: 'both' runs in {{[0-9]+}} vector lanes

// With a side effect, it runs one element at a time.
static int calls;
static float counted(float v) { return ++calls, wave(v); }
KERF_KERNEL(float, counted, float);

struct histogram {
  unsigned bins[256];
};
static void add(float *sum, float v) { *sum += v; }
static void tally(histogram *counts, float v) { ++counts->bins[__builtin_bit_cast(unsigned, v) & 255]; }
static void smooth(float *mean, float v) { *mean = 0.5f * *mean + v; }
KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(histogram, low_bytes, KERF_ACCUMULATOR(tally, float));
KERF_REDUCTION(float, recent, KERF_ACCUMULATOR(smooth, float));
KERF_FUSE(wave_total, wave, total);
KERF_FUSE(wave_bytes, wave, low_bytes);
KERF_FUSE(wave_recent, wave, recent);
// CHECK-DAG: 'wave_total' accumulates in 32 lanes
// CHECK-DAG: 'wave_bytes' accumulates in 4 copies, fed by a vector loop
// CHECK-DAG: 'wave_recent' accumulates in order, fed by a vector loop

#define EXPECT_SAME(type, fused, last)                                                                                 \
  do {                                                                                                                 \
    type one, other;                                                                                                   \
    kerf_reduce(fused, range, &one, in.data());                                                                        \
    kerf_reduce(last, kerf_1d(n), &other, waves.data());                                                               \
    assert(memcmp(&one, &other, sizeof one) == 0);                                                                     \
  } while (0)

int main() {
  for (size_t n : {1, 15, 100, 1027, 200003})
    for (size_t threads : {1, 3}) {
      std::vector<float> in(n), waves(n), expected(n), found(n);
      for (size_t i = 0; i < n; ++i)
        in[i] = i % 977 * 0.37f;
      kerf_range range = kerf_1d(n);
      kerf_map(wave, range, waves.data(), in.data());
      kerf_map(level, range, expected.data(), waves.data());
      range.threads = 1;
      kerf_map(counted, range, found.data(), in.data());
      assert(found == waves);
      range.threads = threads;
      kerf_map(both, range, found.data(), in.data());
      assert(found == expected);
      EXPECT_SAME(float, wave_total, total);
      EXPECT_SAME(histogram, wave_bytes, low_bytes);
      EXPECT_SAME(float, wave_recent, recent);
    }
}
