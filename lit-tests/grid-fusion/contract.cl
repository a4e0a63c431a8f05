// The layout report says for which launches the proof holds.
// RUN: %clang -target spirv64 -O2 -mllvm -kerf-passes=kerf-fuse -mllvm -kerf-reflect=%t.json -c -emit-llvm %s -o %t.bc
// RUN: %python -m kerfdev.layout %t.json
// RUN: %python -m json.tool --compact --sort-keys %t.json | FileCheck %s
#include <kerf.h>

kernel void plain(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }

// CHECK: "fusion":{"barriers":[],"coarsening":1,
// CHECK-SAME: "contract":{"conditions":[],"dimensions":[0],"global_offset":true,"max_items":2147483647,"non_uniform":true},
// CHECK-SAME: "parameters":["x","y"],"plan":"A = plain(x, t); plain(t, y); temp t","stages":["plain","plain"],"temporaries":["t"]}
KERF_PLAN("A = plain(x, t); plain(t, y); temp t");

// This is the global id only without an offset, and in groups of one size.
// CHECK-SAME: "contract":{"conditions":[],"dimensions":[0],"global_offset":false,"max_items":2147483647,"non_uniform":false}
kernel void spelled_out(global int *out) { out[get_group_id(0) * get_local_size(0) + get_local_id(0)] += 1; }
KERF_PLAN("B = plain(x, y); spelled_out(y)");

// CHECK-SAME: "coarsening":4,"contract":{"conditions":[],"dimensions":[0],"global_offset":false,
KERF_PLAN("C = plain(x, y); coarsen 4");

// CHECK-SAME: "conditions":["uint32(w) * global_id(1) + global_id(0) < 2^32"],"dimensions":[0,1]
kernel void rows(global int *out, uint width) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x < width)
    out[y * width + x] += 1;
}
KERF_PLAN("D = rows(y, w); rows(y, w)");
