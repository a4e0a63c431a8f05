// A refusal shows both accesses with their source lines, and clang writes no output.
// RUN: rm -f %t.ll
// RUN: not %clang -target spirv64 -O2 -gline-tables-only -mllvm -kerf-passes=kerf-fuse -S -emit-llvm %s -o %t.ll \
// RUN:   -mllvm -kerf-plan='F = fill(t); shift(t, y)' 2>&1 | FileCheck %s
// RUN: not test -e %t.ll

kernel void fill(global int *out) {
  size_t i = get_global_id(0);
  // CHECK:      error: kerf-fuse: cannot fuse 'F': 'shift' may read bytes of 't' that another work-item writes in 'fill'
  // CHECK-NEXT: diagnostic.cl:[[@LINE+2]]:10: 'fill' writes 4 bytes of 't' at byte 4 * global_id(0){{$}}
  // CHECK-NEXT: {{^ *}}out[i] = 1;
  out[i] = 1;
}

kernel void shift(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  // CHECK-NEXT: diagnostic.cl:[[@LINE+3]]:12: 'shift' reads 4 bytes of 't' at byte 4 * global_id(0) + 4{{$}}
  // CHECK-NEXT: {{^ *}}out[i] = in[i + 1];
  // CHECK-NEXT: end the plan before 'shift', and launch that separately
  out[i] = in[i + 1];
}
