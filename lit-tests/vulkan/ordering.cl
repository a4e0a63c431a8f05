// Scopes and orders of OpenCL C 2.0, which lavapipe would not tell apart. Scope 2 is the work-group, and 1 the device.
// 264 is acquire-release on local memory, and 328 adds buffers.
//
// REQUIRES: vulkan
// RUN: %python %S/Inputs/disassemble.py %s %t -cl-std=CL2.0 | FileCheck %s --implicit-check-not=OpAtomic
// RUN: grep '"written"' %t/layout.json | FileCheck %s --check-prefix=WRITTEN

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "scopes"
// CHECK:       Coherent
// CHECK:       OpControlBarrier %uint_2 %uint_1 %uint_328
// CHECK-NEXT:  OpControlBarrier %uint_2 %uint_1 %uint_328
// CHECK-NEXT:  OpControlBarrier %uint_2 %uint_1 %uint_328
// CHECK-NEXT:  OpControlBarrier %uint_2 %uint_2 %uint_328
// CHECK-NEXT:  OpControlBarrier %uint_2 %uint_2 %uint_328
// CHECK-NEXT:  OpControlBarrier %uint_2 %uint_2 %uint_264
kernel void scopes(global int *out, int scope) {
  *out = scope;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_all_svm_devices);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
}

// With a plain store and load, two work-items could both miss the other's flag.
// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "sequential"
// CHECK:       OpMemoryBarrier %uint_1 %uint_328
// CHECK:       OpAtomicExchange
// CHECK-NEXT:  OpMemoryBarrier %uint_1 %uint_328
// CHECK:       OpAtomicOr
// CHECK-NEXT:  OpMemoryBarrier %uint_1 %uint_328
// CHECK:       OpAtomicOr
// CHECK:       OpAtomicCompareExchange
kernel void sequential(global atomic_int *mine, global atomic_int *theirs, global int *out) {
  atomic_store(mine, 1);
  int seen = atomic_load(theirs);
  *out = atomic_compare_exchange_strong(theirs, &seen, 2);
}

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "fenced"
// CHECK:       OpAtomicExchange
// CHECK-NEXT:  OpMemoryBarrier %uint_1 %uint_328
// CHECK:       OpAtomicOr
kernel void fenced(global atomic_int *mine, global atomic_int *theirs, global int *out) {
  atomic_store_explicit(mine, 1, memory_order_relaxed);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  *out = atomic_load_explicit(theirs, memory_order_relaxed);
}

// Weaker orders do not pay for that.
// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "weaker"
// CHECK:       OpMemoryBarrier
// CHECK:       OpAtomicStore
// CHECK:       OpAtomicLoad
// CHECK-NEXT:  OpMemoryBarrier
// CHECK:       OpAtomicCompareExchange
kernel void weaker(global atomic_int *mine, global atomic_int *theirs, global int *out) {
  atomic_store_explicit(mine, 1, memory_order_release);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
  int seen = atomic_load_explicit(theirs, memory_order_acquire);
  *out = atomic_compare_exchange_strong_explicit(theirs, &seen, 2, memory_order_acq_rel, memory_order_relaxed);
}

// A load that writes is reported as one. The arguments of the kernels above are all written.
// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "loads_in_sequence"
// CHECK:       OpAtomicOr
// WRITTEN-COUNT-12: true
kernel void loads_in_sequence(global atomic_int *flag, global int *out) { *out = atomic_load(flag); }

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "only_loads"
// CHECK:       OpAtomicLoad
// WRITTEN-NEXT: false
kernel void only_loads(global atomic_int *flag, global int *out) {
  *out = atomic_load_explicit(flag, memory_order_acquire);
}
