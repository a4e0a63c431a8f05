// clang gives both halves of a CUDA program the same markers and flags, and the host's half ignores them.
// RUN: %clang -x cuda --cuda-host-only -nocudainc -nocudalib -O2 -mllvm -kerf-plan='G = fill(x); fill(y)' \
// RUN:   -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@F --implicit-check-not=@G
// CHECK: define {{.*}}__device_stub__fill

// Nor does it link the device's files, or replace the device's reports.
// RUN: echo 'target triple = "nvptx64-nvidia-cuda"' > %t.ll && echo device > %t.json
// RUN: %clang -x cuda --cuda-host-only -nocudainc -nocudalib -c %s -o %t.o -mllvm -kerf-source=%t.ll \
// RUN:   -mllvm -kerf-reflect=%t.json -mllvm '-kerf-passes=kerf-layout<json=%t.json>' 2>&1 | count 0
// RUN: grep -x device %t.json

#include <kerf.h>

struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

__attribute__((global)) void fill(int *out) { *out = 1; }
KERF_PLAN("F = fill(x); fill(y)");
