// With HIP's own headers, launches on a stream and KERF_FUSED compile for both halves.
// REQUIRES: hip-headers, llvm22
// DEFINE: %{compile} = %clang -x hip --offload-arch=gfx90a --rocm-path=%rocm -nogpulib -Wall -Werror %s
// RUN: %{compile} -O2 --cuda-device-only -S -o - | FileCheck %s
// RUN: %{compile} -O0 --cuda-device-only -S -o - | FileCheck %s
// RUN: %{compile} -O2 --cuda-host-only -S -o - | FileCheck %s --check-prefix=HOST
// RUN: %{compile} -O2 -fgpu-rdc -c -o %t.o

#define __AMDGCN_WAVEFRONT_SIZE 64 // Older headers expect clang to define it.
#include <hip/hip_runtime.h>

#include <kerf.hpp>

static KERF_FUNCTION float twice(float v) { return 2 * v; }
static KERF_FUNCTION void add(float *sum, float v) { *sum += v; }
KERF_KERNEL(float, twice, float);
KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));
KERF_FUSE(doubled_total, twice, total);

__global__ void raise(const float *x, float *y) {
  int i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  y[i] = x[i] + 1;
}
KERF_FUSED(raise_twice, (const float *x, float *y), "raise(x, t); raise(t, y); temp t; block 64");

// CHECK-DAG: .amdhsa_kernel {{.*}}raise_twice
// CHECK-DAG: .amdhsa_kernel {{.*}}kerf_entry_{{.*}}twice_kerf_expand
// CHECK-DAG: .amdhsa_kernel {{.*}}kerf_entry_{{.*}}doubled_total_kerf_expand
// CHECK-DAG: .amdhsa_kernel {{.*}}kerf_entry_{{.*}}plan
// HOST-DAG:  hipMallocAsync
// HOST-DAG:  hipLaunchKernel
bool launch(hipStream_t stream, float *x, float *y, float *sum, float k) {
  raise_twice<<<4, 64, 0, stream>>>(x, y);
  return kerf_map_on(stream, twice, kerf_1d(256), y, y) == hipSuccess &&
         kerf_reduce_on(stream, doubled_total, kerf_1d(256), sum, y) == hipSuccess &&
         kerf::reduce(
             kerf::on(stream), sum, k, [k](float &s, float v) { s += k * v; }, kerf::view(y, 256)) == hipSuccess;
}
