// A GPU cannot run in order, so what is not proved is refused there, unless it takes its own data.
// DEFINE: %{compile} = %clang --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78 -ffreestanding -nogpulib \
// DEFINE:   -O2 -S %s -o %t.ptx
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=ASSUMED
// RUN: not %{compile} -DOTHER_TYPE 2>&1 | FileCheck %s --check-prefix=OTHER

#include <kerf.h>

static void add_length(float *norm, float v) { *norm = __builtin_sqrtf(*norm * *norm + v * v); }
KERF_REDUCTION(float, length, KERF_ACCUMULATOR(add_length, float));
// ASSUMED: gpu.c:[[@LINE-1]]:1: warning: kerf-combiner: cannot derive a combiner for reduction 'length'{{.*}}may be wrong

#ifdef OTHER_TYPE
// The sizes agree, so only the header can tell.
static void add_whole(float *norm, int v) { *norm = __builtin_sqrtf(*norm * *norm + v * v); }
KERF_REDUCTION(float, whole, KERF_ACCUMULATOR(add_whole, int));
// OTHER: error: {{.*}}'whole'{{.*}}its accumulator does not take just its own data; give the reduction a combiner
#endif
