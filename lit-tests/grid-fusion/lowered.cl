// A kernel that is fused from lowered stages asks of its host what they do.
// RUN: %clang -target nvptx64-nvidia-cuda -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: %opt -passes='kerf-nvptx' %t.bc -o %t.lowered.bc
// RUN: %opt -passes='kerf-fuse,kerf-layout<json=%t.json>' -kerf-plan='F = fill(x, s); fill(y, s)' -disable-output %t.lowered.bc
// RUN: %python -m kerfdev.layout %t.json
// RUN: %python -m json.tool --compact --sort-keys %t.json | FileCheck %s

// CHECK:      "name":"fill"
// CHECK-SAME: "work_items":{"local_offset":true}
// CHECK-SAME: "fusion":{"barriers":[1]
// CHECK-SAME: "name":"F"
// CHECK-SAME: "launch_variables":["__kerf_work_dim"]
kernel void fill(global int *out, local int *scratch) {
  scratch[get_local_id(0)] = get_work_dim();
  out[get_global_id(0)] = scratch[get_local_id(0)];
}
