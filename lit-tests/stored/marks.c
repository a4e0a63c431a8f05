// Stored marks compile, and the launches stored with them give what plain loops give.
// RUN: %clang -w -O0 %S/Inputs/marks-1.ll %s -o %t && %t
// RUN: %clang -w -O2 %S/Inputs/marks-1.ll %s -o %t && %t
// RUN: %opt -passes='kerf-cpu,default<O2>' %S/Inputs/marks-1.ll -o %t.bc && clang -w %t.bc %s -o %t && %t
// RUN: %clang -w -O0 %S/Inputs/marks-2.ll %s -o %t && %t
// RUN: %clang -w -O2 %S/Inputs/marks-2.ll %s -o %t && %t

#include <assert.h>

typedef struct {
  int gain;
} settings;

void run_ramp(int *out, const int *in, int n, settings with);
void run_total(int *result, const int *in, int n);
void run_spread(long *result, const int *in, int n);
void run_energy(int *result, const int *in, int n);

// Enough for a reduction to be cut into parts, which its combiner then joins.
enum { MOST = 300007 };
static int in[MOST], out[MOST];

static void check(int n) {
  int total = 0, energy = 0, least = in[0], most = in[0], result;
  run_ramp(out, in, n, (settings){3});
  for (int i = 0; i < n; ++i) {
    assert(out[i] == 3 * in[i] + i);
    total += in[i];
    energy += in[i] * in[i];
    least = in[i] < least ? in[i] : least;
    most = in[i] > most ? in[i] : most;
  }
  run_total(&result, in, n);
  assert(result == total);
  run_energy(&result, in, n);
  assert(result == energy);
  long spread;
  run_spread(&spread, in, n);
  assert(spread == most - least);
}

int main(void) {
  for (int i = 0; i < MOST; ++i)
    in[i] = 5 + i * 37 % 61;
  in[MOST - 2] = 900;
  check(1);
  check(77);
  check(MOST);
}
