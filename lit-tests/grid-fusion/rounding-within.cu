// A stage rounds in the fused kernel as it does alone, although more is known of its arguments there.
// RUN: %clang %cuda -include %S/Inputs/dialects.h -O2 -S %s -o - | FileCheck %s
// REQUIRES: llvm22
#include <kerf.h>

// One of the two products is left unrounded. Alone, it is that of x, which is read first.
// CHECK-LABEL: .entry blend(
// CHECK:       ld.global.b32 [[X:%r[0-9]+]]
// CHECK:       fma.rn.f32 {{.*}}[[X]],
KERNEL void blend(const float *x, const float *t, float *out, float a, float b) {
  int i = GLOBAL_ID(0);
  out[i] = a * x[i] + b * t[i];
}

KERNEL void increment(const float *in, float *out) { out[GLOBAL_ID(0)] = in[GLOBAL_ID(0)] + 1; }

// Here t is ready long before x, and a doubling would be no product at all.
// CHECK-LABEL: .entry late(
// CHECK:       add.f32 [[SUM:%r[0-9]+]], {{.*}}, 0f3F800000
// CHECK:       or.b32 [[T:%r[0-9]+]], [[SUM]],
// CHECK:       mul.f32 [[ROUNDED:%r[0-9]+]], {{.*}}[[T]]
// CHECK:       fma.rn.f32 {{.*}}, [[ROUNDED]];
KERF_PLAN("late = increment(z, t); blend(x, t, y, 2.0, b); temp t");

// A constant still decides branches, and so what the proof has to consider.
// CHECK-LABEL: .entry sharp(
KERNEL void blur(const float *in, float *out, float sigma) {
  int i = GLOBAL_ID(0), radius = __builtin_ceilf(3 * sigma);
  out[i] = in[i + radius];
  if (sigma > 0)
    out[i] += in[i - 1];
}
KERF_PLAN("sharp = increment(x, t); blur(t, y, 0.0); temp t");

// Two stages' guards on one float argument are still known to agree.
// CHECK-LABEL: .entry bright(
KERNEL void where(const float *mask, const float *in, float *out, float threshold) {
  int i = GLOBAL_ID(0);
  if (mask[i] > threshold)
    out[i] = in[i] * threshold;
}
KERF_PLAN("bright = where(m, x, t, k); where(m, t, y, k); temp t");
