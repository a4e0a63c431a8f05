// One clang command, for each triple.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{kerf} = %clang -c -emit-llvm -o /dev/null %s -mllvm
// RUN: %{kerf} '-kerf-passes=kerf-vulkan<out=a>' -target spir64 -O2
// RUN: %{kerf} '-kerf-passes=kerf-vulkan<out=b>' -target spir -O0 -g
// RUN: %{kerf} '-kerf-passes=kerf-vulkan<out=c>' -target spirv32 -Os -fno-inline
// RUN: %{kerf} '-kerf-passes=kerf-vulkan<out=d/e;kernels=fixed>' -target spirv64 -O1
// RUN: ls a b c d/e | FileCheck --check-prefix=FILES --match-full-lines %s
// FILES-COUNT-3: scale.spv
// FILES:         d/e:
// FILES-NEXT:    fixed.spv
// FILES-NEXT:    layout.json
// FILES-NOT:     {{.}}

// From opt. A second run changes nothing, and the lowered IR can be emitted later, with the same bytes.
// RUN: %clang -target spir64 -O0 -g -S -emit-llvm %s -o source.ll
// RUN: %opt '-passes=kerf-vulkan<global-offset>' -S < source.ll > once.ll
// RUN: %opt '-passes=kerf-vulkan<global-offset>,kerf-vulkan<global-offset>' -S < source.ll | cmp - once.ll
// RUN: %opt '-passes=kerf-vulkan<out=direct;global-offset>' -disable-output source.ll
// RUN: %opt '-passes=kerf-vulkan<out=later;global-offset>' -disable-output once.ll
// RUN: cmp direct/layout.json later/layout.json && cmp direct/scale.spv later/scale.spv
// RUN: %python -m kerfdev.layout direct/layout.json
// RUN: %python %S/Inputs/interfaces.py direct/layout.json | FileCheck --match-full-lines %s

// With -fno-inline, clang drops this body unless kerf has made it internal first.
inline float twice(float x) { return 2 * x; }
#ifndef __OPTIMIZE__
extern float twice(float);
#endif

// CHECK:      scale:
// CHECK-NEXT:   access: rw r - -
// CHECK-NEXT:   args: buffer binding=0, buffer binding=1, value offset=0 size=2, value offset=4 size=16
// CHECK-NEXT:   launch_values: group_size spec_ids=[0, 1, 2], global_offset offset=20
// CHECK-NEXT:   push_constant_bytes: 32
// CHECK-NEXT:   argument_buffer: None
// CHECK-NEXT:   features:  shaderSignedZeroInfNanPreserveFloat32
kernel void scale(global float *y, constant float *x, short n, float3 v) {
  int i = get_global_id(0);
  y[i] += twice(x[i]) * v.z / n;
}

// CHECK:      fixed:
// CHECK-NEXT:   access: rwa rwa
// CHECK-NEXT:   args: buffer binding=0, local element_bytes=8 spec_id=3
// CHECK-NEXT:   launch_values: work_dim offset=0
// CHECK:        features: shaderBufferInt64Atomics shaderInt64 shaderSharedInt64Atomics
kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed(global long *total, local long *part) {
  atom_add(total, atom_add(part, get_work_dim() * get_local_size(1)));
}

// CHECK:      just_fits:
// CHECK:        push_constant_bytes: 128
// CHECK-NEXT:   argument_buffer: None
kernel void just_fits(global int *out, int16 a, int16 b) { *out = a.s0 + b.sf; }

// CHECK:      outgrows:
// CHECK:        push_constant_bytes: 4
// CHECK-NEXT:   argument_buffer: {'binding': 1, 'bytes': 128}
kernel void outgrows(global int *out, int16 a, int16 b) { *out = a.s0 + b.sf + get_work_dim(); }
