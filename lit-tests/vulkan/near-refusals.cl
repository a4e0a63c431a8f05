// What would be refused is gone once the kernel is simplified, even if clang did not optimise it.
//
// RUN: %clang -target spir64 -cl-std=CL2.0 -O0 -c -emit-llvm %s -o - | %opt -passes=kerf-vulkan -S \
// RUN:   | FileCheck %s --implicit-check-not=inttoptr --implicit-check-not='call{{.*}}printf'

#define TWICE(statement) statement statement
#define MANY(statement) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(statement))))))

// CHECK: define {{.*}} @address_in_memory(
kernel void address_in_memory(global int *out, global ulong *saved, int n) {
  saved[0] = (ulong)out;
  if (n > 2)
    saved[1] = 3;
  *(global int *)saved[0] = 1;
}

// CHECK: define {{.*}} @table_walk(
kernel void table_walk(global int *a, global int *b, global const int *steps) {
  global int *all[] = {a, b}, **at = all;
  MANY(at += *steps++; **at = 7;)
}

// CHECK: define {{.*}} @dead_call(
kernel void dead_call(global int *out, int n) {
  int limit = 0;
  MANY(if (n == (limit += 7)) out[limit] = out[n]; if (out[1]) out[0]++;)
  if (n > 500) {
    if (out[2])
      out[3]++;
    if (n < 3)
      printf("never");
  }
}
