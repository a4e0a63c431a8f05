// A barrier shows what other work-items wrote through a `restrict` pointer. LLVM alone would reuse the earlier load.
//
// REQUIRES: vulkan, llvm22
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -target spir64 -O2 -c -emit-llvm %s -o /dev/null -mllvm '-kerf-passes=kerf-vulkan<out=optimised>'
// RUN: %clang -target spir64 -O0 -c -emit-llvm %s -o - | %opt '-passes=kerf-vulkan<out=plain>' -S | FileCheck %s
// RUN: %python %S/Inputs/restrict.py optimised/layout.json plain/layout.json

static int broadcast(local int *restrict cell, int value) {
  *cell = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    *cell = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  return *cell;
}

// CHECK: @exchange(ptr addrspace(1) noundef align 4 "kerf.restrict"
kernel void exchange(global int *restrict out) {
  local int cell;
  size_t id = get_local_id(0);
  out[id] = 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[id ^ 1] = id;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[id] += broadcast(&cell, 100);
}

// CHECK: @alone(ptr addrspace(1) noalias
kernel void alone(global int *restrict out) { out[get_global_id(0)] = 1; }
