// KERF_FUSED in each kind of build, its prototype, and what a plan leaves alone.
// REQUIRES: cuda-toolkit, llvm22
// RUN: %clang %with-cuda -O2 --cuda-device-only -S %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %clang %with-cuda -O2 --cuda-device-only -S %s -o - -DKERF_NO_LAUNCH_CHECKS | not grep __assertfail
// RUN: %clang %with-cuda -O2 -fgpu-rdc -c %s -o %t.o
// RUN: %clang %hip -O2 -S -include %S/Inputs/dialects.h %s -o - | FileCheck %s --check-prefix=AMD
// RUN: %clang %hip -O0 -fgpu-rdc -c -include %S/Inputs/dialects.h %s -o %t.bc
// RUN: not %clang %with-cuda --cuda-device-only -S %s -o %t.bad -DSWAPPED 2>&1 | FileCheck %s --check-prefix=SWAPPED
// RUN: not %clang %with-cuda --cuda-device-only -S %s -o %t.bad -DRETYPED 2>&1 | FileCheck %s --check-prefix=RETYPED
#include <kerf/plan.h>

#ifndef GLOBAL_ID
#define GLOBAL_ID(d) (blockIdx.x * blockDim.x + threadIdx.x)
#endif
#define ENTRY __attribute__((global)) void

struct Table {
  float k[600];
};

template <int N> ENTRY weigh(const float *x, float *y, Table table) {
  y[GLOBAL_ID(0)] = N * x[GLOBAL_ID(0)] * table.k[GLOBAL_ID(0) % 600];
}
ENTRY shift(const float *x, float *y) { y[GLOBAL_ID(0)] = x[GLOBAL_ID(0)] + 1; }

// The table stays in the parameters.
// CHECK-LABEL: .entry _Z5fusedPKf5TablePf(
// CHECK-NOT:   .local
// CHECK:       __assert
// AMD:         .amdhsa_kernel _Z5fusedPKf5TablePf
KERF_FUSED(fused, (const float *x, Table c, float *y), "weigh<2>(x, t, c); shift(t, y); temp t", weigh<2>);

#if defined SWAPPED
// SWAPPED: parameter 1 of the prototype is 'float *y', not 'x'; the plan's parameters are (const float *x, float *y)
KERF_FUSED(swapped, (float *y, const float *x), "shift(x, t); shift(t, y); temp t");
#elif defined RETYPED
// RETYPED: the prototype has 'int *y', but 'shift' (stage 2) takes float*
KERF_FUSED(retyped, (const float *x, int *y), "shift(x, t); shift(t, y); temp t");
#endif
