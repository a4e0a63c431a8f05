// Modules that were lowered apart share the host's variables once they are linked.
// DEFINE: %{compile} = %clang -target nvptx64-nvidia-cuda -nogpulib -O2 -c -emit-llvm %s \
// DEFINE:   -mllvm -kerf-passes='kerf-nvptx<global-offset>'
// RUN: %{compile} -DNAME=one -o %t.one.bc && %{compile} -DNAME=two -o %t.two.bc
// RUN: llvm-link %t.one.bc %t.two.bc | opt -passes='internalize,default<O2>' -internalize-public-api-list=one,two \
// RUN:   | llc | FileCheck %s

// CHECK:     .const .align 8 .b8 __kerf_global_offset[24];
// CHECK-NOT: .b8 __kerf_global_offset
// CHECK:     .entry one(
// CHECK:     [__kerf_global_offset+8]
// CHECK:     .entry two(
// CHECK:     [__kerf_global_offset+8]
kernel void NAME(global size_t *out) { *out = get_global_offset(1); }
