// A minimum that starts at +0 stays +0 when it meets -0. The machine's own minimum would give -0.
// RUN: %clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78 -ffreestanding -nogpulib -O2 -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=min.f32
// CHECK: .entry least
// RUN: %clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a -ffreestanding -nogpulib -O2 -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=AMD --implicit-check-not=v_min_f32
// AMD: least:

#include <kerf.h>

static void lower(float *m, float v) {
  if (v < *m)
    *m = v;
}
KERF_REDUCTION(float, least, KERF_ACCUMULATOR(lower, float));
