// Launches over several rows give what a plain loop gives, whatever the pitches and overlaps, and choose their threads.
// RUN: %clang -O2 -march=native -fopenmp %s -o %t && env OMP_NUM_THREADS=4 %t
// RUN: %clang -O1 -fsanitize=address -fopenmp %s -o %t && env OMP_NUM_THREADS=4 %t
// RUN: %clang -O2 -fopenmp -mllvm '-kerf-passes=kerf-cpu<stream-bytes=64>' %s -o %t && env OMP_NUM_THREADS=4 %t
#include <assert.h>
#include <kerf.h>
#include <omp.h>
#include <string.h>

static uint8_t stamp(uint8_t v, uint32_t x, uint32_t y) { return 3 * v + x + 7 * y; }
KERF_KERNEL(uint8_t, stamp, uint8_t, KERF_X, KERF_Y);

typedef struct {
  union {
    const uint8_t *restrict promised;
    const uint8_t *behind;
  };
} source;

// Each element reads the one before it, which the launch has just written.
static uint8_t carry(uint8_t v, const source *s, uint32_t x) { return v + s->behind[x]; }
KERF_KERNEL(uint8_t, carry, uint8_t, KERF_PARAMS(source), KERF_X);

static void weigh(uint64_t *sum, uint8_t v, uint32_t x, uint32_t y) { *sum += v * (x + 1) * (y + 2); }
KERF_REDUCTION(uint64_t, moment, KERF_ACCUMULATOR(weigh, uint8_t, KERF_X, KERF_Y));

enum { SIZE = 1 << 14, MIDDLE = SIZE / 2, ROWS = 5 };
static uint8_t found[SIZE], expected[SIZE];

static void reset(void) {
  for (int i = 0; i < SIZE; ++i)
    found[i] = expected[i] = i * i >> 3;
}

static void check_rows(int width, int in_start, int in_pitch, int out_pitch) {
  kerf_range range = kerf_2d(width, ROWS);
  range.in[0].row = in_pitch, range.out.row = out_pitch, range.threads = 1;
  reset();
  uint64_t sum, expected_sum = 0;
  kerf_reduce(moment, range, &sum, found + in_start);
  kerf_map(stamp, range, found + MIDDLE, found + in_start);
  for (int y = 0; y < ROWS; ++y)
    for (int x = 0; x < width; ++x)
      weigh(&expected_sum, expected[in_start + y * in_pitch + x], x, y);
  for (int y = 0; y < ROWS; ++y)
    for (int x = 0; x < width; ++x)
      expected[MIDDLE + y * out_pitch + x] = stamp(expected[in_start + y * in_pitch + x], x, y);
  assert(sum == expected_sum && memcmp(found, expected, SIZE) == 0);
}

static int thread(uint8_t v) { return omp_get_thread_num(); }
KERF_KERNEL(int, thread, uint8_t);

static int slow_thread(uint8_t v) {
  for (volatile int i = 0; i < 100000; ++i)
    ;
  for (int i = 0; i < 100000; ++i)
    found[v] += omp_get_thread_num() > 100;
  return omp_get_thread_num();
}
KERF_KERNEL(int, slow_thread, uint8_t);

static void add(float *sum, float v) { *sum += v; }
KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));

static void check_threads(void) {
  int ids[64];
  static const uint8_t zeros[64];
  kerf_range range = kerf_1d(64);
  kerf_map(thread, range, ids, zeros);
  assert(ids[63] == 0);
  kerf_map(slow_thread, range, ids, zeros);
  assert(ids[63] == 3);
  range.threads = 2;
  kerf_map(thread, range, ids, zeros);
  assert(ids[0] == 0 && ids[63] == 1);

  static float values[300000];
  for (int i = 0; i < 300000; ++i)
    values[i] = 1.0f / (1 + i % 1000);
  for (size_t grain = 0; grain <= 1000; grain += 1000) {
    float sums[4];
    for (int threads = 0; threads < 4; ++threads) {
      range = kerf_1d(300000);
      range.threads = threads, range.grain = grain;
      kerf_reduce(total, range, &sums[threads], values);
      assert(sums[threads] == sums[0]);
    }
  }
}

int main(void) {
  static const int widths[] = {1, 15, 16, 17, 100, 255, 256, 300};
  for (int *width = (int *)widths; width < widths + 8; ++width)
    // Apart, side by side, in place, crossing, upside down and one element off.
    for (int shift = -1; shift <= 1; ++shift) {
      check_rows(*width, 64 + shift, 700, 700);
      check_rows(*width, MIDDLE + *width + shift, 700, 700);
      check_rows(*width, MIDDLE + shift, 700, 700);
      check_rows(*width, MIDDLE + shift, 701, 700);
      check_rows(*width, MIDDLE - 800 + shift, 1100, 700);
      check_rows(*width, MIDDLE + 2800 + shift, -700, 700);
      check_rows(*width, MIDDLE + 1000 + shift, -700, -350);
    }

  reset();
  kerf_map_with(carry, &(source){.behind = found}, kerf_1d(500), found + 1, found + MIDDLE);
  for (int x = 0; x < 500; ++x)
    expected[x + 1] = expected[MIDDLE + x] + expected[x];
  assert(memcmp(found, expected, SIZE) == 0);
  check_threads();
}
