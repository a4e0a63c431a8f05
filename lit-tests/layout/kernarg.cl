// The report has the kernarg segment that the back end emits, with and without hidden arguments.
// DEFINE: %{flags} =
// DEFINE: %{compare} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib %{flags} -S %s -o %t.s \
// DEFINE:   -mllvm -kerf-reflect=%t.json && %python %S/Inputs/kernarg.py %t.json %t.s
// REDEFINE: %{flags} = -O2
// RUN: %{compare} | FileCheck %s
// REDEFINE: %{flags} = -O0
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -mcode-object-version=4
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -mllvm -kerf-passes='kerf-amdgpu<global-offset>'
// RUN: %{compare}
//
// Other targets have no such block.
// RUN: %clang -target spir64 -DPORTABLE -c -emit-llvm %s -o /dev/null -mllvm -kerf-reflect=- | not grep kernarg_segment

// CHECK: nothing: 0 bytes, hidden at None
kernel void nothing(void) {}

// CHECK: odd: 12 bytes, hidden at None
kernel void odd(global char *out, char value) { *out = value; }

kernel void ids(global int *out, short value) { out[get_global_id(0)] = value; }

typedef struct {
  float16 wide;
  char last;
} Block;
kernel void by_value(char first, Block block, global float *out, local int *scratch) { *out = block.wide.s7; }

#ifndef PORTABLE
// CHECK: hidden: 272 bytes, hidden at 16
kernel void hidden(global int *out, char value) { *out = *(constant int *)__builtin_amdgcn_implicitarg_ptr() + value; }
#endif
