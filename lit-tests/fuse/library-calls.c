// Calls that ordinary code makes, or that a compiler flag adds, carry nothing from stage to stage.
// DEFINE: %{fuses} = -c -Rpass=kerf %s -o %t.o 2>&1 | FileCheck %s
// RUN: %clang -O1 %{fuses}
// RUN: %clang -O1 -ffp-model=strict %{fuses}
// RUN: %clang -O1 -fsanitize=undefined %{fuses}
// RUN: %clang -O1 -fprofile-instr-generate %{fuses}
// CHECK: 'chain' fuses 4 stages

#include <assert.h>
#include <complex.h>
#include <kerf.h>
#include <math.h>

static float curve(float v) {
  assert(v >= 0);
  return lrintf(powf(v, 2.2f)) + 1;
}

static float spin(float v) {
  float complex z = v + I;
  return crealf(z * z);
}

KERF_KERNEL(float, curve, float);
KERF_KERNEL(float, spin, float);
KERF_FUSE(chain, curve, spin, curve, spin);
