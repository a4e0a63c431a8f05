// A feature that needs a newer LLVM says so.
// UNSUPPORTED: llvm22
// RUN: not %clang -target spir64 -mllvm -kerf-passes=kerf-vulkan -c -emit-llvm %s -o %t.bc 2>&1 | FileCheck %s
// RUN: not %clang -target spir64 -mllvm -kerf-passes=kerf-vulkan-legalize -c -emit-llvm %s -o %t.bc 2>&1 | FileCheck %s
// CHECK: error: {{.*}}kerf-vulkan needs LLVM 22 or later, but kerf was built for LLVM {{19|20|21}}.

kernel void one(global int *out) { *out = 1; }
