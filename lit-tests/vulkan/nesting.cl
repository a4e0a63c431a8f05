// SPIR-V allows 1023 levels of nesting, and each early return makes one.
//
// DEFINE: %{kerf} = %clang -target spir64 -O0 -c -emit-llvm -o /dev/null %s -mllvm
// RUN: %{kerf} '-kerf-passes=kerf-vulkan<out=%t;kernels=deep>'
// RUN: not %{kerf} '-kerf-passes=kerf-vulkan<out=%t;kernels=too_deep>' 2>&1 | FileCheck %s
// CHECK: kernel 'too_deep': its branches nest 1030 deep

#define TEN(x) x x x x x x x x x x
#define LEAVE                                                                                                          \
  if (*flag)                                                                                                           \
    return;

kernel void deep(volatile global int *flag) {
  TEN(TEN(TEN(LEAVE)) LEAVE LEAVE)
  *flag = 1;
}

kernel void too_deep(volatile global int *flag) {
  TEN(TEN(TEN(LEAVE)) LEAVE LEAVE LEAVE)
  *flag = 1;
}
