// DEFINE: %{compile} = %clang --cuda-device-only -nogpuinc -nogpulib -S -emit-llvm -o %t.ll
// DEFINE: %{cuda} = %{compile} %s --cuda-gpu-arch=sm_70 --cuda-feature=+ptx70 -Wno-unknown-cuda-version
// DEFINE: %{check} = %opt -passes='kerf-layout<json=-;apply>' -S -o %t.applied.ll %t.ll | %flatten | FileCheck %s
// RUN: %{cuda} -O0 -g && %{check}
// RUN: llc -mcpu=sm_70 -mattr=+ptx70 %t.applied.ll -o - | FileCheck --check-prefix=PTX %s
// RUN: %{cuda} -O2 && %{check}
// RUN: llc -mcpu=sm_70 -mattr=+ptx70 %t.applied.ll -o - | FileCheck --check-prefix=PTX %s
// RUN: %{compile} -x hip %s --offload-arch=gfx900 -O2 -g && %{check}
// RUN: llc -mcpu=gfx900 %t.applied.ll -o - | FileCheck --check-prefix=HSA %s

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#ifdef __HIP__
#define AT_MOST(n) __attribute__((amdgpu_flat_work_group_size(1, n)))
#else
#define AT_MOST(n) __attribute__((launch_bounds(n)))
#endif

extern __shared__ double dynamic[];
__constant__ int settings[3] = {1, 2, 3};

struct Pair {
  char tag;
  double value;
};

template <class T> __attribute__((noinline)) __device__ T exchange(int i, T value) {
  __shared__ volatile T slots[3];
  slots[i] = value;
  return slots[2 - i];
}

// CHECK-LABEL: kernel "first"
// CHECK:      max_group_size: 128
// CHECK:      local_bytes: 12
// CHECK:      local_arrays: name="{{.*}}slots" offset=0 size=12
// CHECK-NEXT: dynamic_local: {"offset":16,"align":8,"names":["dynamic"]}
// CHECK:      constants: name="settings" size=12 placement="symbol" buffer=null offset=null
// CHECK:      index=0 kind="buffer" {{.*}}offset=0 size=8 {{.*}}read=false written=true
// CHECK-NEXT: index=1 kind="value" {{.*}}offset=8 size=16 align=8
// CHECK-NEXT: index=2 kind="value" {{.*}}offset=24 size=4
extern "C" __global__ AT_MOST(128) void first(int *out, Pair pair, int i) {
  dynamic[i] = pair.value;
  *out = exchange(i, settings[i]);
}

// The `annotate` attribute shares its table with AMDIL's records.
// CHECK-LABEL: kernel "second"
// CHECK:      max_group_size: 1024
// CHECK:      local_bytes: 20
// CHECK-DAG:  local_arrays: name="{{.*}}slots" offset=8
// CHECK-DAG:  local_arrays: name="{{.*}}own" offset=0
// CHECK:      dynamic_local: null
// CHECK:      constants: []
// CHECK:      index=0 kind="buffer" {{.*}}read=true written=true atomic=true
extern "C" __global__ __attribute__((annotate("note"))) void second(int *out, int i) {
  __shared__ volatile double own;
  own = i;
  __atomic_fetch_add(out, exchange(i, i), __ATOMIC_RELAXED);
}

// The back ends take the result, and the host can still find `settings`.
// PTX-DAG: .visible .const .align 4 .b8 settings[12]
// PTX-DAG: .extern .shared .align 8 .b8 dynamic[]
// PTX-DAG: .shared .align 4 .b8 first_$_local[12]
// PTX-DAG: .shared .align 8 .b8 second_$_local[20]

// HSA: .globl settings
// HSA: .group_segment_fixed_size: 16
// HSA: .group_segment_fixed_size: {{20|24|32}}
