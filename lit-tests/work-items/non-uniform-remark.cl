// DEFINE: %{compile} = %clang -target spir64 -Rpass-missed=kerf -c -emit-llvm -o /dev/null %s 2>&1
// RUN: %{compile} -cl-std=CL2.0 -mllvm -kerf-passes=kerf-work-items | FileCheck %s
// RUN: %{compile} -cl-std=CL2.0 -mllvm -kerf-passes='kerf-work-items<non-uniform>' | count 0
// RUN: %{compile} -cl-std=CL2.0 -mllvm -kerf-passes=kerf-work-items -cl-uniform-work-group-size | count 0
// RUN: %{compile} -cl-std=CL1.2 -mllvm -kerf-passes=kerf-work-items | count 0

// CHECK: remark: 'fill' may be launched with non-uniform work-groups, but its work-item functions assume uniform ones
kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
