// Runs CUDA kernels on threads, before and after `apply`: groups of work-items that talk through shared arrays.
// DEFINE: %{compile} = clang -x cuda --cuda-device-only -nogpuinc -nogpulib --cuda-gpu-arch=sm_70 \
// DEFINE:   --cuda-feature=+ptx70 -Wno-unknown-cuda-version -S -emit-llvm %s -o %t.before.ll
// DEFINE: %{apply} = %opt -passes='kerf-layout<apply>' -S %t.before.ll -o %t.after.ll
// DEFINE: %{run} = sed -E 's/ptx_kernel //; s/externally_initialized constant/global/; /^target /d; s/"target-(cpu|features)"="[^"]*"//g' \
// DEFINE:   | clang -w -O1 -pthread -x ir - -x c %S/Inputs/launch.c -o %t.exe && %t.exe | FileCheck %s
// RUN: %{compile} -O0 && %{apply} && FileCheck --check-prefix=ARENAS %s < %t.after.ll
// RUN: cat %t.before.ll | %{run}
// RUN: cat %t.after.ll | %{run}
// RUN: %{compile} -O2 && %{apply} && FileCheck --check-prefix=ARENAS %s < %t.after.ll
// RUN: cat %t.after.ll | %{run}

// ARENAS: @kerf.cb1 =
// ARENAS: @rotate.local =
// ARENAS: @weigh.local =

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

extern "C" __device__ void __barrier();

enum { Threads = 8 };

extern __shared__ int dynamic[];
__constant__ int bias; // The host writes it by name.
static __constant__ const short weights[Threads] = {3, 1, 4, 1, 5, 9, 2, 6};
static __constant__ const char order[Threads] = {7, 0, 6, 1, 5, 2, 4, 3};

static __shared__ short lanes[Threads];

static __attribute__((noinline)) __device__ void publish(int id, int value) {
  __barrier();
  lanes[id] = value;
  dynamic[id] = value * 100;
  __barrier();
}

static __attribute__((noinline)) __device__ int sum(int count) { return count ? lanes[count - 1] + sum(count - 1) : 0; }

// CHECK: rotate: 1207 1308 1409 1510 1611 1712 1813 1106
extern "C" __global__ void rotate(int *out, int id) {
  publish(id, id + 1);
  int next = (id + 1) % Threads;
  out[id] = lanes[next] + dynamic[next] + bias + 5;
}

// `wide` pushes `lanes` to another offset than it has in the other kernel.
// CHECK: weigh: 6 6 6 9 18 18 28 26
extern "C" __global__ void weigh(int *out, int id) {
  __shared__ long wide[Threads];
  wide[id] = weights[id];
  publish(id, weights[id]);
  out[id] = wide[order[id]] + sum(id);
}
