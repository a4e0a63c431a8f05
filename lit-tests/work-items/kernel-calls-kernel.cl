// A kernel that another kernel calls runs with its caller's size.
// RUN: %clang -target spir64 -O2 -mllvm -kerf-passes=kerf-work-items -S -emit-llvm %s -o - | FileCheck %s
// REQUIRES: llvm21

// CHECK-LABEL: spir_kernel void @inner(
// CHECK: store i64 8,
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void inner(global size_t *out) { *out = get_local_size(0); }

// CHECK-LABEL: spir_kernel void @outer(
// CHECK: store i64 32,
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void outer(global size_t *out) { inner(out); }

// CHECK-LABEL: spir_kernel void @unsized(
// CHECK: load {{.*}} @__spirv_WorkgroupSize
kernel void unsized(global size_t *out) { inner(out); }
