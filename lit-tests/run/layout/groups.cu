// Runs CUDA kernels on the emulator, before and after `apply`: groups of work-items that talk through shared arrays.
// DEFINE: %{compile} = clang -x cuda --cuda-device-only -nogpuinc -nogpulib --cuda-gpu-arch=sm_70 \
// DEFINE:   --cuda-feature=+ptx70 -Wno-unknown-cuda-version -S -emit-llvm %s -o %t.before.ll
// DEFINE: %{apply} = %opt -passes='kerf-layout<apply>' -S %t.before.ll -o %t.after.ll
// DEFINE: %{run} = %python %S/Inputs/launch.py
// RUN: %{compile} -O0 && %{apply} && FileCheck --check-prefix=ARENAS %s < %t.after.ll
// RUN: %{run} %t.before.ll | FileCheck %s
// RUN: %{run} %t.after.ll | FileCheck %s
// RUN: %{compile} -O2 && %{apply} && FileCheck --check-prefix=ARENAS %s < %t.after.ll
// RUN: %{run} %t.after.ll | FileCheck %s

// ARENAS: @kerf.cb1 =
// ARENAS: @rotate.local =
// ARENAS: @weigh.local =

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

enum { Threads = 8 };

extern __shared__ int dynamic[];
__constant__ int bias; // The host writes it by name.
static __constant__ const short weights[Threads] = {3, 1, 4, 1, 5, 9, 2, 6};
static __constant__ const char order[Threads] = {7, 0, 6, 1, 5, 2, 4, 3};

static __shared__ short lanes[Threads];

static __attribute__((noinline)) __device__ void publish(int id, int value) {
  __syncthreads();
  lanes[id] = value;
  dynamic[id] = value * 100;
  __syncthreads();
}

static __attribute__((noinline)) __device__ int sum(int count) { return count ? lanes[count - 1] + sum(count - 1) : 0; }

// CHECK: rotate: 1207 1308 1409 1510 1611 1712 1813 1106
extern "C" __global__ void rotate(int *out) {
  int id = __nvvm_read_ptx_sreg_tid_x();
  publish(id, id + 1);
  int next = (id + 1) % Threads;
  out[id] = lanes[next] + dynamic[next] + bias + 5;
}

// `wide` pushes `lanes` to another offset than it has in the other kernel.
// CHECK: weigh: 6 6 6 9 18 18 28 26
extern "C" __global__ void weigh(int *out) {
  int id = __nvvm_read_ptx_sreg_tid_x();
  __shared__ long wide[Threads];
  wide[id] = weights[id];
  publish(id, weights[id]);
  out[id] = wide[order[id]] + sum(id);
}
