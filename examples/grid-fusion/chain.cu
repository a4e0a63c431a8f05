// Four CUDA kernels as they would be written anyway, and two plans that fuse them. No CUDA toolkit is needed:
//
//   clang -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 -O2 -S \
//       -fpass-plugin=target/release/libkerf.so -Iinclude -Rpass=kerf examples/grid-fusion/chain.cu
#include <kerf/plan.h>

#ifndef __global__
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#endif

__global__ void scale(const float *in, float *out, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = factor * in[i];
}

__global__ void bias(const float *in, float *out, float amount, int n) {
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n)
    return;
  out[i] = in[i] + amount;
}

__global__ void relu(const float *__restrict__ in, float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i] > 0 ? in[i] : 0;
}

__global__ void square(const float *in, float *out, int n) {
  unsigned long long i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
  if ((long long)i < n)
    out[i] = in[i] * in[i];
}

// Both become kernels (x, a, n, y). The second is launched with a quarter of the blocks, rounded up.
KERF_PLAN("fused = scale(x, t, a, n); bias(t, u, -0.5, n); relu(u, v, n); square(v, y, n); temp t, u, v");
KERF_PLAN("fused_wide = scale(x, t, a, n); bias(t, u, -0.5, n); relu(u, v, n); square(v, y, n);"
          "temp t, u, v; coarsen 4");
