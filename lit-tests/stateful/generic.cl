// OpenCL 2's tests of a generic pointer's address space.
// DEFINE: %{check} = %clang -target spir64 -cl-std=CL2.0 -S -emit-llvm %s -o - -mllvm -kerf-passes='kerf-stateful<buffer-offset>'
// RUN: %{check} -O2 | FileCheck %s
// RUN: %{check} -O0 | FileCheck %s

__attribute__((always_inline)) static void set(int *any) {
  if (to_global(any))
    *to_global(any) = to_local(any) ? 1 : 2;
}

// CHECK-LABEL: spir_kernel void @known(
// CHECK-NOT:   @__to_
// CHECK:       store i32 {{.*}}, ptr addrspace(131072)
kernel void known(global int *out, int i) { set(out + i); }

// CHECK-LABEL: spir_kernel void @either(
// CHECK:       call {{.*}} @__to_global(
// CHECK:       store i32 {{.*}}, ptr addrspace(1) %
kernel void either(global int *out, local int *tile, int i) { set(i ? (int *)out : (int *)tile); }
