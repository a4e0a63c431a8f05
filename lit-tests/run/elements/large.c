// Elements of the largest size, in a chain, need no more stack than a plain loop: 7 MiB without optimisation.
// RUN: %clang -O0 %s -o %t && sh -c 'ulimit -s 6144 && %t' | FileCheck %s
// RUN: %clang -O2 %s -o %t && sh -c 'ulimit -s 6144 && %t' | FileCheck %s
// CHECK: 3 15

#include <kerf.h>

enum { SAMPLES = 1 << 18 };

typedef struct {
  float at[SAMPLES];
} frame;

static frame blend(frame a, frame b, frame c) {
  for (int i = 0; i < SAMPLES; ++i)
    a.at[i] += b.at[i] + c.at[i];
  return a;
}

static frame lift(frame a) {
  for (int i = 0; i < SAMPLES; ++i)
    a.at[i] += 1;
  return a;
}

KERF_KERNEL(frame, blend, frame, frame, frame);
KERF_KERNEL(frame, lift, frame);
KERF_FUSE(raised, blend, lift, lift, lift, lift, lift, lift);

static frame frames[2];

int main(void) {
  frames[1].at[9] = 1;
  kerf_map(blend, kerf_1d(2), frames, frames, frames, frames);
  printf("%g ", frames[1].at[9]);
  kerf_map(raised, kerf_1d(2), frames, frames, frames, frames);
  printf("%g\n", frames[1].at[9]);
}
