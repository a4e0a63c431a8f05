// A kernel of KERF_FUSED gives its stages' bits, and stops with a message if its launch breaks the contract.
// RUN: %emulated %t %s -O2 && %t
// RUN: not %t block 2>&1 | FileCheck %s -DWHY='the launch must keep local_size(0) == 64'
// RUN: not %t grid 2>&1 | FileCheck %s -DWHY='no stage uses dimension y'
// RUN: not %t fact 2>&1 | FileCheck %s -DWHY='the launch must keep m <= n'
// RUN: not %t same 2>&1 | FileCheck %s -DWHY="'x' and 'v' must be different buffers"
// CHECK: fused.cu:{{[0-9]+}}: chain: kerf: [[WHY]]
#include "Inputs/check.h"

#include <kerf.h>

struct Job {
  const float *in;
  float *out;
  int n;
  float weights[2];
};

__global__ void first(const float *x, float *y, long n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n)
    y[i] = x[i] * 0.1f;
}

__global__ void second(Job job) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < job.n)
    job.out[i] = job.in[i] * job.weights[0] + job.weights[1];
}

KERF_FUSED(chain, (const float *x, long n, float *v, int m, float a),
           "first(x, t, n); second({t, v, m, {a, 2}}); second({v, (char *)v + 4 * m, m - 1, {4, a}});"
           "temp t; block 64; assume 1 <= m <= n");

int main(int argc, char **argv) {
  auto is = [&](const char *name) { return argc > 1 && !strcmp(argv[1], name); };
  int n = 200, m = is("fact") ? 201 : 150;
  float *x = numbers(n), *v = managed<float>(2 * n), *expected = managed<float>(2 * n);
  for (int i = 0; i < m; ++i) {
    volatile float t = x[i] * 0.1f;
    expected[i] = t * 0.5f + 2;
    volatile float scaled = expected[i] * 4;
    expected[m + i] = i < m - 1 ? scaled + 0.5f : 0;
  }
  chain<<<dim3(4, is("grid") ? 2 : 1), is("block") ? 128 : 64>>>(is("same") ? v : x, n, v, m, 0.5f);
  EXPECT(same(v, expected, 2 * n));
}
