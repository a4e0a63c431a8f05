// Each mistake is a compile error that names it, in C and in C++.
// RUN: %clang -Wall -Wextra -Werror -fsyntax-only %s && %clang -x c++ -Wall -Wextra -Werror -fsyntax-only %s
// RUN: not %clang -DWRONG -ferror-limit=0 -fsyntax-only %s 2>&1 | grep error: | FileCheck --check-prefixes=CHECK,C %s
// RUN: not %clang -DWRONG -ferror-limit=0 -fsyntax-only -x c++ %s 2>&1 | grep error: | FileCheck %s

// RUN: not clang -I %root/include -c %s -o %t.o 2>&1 | FileCheck --check-prefix=PLUGIN %s
// RUN: not clang -I %root/include -O2 -c %s -o %t.o 2>&1 | FileCheck --check-prefix=PLUGIN %s
// PLUGIN: error: {{.*}}this file uses kerf.h, so compile it with -fpass-plugin=libkerf.so

// RUN: not %clang -mllvm -kerf-passes=kerf-expand -c %s -o %t.o 2>&1 | FileCheck --check-prefix=ORDER %s

#include <kerf.h>

typedef struct {
  float gain;
} analogue;

typedef struct {
  int gain;
} digital;

static float twice(float v) { return 2 * v; }
static int rounded(float v) { return (int)v; }
static float by_float(float v, const analogue *k) { return v * k->gain; }
static float by_int(float v, const digital *k) { return v * (float)k->gain; }
static void add(float *sum, float v) { *sum += v; }

KERF_KERNEL(float, twice, float);
KERF_KERNEL(int, rounded, float);
KERF_KERNEL(float, by_float, float, KERF_PARAMS(analogue));
KERF_KERNEL(float, by_int, float, KERF_PARAMS(digital));
KERF_REDUCTION(float, sum, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(float, trailing_comma, KERF_ACCUMULATOR(add, float), );
KERF_FUSE(chain, twice, by_float, twice, sum);
// ORDER: mistakes.c:[[@LINE-1]]:1: error: kerf-expand: the plan 'chain' is not fused yet; run kerf-fuse first

#ifdef WRONG
static float halve(float v) { return v / 2; }
KERF_KERNEL(float, halve, double);
// CHECK: 'halve' does not have the type that KERF_KERNEL lists

KERF_REDUCTION(float, bare, KERF_ACCUMULATOR(add, float), add);
// CHECK: 'add' needs its role around it

KERF_REDUCTION(float, odd, KERF_ACCUMULATOR(add, float), KERF_COMBINER(add));
// C: 'add' does not have the type that its role needs

static float look_up(int v, const float *table) { return table[v]; }
KERF_KERNEL(float, look_up, int, KERF_PARAMS(float));
// CHECK: a launch copies one 'float', so KERF_PARAMS needs a plain struct

KERF_FUSE(mismatch, rounded, twice);
// CHECK: type mismatch: 'twice' must take one input, of the type that 'rounded' returns

KERF_FUSE(early, sum, twice);
// CHECK: 'sum' is a reduction, so it must be the last stage

KERF_FUSE(clash, by_float, by_int);
// CHECK: {{share one KERF_PARAMS type|incompatible operand types}}
#endif

void launch(float *floats, int *ints, const float *constant, const analogue *k) {
  kerf_map(rounded, kerf_1d(1), ints, constant);
  kerf_reduce_with(chain, k, kerf_1d(1), floats, constant);
#ifdef WRONG
  kerf_map(twice, kerf_1d(1), floats, ints);
  // CHECK: the inputs (ints) do not have the element types that 'twice' takes
  kerf_map(twice, kerf_1d(1), floats, floats, floats);
  // CHECK: the inputs (floats, floats) do not have the element types that 'twice' takes
  kerf_map(twice, kerf_1d(1), ints, floats);
  // CHECK: 'ints' does not point to the type that 'twice' gives
  kerf_map(twice, kerf_1d(1), constant, floats);
  // CHECK: 'constant' does not point to the type that 'twice' gives
  kerf_map(by_float, kerf_1d(1), floats, floats);
  // CHECK: 'by_float' takes parameters, so launch it with kerf_map_with
  kerf_map_with(by_float, ints, kerf_1d(1), floats, floats);
  // CHECK: these are not the parameters that 'by_float' takes
  kerf_map(sum, kerf_1d(1), floats, floats);
  // CHECK: 'sum' needs the other launch
#endif
}
