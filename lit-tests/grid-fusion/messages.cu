// Messages speak of the user's lines and names, and their advice works.
// REQUIRES: cuda-toolkit, llvm22
// DEFINE: %{fuse} = %clang %with-cuda --cuda-device-only -O2 -gline-tables-only -S %s -o %t.ptx -mllvm
// RUN: not %{fuse} '-kerf-plan=F = count(t); count(t)' 2>&1 | FileCheck %s --check-prefix=LINE
// RUN: not %{fuse} '-kerf-plan=F = fill<uint32_t, 8>(t)' 2>&1 | FileCheck %s --check-prefix=NEAR
// RUN: %{fuse} '-kerf-plan=F = fill<uint32_t, 0x10>(t)' -mllvm '-kerf-passes=print<kerf-layout>' 2>&1 | FileCheck %s
// RUN: not %{fuse} '-kerf-plan=F = weigh(x, a); weigh(x, b)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// RUN: %{fuse} '-kerf-plan=F = weigh(x, a); weigh(x, b)' -mllvm '-kerf-passes=kerf-nvptx<ignore-limits>'

// LINE: messages.cu:[[@LINE+1]]:{{.*}} 'count' (stage 1) atomically accesses
__global__ void count(int *x) { atomicAdd(x, 1); }

// NEAR:  there is no kernel 'fill<uint32_t, 8>'; did you mean 'fill<unsigned int, 16>'?
// CHECK: fill<unsigned int, 16>
template <class T, int N> __global__ void fill(T *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = N; }
template __global__ void fill<unsigned, 16>(unsigned *);

// LIMIT: ignore-limits
struct Table {
  float k[5000];
};
__global__ void weigh(float *x, Table table) { x[blockIdx.x * blockDim.x + threadIdx.x] *= table.k[threadIdx.x]; }
