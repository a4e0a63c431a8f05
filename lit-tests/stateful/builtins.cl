// In a SPIR module the library is only declared. Its accesses to buffers are promoted all the same.
// DEFINE: %{check} = %clang -target spir64 -S -emit-llvm %s -o - -mllvm -kerf-passes='kerf-stateful<buffer-offset;atomics>'
// RUN: %{check} -O2 | FileCheck %s
// RUN: %{check} -O0 -g | FileCheck %s

// CHECK-LABEL: spir_kernel void @library(
// CHECK:       load {{.*}} ptr addrspace(131072)
// CHECK:       store {{half|i16}} {{.*}} ptr addrspace(131073)
// CHECK:       store float {{.*}} ptr addrspace(131072)
// CHECK:       atomicrmw umin ptr addrspace(131074)
// CHECK:       call {{.*}} @_Z10atomic_incPU3AS3Vi(
// CHECK:       call {{.*}} @_Z3sinf(
kernel void library(global float *in, global half *out, global uint *least, local int *count) {
  float4 v = vload4(1, in);
  vstore_half_rtz(v.x, 2, out);
  atomic_min(least, (uint)fract(v.y, in));
  atomic_inc(count);
  in[9] = sin(v.z);
}

__attribute__((noinline)) static void await(event_t event) { wait_group_events(1, &event); }

// The copy becomes synchronous, so its wait must become a barrier, wherever it is.
// CHECK-LABEL: spir_kernel void @group_copy(
// CHECK:       load i32, ptr addrspace(131072)
// CHECK-NOT:   wait
// CHECK:       call {{.*}} @_Z7barrierj(
kernel void group_copy(global const int *in, local int *tile) { await(async_work_group_copy(tile, in, 64, 0)); }
