// Straight from clang, at every level: the report tells a host how to bind, and remarks point into the source.
// DEFINE: %{compile} = %clang -target spir64 -cl-std=CL2.0 -cl-kernel-arg-info -S -emit-llvm %s -o %t.ll \
// DEFINE:   -mllvm -kerf-passes='kerf-stateful<mode=bindless;buffer-offset=optional>' -mllvm -kerf-reflect=%t.json
// DEFINE: %{check} = opt -passes=verify -disable-output %t.ll && %python -m kerfdev.layout %t.json && FileCheck %s < %t.json
// RUN: %{compile} -O0 && %{check}
// RUN: %{compile} -O2 && %{check}
// RUN: %{compile} -O0 -g -Rpass-missed=kerf 2>&1 | FileCheck %s --check-prefix=WHY && %{check}
// RUN: %{compile} -O2 -g -Rpass-missed=kerf 2>&1 | FileCheck %s --check-prefix=WHY && %{check}
// RUN: FileCheck %s --check-prefix=LINES < %t.ll
// LINES: call {{.*}} @kerf.buffer.store.f32({{.*}}, !dbg

typedef struct {
  global const float *in;
  int shift;
} source;

__attribute__((noinline)) static float fetch(const source *from, size_t i) { return from->in[i + from->shift]; }

kernel void shifted(global const float *in, global float *out, int shift,
                    __attribute__((annotate("kerf.stateless"))) global int *sync) {
  source from = {in, shift};
  out[get_global_id(0)] = fetch(&from, get_global_id(0));
  // WHY: clang.cl:[[@LINE+1]]:9{{.*}}argument 3 ('sync') is marked as stateless
  *sync = 1;
}

// CHECK:      "name": "in"
// CHECK:      "read": true
// CHECK-NEXT: "written": false
// CHECK:      "name": "out"
// CHECK:      "written": true
// CHECK:      "kind": "buffer_offset"
// CHECK:      "kind": "buffer_handle"
// CHECK:      "kind": "buffer_handle"
// CHECK:      "stateful": {
// CHECK-DAG:  "mode": "bindless"
// CHECK-DAG:  "max_buffer_bytes": 4294967295
// CHECK-DAG:  "positive_offsets": false
// CHECK-DAG:  "handle_arg": 5
// CHECK-DAG:  "offset_arg": 4
// CHECK-DAG:  "base": "allocation"
// CHECK-DAG:  "handle_arg": 6
// CHECK-DAG:  "offset_arg": null
// CHECK-DAG:  "base": "pointer"
