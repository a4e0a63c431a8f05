// A module with no kernels comes out the same with and without the plugin.
// DEFINE: %{flags} =
// DEFINE: %{compare} = clang -I %root/include %{flags} -S -emit-llvm %s -o %t.without && \
// DEFINE:   %clang %{flags} -S -emit-llvm %s -o %t.with && cmp %t.without %t.with
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -g
// RUN: %{compare}
// REDEFINE: %{flags} = -O3 -flto=thin -x c++
// RUN: %{compare}
// RUN: clang -I %root/include -O2 -c %s -o %t.without && %clang -O2 -c %s -o %t.with && cmp %t.without %t.with

#include <kerf.h>

static const char *const words[] = {"kerf.element.1", "is only a string"};

float total(const float *values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i)
    sum += values[i] + words[i & 1][0];
  return sum;
}
