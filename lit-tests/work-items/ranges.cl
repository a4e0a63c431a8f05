// The ranges let the optimiser decide comparisons, and no more than it may.
//
// DEFINE: %{lower} = %clang -O2 -mllvm -kerf-passes=kerf-work-items -S -emit-llvm -o - %s
// RUN: %{lower} -target spir64 | FileCheck %s
// clang 21 drops the bodies of OpenCL kernels for NVPTX.
// RUN: %if llvm22 || !llvm21 %{ %{lower} -target nvptx64-nvidia-cuda -nogpulib | FileCheck %s %}
// RUN: %{lower} -target amdgcn-amd-amdhsa -nogpulib | FileCheck %s

// CHECK-LABEL: void @decided(
// CHECK: store i32 1,
__attribute__((reqd_work_group_size(64, 2, 1))) kernel void decided(global int *out) {
  *out = get_local_id(0) < 64 && get_local_id(2) == 0 && get_work_dim() - 1 < 3;
#ifndef __SPIR__ // There the lanes come from one load, which keeps only the widest of their ranges.
  *out &= get_local_id(1) < 2;
#endif
}

// CHECK-LABEL: void @open(
// CHECK: icmp {{.*}}, 63
__attribute__((reqd_work_group_size(64, 2, 1))) kernel void open(global int *out) { *out = get_local_id(0) < 63; }
