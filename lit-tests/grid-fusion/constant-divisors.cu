// A plan's constant divisor folds where division is correctly rounded, and nowhere else.
// DEFINE: %{options} = -include %S/Inputs/dialects.h -O2 -S -emit-llvm %s -o -
// RUN: %clang %cuda %{options} | FileCheck %s --check-prefixes=CHECK,FOLDED
// RUN: %clang %hip %{options} | FileCheck %s --check-prefixes=CHECK,FOLDED
// RUN: %clang %cuda %{options} -fgpu-flush-denormals-to-zero | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: %clang %hip %{options} -fno-hip-fp32-correctly-rounded-divide-sqrt | FileCheck %s --check-prefixes=CHECK,KEPT
#include <kerf.h>

KERNEL void divide(const float *in, float *out, float divisor) { out[GLOBAL_ID(0)] = in[GLOBAL_ID(0)] / divisor + 1; }

// CHECK-LABEL: define {{.*}} @halve(
// FOLDED:      [[QUOTIENT:%.*]] = fmul contract float %{{.*}}, 5.000000e-01
// FOLDED-NEXT: call {{.*}}float asm {{.*}}(float [[QUOTIENT]])
// KEPT:        fdiv contract float %{{.*}}, %
KERF_PLAN("halve = divide(x, y, 2.0)");
