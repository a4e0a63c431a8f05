// After promotion the accesses name slots, not pointers, and the report still knows what happens to each buffer.
// RUN: clang -target spir64 -O2 -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='kerf-stateful<mode=bindful;buffer-offset>,kerf-layout<json=->' -disable-output %t.ll | %flatten \
// RUN:   | FileCheck %s

// CHECK:      index=0 kind="buffer" {{.*}}read=false written=true
// CHECK-NEXT: index=1 kind="buffer" {{.*}}read=true written=false
// CHECK-NEXT: index=2 kind="buffer_offset" {{.*}}offset=16 size=4
// CHECK:      stateful: {{.*}}"mode":"bindful"
// CHECK:      sections: {"stateful":1}
kernel void copy(global int *to, global int *from) { to[1] = from[2]; }
