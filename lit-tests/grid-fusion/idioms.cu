// What real CUDA programs write, with CUDA's own headers. Each idiom has a near miss.
// REQUIRES: cuda-toolkit, llvm22
// RUN: %verdicts toolkit %s %t.bc
#include <cassert>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define ID (int)(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void add(const float *x, float *y, int n) {
  if (ID < n)
    y[ID] = x[ID] + 1;
}

// FUSES: F1 = bounded(x, t); bounded(t, y); temp t => fused 2 stages
// REFUSES: F = too_wide(x, t); too_wide(t, y) => another work-item
__global__ void __launch_bounds__(256) bounded(const float *x, float *y) {
  y[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
}
__global__ void __launch_bounds__(512) too_wide(const float *x, float *y) {
  y[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
}
// REFUSES: F = bounded(x, y); block 512 => allow 256 work-items

// FUSES: F2 = flat(x, t, n, 1); flat(t, y, n, 1); temp t; coarsen 4 => must keep local_size(1) == 1
// REFUSES: F = flat(x, t, n, 2); flat(t, y, n, 1) => another work-item
// REFUSES: F = flat(x, t, n, 1); flat(t, y, n, 1); temp t; block 16, 16 => different work-items may touch
__global__ void flat(const float *x, float *y, int n, int step) {
  int i = (blockIdx.x + blockIdx.y * gridDim.x) * blockDim.x + threadIdx.x;
  if (i < n)
    y[i * step] = x[i];
}

// FUSES: F3 = split(t, w, h, h, n); add(t, y, n) => must keep 0 <= w < 2^31 and 0 <= h < 2^31
// REFUSES: F = split(t, w, h, d, n); add(t, y, n) => another work-item
__global__ void split(float *x, int w, int h, int rows, int n) {
  int i = ID;
  if (i >= n)
    return;
  int column = i % w, row = i / w % h, image = i / w / h;
  x[(image * rows + row) * w + column] += row;
}

// FUSES: F4 = inner(t, w, halo, n); inner(t, w, halo, n); assume 0 <= halo => fused 2 stages
// REFUSES: F = inner(t, w, -1, n); inner(t, w, -1, n) => another work-item
__global__ void inner(float *x, int w, int halo, int n) {
  if (ID < n)
    x[(ID / w + halo) * (w + 2 * halo) + ID % w + halo] *= 2;
}

// FUSES: F5 = wide(x, t, n); add(t, y, n); temp t => must keep 0 <= n < 2^31
// REFUSES: F = wide(x, t, n - 1); add(t, y, n); temp t => read before it is written
__global__ void wide(const float *x, float *y, long n) {
  if (ID < n)
    y[ID] = x[ID];
}

// FUSES: F6 = nested(x, t, w, h); nested(t, y, w, h); temp t => fused 2 stages
// REFUSES: F = nested(x, t, w, h); nested(t, y, w, h + 1); temp t => read before it is written
__global__ void nested(const float *x, float *y, int w, int h) {
  for (int row = blockIdx.y * blockDim.y + threadIdx.y; row < h; row += blockDim.y * gridDim.y)
    for (int column = ID; column < w; column += blockDim.x * gridDim.x)
      y[row * w + column] = x[row * w + column] * 2;
}

// FUSES: F7 = streaming(x, t, 0); streaming(t, y, 0); temp t; coarsen 4 => fused 2 stages
// FUSES: F8 = vectors(x, t); vectors(t, y)
// REFUSES: F = streaming(x, t, 0); streaming(t, y, 1) => 'streaming' (stage 2) reads 4 bytes of 't' at byte 4 * global_id(0) + 4
__global__ void streaming(const float *x, float *y, int shift) { __stwt(y + ID, __ldcs(x + ID + shift) + 1); }
__global__ void vectors(const float4 *x, float4 *y) { __stwt(y + ID, __ldcg(x + ID)); }

// FUSES: F9 = halves(x, t); halves(t, y); temp t; coarsen 8 => fused 2 stages
// FUSES: F10 = brains(x, t); brains(t, y); temp t; coarsen 8 => fused 2 stages
// REFUSES: F = lanes(x); lanes(x); coarsen 4 => which work-item runs it
__global__ void halves(const __half *x, __half *y) { y[ID] = __hadd(x[ID], __float2half(__half2float(x[ID]) + 1)); }
__global__ void brains(const __nv_bfloat16 *x, __nv_bfloat16 *y) { y[ID] = x[ID] * __float2bfloat16(3); }
__global__ void lanes(unsigned *x) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  x[ID] += lane;
}

// FUSES: F11 = careful(x, t, 0); careful(t, y, 0); temp t
// REFUSES: F = careful(x, t, 0); careful(t, y, 1) => another work-item
// REFUSES: F = add(x, t, n); leaves(t) => the inline assembly 'exit;'
__global__ void careful(const float *x, float *y, int shift) {
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
  float value = x[ID + shift];
  assert(value >= 0);
  y[ID] = sqrtf(value);
}
__global__ void leaves(float *) { asm volatile("exit;"); }

// FUSES: F12 = packed({x, t, n, {2, 3}}); packed({t, y, n, {a, b}}); temp t
// REFUSES: F = packed(p); packed(p) => name a struct's members in the plan
// REFUSES: F = packed({x, t, n}) => it has more members than the 3 in braces
// REFUSES: F = packed({x, t, x, {2, 3}}) => its member 3 is a value of type i32, and 'x' was first used as a buffer
struct Job {
  const float *in;
  float *out;
  int n;
  float weights[2];
};
__global__ void packed(Job job) {
  if (ID < job.n)
    job.out[ID] = job.in[ID] * job.weights[0] + job.weights[1];
}

// FUSES: F13 = each<twice>(n, {x, t}); each<twice>(n, {t, y}); temp t => fused 2 stages
// REFUSES: F = each<twice>(n, {x, t}); each<shifted>(n, {t, y}) => another work-item
template <class Body> __global__ void each(size_t n, Body body) {
  for (size_t i = ID; i < n; i += blockDim.x * gridDim.x)
    body(i);
}
void twice(size_t n, float *x, float *y) {
  each<<<1, 1>>>(n, [x, y] __device__(size_t i) { y[i] = 2 * x[i]; });
}
void shifted(size_t n, float *x, float *y) {
  each<<<1, 1>>>(n, [x, y] __device__(size_t i) { y[i] = x[i + 1]; });
}

// FUSES: F16 = apply<Negate>(x, {}); apply<Negate>(x, {})
struct Negate {
  __device__ float operator()(float v) const { return -v; }
};
template <class Function> __global__ void apply(float *x, Function function) { x[ID] = function(x[ID]); }
template __global__ void apply(float *, Negate);

// REFUSES: F = add(x, y, n / 2) => a formula has no '/'
// FUSES: F14 = add(v, v + n, n); add(v + n, (char *)v + 8 * n, n)
// REFUSES: F = add(v, v + n, n); add(v + n - 1, y, n) => another work-item

// FUSES: F15 = counts(t); counts(t)
// REFUSES: F = counts(t); totals(t) => through atomic or volatile accesses
// REFUSES: F = counts(t); total(t) => did you mean 'totals'?
__global__ void counts(int *x) { atomicAdd(x + ID, 1); }
__global__ void totals(int *x) { atomicAdd(x, 1); }
