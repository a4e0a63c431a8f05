// Each reason for a plain loop, beside a near miss that is tuned.
// RUN: %clang -O2 -mavx2 -g -c -Rpass=kerf -Rpass-missed=kerf -fno-caret-diagnostics %s -o %t.o 2>&1 | FileCheck %s
// RUN: %clang -O0 -c -Rpass-missed=kerf %s -o %t.o 2>&1 | FileCheck --check-prefix=OFF %s
// OFF: 'by_global' gets a plain loop: optimisation is off

#include <kerf.h>
#include <math.h>

float gain, last, *table;
volatile float port;

static float by_global(float v) { return v * gain; }
KERF_KERNEL(float, by_global, float);
// CHECK: remarks.c:[[@LINE-1]]:1: remark: 'by_global' gets a vector loop

static float records(float v) { return last = v; }
KERF_KERNEL(float, records, float);
// CHECK: remarks.c:[[@LINE-2]]:{{.*}} 'records' gets a plain loop: it writes the global 'last'

static float looks_up(int v) { return table[v]; }
KERF_KERNEL(float, looks_up, int);
// CHECK: 'looks_up' gets a plain loop: it reads memory that may be its output

static float polls(float v) { return v + port; }
KERF_KERNEL(float, polls, float);
// CHECK: 'polls' gets a plain loop: it writes the global 'port'

static float roots(float v) { return sqrtf(v); }
KERF_KERNEL(float, roots, float);
// CHECK: 'roots' gets a plain loop: it writes errno {{.*}} 'sqrtf'; include <kerf/math.h>

static float picks(int v) {
  float choices[4] = {v, 2 * v, 3 * v, 5 * v};
  return choices[v & 3];
}
KERF_KERNEL(float, picks, int);
// CHECK: 'picks' gets a plain loop: it indexes a local array

static float powers(float v) {
  float terms[4] = {v};
  for (int i = 1; i < 4; ++i)
    terms[i] = terms[i - 1] * v;
  return terms[3];
}
KERF_KERNEL(float, powers, float);
// CHECK: 'powers' gets a vector loop

static int steps(int v) {
  int count = 0;
  for (; v > 1; ++count)
    v = v & 1 ? 3 * v + 1 : v / 2;
  return count;
}
KERF_KERNEL(int, steps, int);
// CHECK: 'steps' runs in 16 vector lanes

static int divisor(int a, int b) { return b ? divisor(b, a % b) : a; }
KERF_KERNEL(int, divisor, int, int);
// CHECK: 'divisor' gets a plain loop: it calls 'divisor', which is noinline, recursive

static int least_factor(int v) {
  int factor = 2;
  while (v % factor)
    ++factor;
  return factor;
}
KERF_KERNEL(int, least_factor, int);
// CHECK: 'least_factor' gets a plain loop: its gathers, divisions or branches would cost more in vector lanes

static int ratio(int a, int b) { return a / b; }
KERF_KERNEL(int, ratio, int, int);
// CHECK: 'ratio' works one element at a time where it divides integers by a variable

static float softly(float v) { return __builtin_elementwise_exp(v); }
KERF_KERNEL(float, softly, float);
// CHECK: 'softly' works one element at a time where it calls 'expf'; include <kerf/math.h>

typedef struct {
  const float *open, *restrict promised;
} tables;
static float open(int v, const tables *t) { return t->open[v]; }
static float promised(int v, const tables *t) { return t->promised[v]; }
KERF_KERNEL(float, open, int, KERF_PARAMS(tables));
KERF_KERNEL(float, promised, int, KERF_PARAMS(tables));
// CHECK: 'open' gets a plain loop: it reads memory that may be its output; if it is not, make that pointer a restrict
// CHECK: 'promised' gets a vector loop

__attribute__((noinline)) static float apart(float v) { return -v; }
KERF_KERNEL(float, apart, float);
// CHECK: 'apart' gets a plain loop: it calls 'apart', which is noinline

static void add(float *sum, float v) { *sum += v; }
static void noisy(float *sum, const float *other) { last = *sum += *other; }
KERF_REDUCTION(float, quiet_sum, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(float, noisy_sum, KERF_ACCUMULATOR(add, float), KERF_COMBINER(noisy));
// CHECK: 'quiet_sum' accumulates in 32 lanes
// CHECK: 'noisy_sum' gets a plain loop: in its combiner, it writes the global 'last'

typedef int few[16], many[4096];
static void count_few(few *bins, int v) { ++(*bins)[v & 15]; }
static void count_many(many *bins, int v) { ++(*bins)[v & 4095]; }
static void join_few(few *bins, const few *other) {}
static void join_many(many *bins, const many *other) {}
KERF_REDUCTION(few, few_bins, KERF_ACCUMULATOR(count_few, int), KERF_COMBINER(join_few));
KERF_REDUCTION(many, many_bins, KERF_ACCUMULATOR(count_many, int), KERF_COMBINER(join_many));
// CHECK: 'few_bins' accumulates in 4 copies
// CHECK: 'many_bins' gets a plain loop: its accumulator has more than 8192 bytes
