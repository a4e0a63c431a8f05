// What hardware drivers need and lavapipe does not: decorations, scopes and memory semantics.
//
// REQUIRES: vulkan
// RUN: %python %S/Inputs/disassemble.py %s %t | FileCheck %s

// Subnormals are asked for only at the widths that a kernel has.
// RUN: %python %S/Inputs/disassemble.py %s %t subnormals=32+64 | FileCheck --check-prefix=EXACT %s
// EXACT:     OpExecutionMode {{.*}} DenormPreserve 32
// EXACT-NOT: DenormPreserve
// RUN: not %python %S/Inputs/disassemble.py %s %t subnormals=8 2>&1 | FileCheck --check-prefix=WIDTH %s
// WIDTH: bad option 'subnormals=8'; write it as subnormals=16+32+64

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "aliasing"
// CHECK:       OpExecutionMode {{.*}} SignedZeroInfNanPreserve 32
// CHECK:       OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
// CHECK:       OpDecorate [[PLAIN:%[0-9]+]] Binding 1
// CHECK-NEXT:  OpDecorate [[PLAIN]] Aliased
// CHECK-NOT:   {{NonWritable|Coherent}}
// CHECK:       OpDecorate [[OWN:%[0-9]+]] Binding 2
// CHECK-NEXT:  OpDecorate [[OWN]] Restrict
// CHECK-NEXT:  OpDecorate [[OWN]] NonWritable
// CHECK-NEXT:  OpDecorate [[SUM:%[0-9]+]] NoContraction
// CHECK:       [[SUM]] = OpFAdd
kernel void aliasing(global float *out, global const float *plain, global const float *restrict own) {
  *out = *plain + *own;
}

// 264 is acquire-release on local memory, and 328 adds buffers. Scope 2 is the work-group, and 1 the device.
// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "ordering"
// CHECK:       OpExecutionMode {{.*}} LocalSize 8 4 2
// CHECK-NOT:   WorkgroupSize
// CHECK:       Coherent
// CHECK:       OpControlBarrier %uint_2 %uint_2 %uint_264
// CHECK:       OpControlBarrier %uint_2 %uint_2 %uint_328
// CHECK:       OpMemoryBarrier %uint_1 %uint_328
// CHECK:       OpAtomicSMax %uint {{%[0-9]+}} %uint_2
// CHECK:       OpStore {{.*}} Volatile
kernel __attribute__((reqd_work_group_size(8, 4, 2))) void ordering(volatile global int *out, local int *shared) {
  barrier(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_GLOBAL_MEM_FENCE);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  *out = atomic_max(shared, 3);
}

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "nested"
// CHECK-NOT:   OpSwitch
// CHECK:       OpSelectionMerge
// CHECK:       OpLoopMerge
// CHECK-NOT:   {{Merge|OpSwitch}}
kernel void nested(global int *out, int n) {
  for (int i = 0; i < n; i++)
    out[i] += i;
}

#define STEP(k)                                                                                                        \
  if (in[8 * i + k])                                                                                                   \
    atomic_inc(out + k);
#define EIGHT_STEPS STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7)

// A loop of many conditionals stays rolled, unless unrolling could take an array out of memory.
// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "branchy"
// CHECK:       OpLoopMerge {{.*}} DontUnroll
// CHECK:       OpLoopMerge {{.*}} None
kernel void branchy(global int *out, global const int *in, int n) {
  int own[64];
  for (int i = 0; i < 64; i++) {
    EIGHT_STEPS
  }
  for (int i = 0; i < 64; i++) {
    EIGHT_STEPS
    own[i] = in[i];
  }
  *out = own[n];
}
