// Buffers' addresses that pass through a private array.
// RUN: %clang -target spir64 -O2 -S -emit-llvm %s -o - -mllvm -kerf-passes='kerf-stateful<buffer-offset>' | FileCheck %s
// RUN: %clang -target spir64 -O0 -S -emit-llvm %s -o - -mllvm -kerf-passes='kerf-stateful<buffer-offset>' | FileCheck %s

// CHECK-LABEL:   spir_kernel void @planes(
// CHECK-COUNT-3: store float 1.0{{.*}}, ptr addrspace(13107
kernel void planes(global float *r, global float *g, global float *b, int i, int j) {
  global float *all[] = {r, g, b};
  all[i] += 4;
  *all[j] = 1;
}

// CHECK-LABEL:   spir_kernel void @records(
// CHECK-COUNT-2: store float 1.0{{.*}}, ptr addrspace(13107
kernel void records(global float *r, global float *g, int i, int j) {
  struct {
    global float *data;
    int next;
  } all[] = {{r, 1}, {g, 2}};
  all[i].next += 4;
  all[j].data[all[j].next] = 1;
}

void refill(global float **all);

// CHECK-LABEL: spir_kernel void @escapes(
// CHECK:       store float 1.0{{.*}}, ptr addrspace(1) %
kernel void escapes(global float *r, global float *g, int i) {
  global float *all[] = {r, g};
  refill(all);
  *all[i] = 1;
}

// CHECK-LABEL: spir_kernel void @bytes_changed(
// CHECK:       store float 1.0{{.*}}, ptr addrspace(1) %
kernel void bytes_changed(global float *r, global float *g, int i, int j) {
  global float *all[] = {r, g};
  ((char *)all)[j] = 0;
  *all[i] = 1;
}

typedef struct {
  global float *data;
  float sums[32];
} context;
__attribute__((noinline)) static void add(context *to, int i) { to->sums[i & 31] += to->data[i]; }

// The array keeps the structure in memory, but cannot overwrite the field beside it.
// CHECK-LABEL: spir_kernel void @beside_array(
// CHECK:       load float, ptr addrspace(131072)
// CHECK:       store float {{.*}}, ptr addrspace(131072)
kernel void beside_array(global float *data, int i, int j) {
  context state = {data};
  add(&state, i);
  *state.data = state.sums[j];
}

// CHECK-LABEL:    spir_kernel void @walk(
// CHECK-NOT:      store i32 7, ptr addrspace(1) %
// CHECK:          ret void
#define TWICE(statement) statement statement
kernel void walk(global int *a, global int *b, global const int *steps) {
  global int *all[] = {a, b}, **at = all;
  TWICE(TWICE(TWICE(TWICE(TWICE(at += *steps++; **at = 7;)))))
}
