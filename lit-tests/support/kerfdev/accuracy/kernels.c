// A kernel for each function and type. On a CPU, this is also a program that checks them: kernels [SAMPLES]
#define _GNU_SOURCE
#include <kerf.h>
#include <kerf/math.h>

#include "functions.h"

#define KERNEL(type, name, arity)                                                                                      \
  static type call_##name(type x, type y) { return name ARGUMENTS_##arity; }                                           \
  KERF_KERNEL(type, call_##name, type, type);
#define KERNELS(name, arity, bound) KERNEL(float, name##f, arity) KERNEL(double, name, arity)
EACH_FUNCTION(KERNELS)

#if !defined(__NVPTX__) && !defined(__AMDGPU__)
#include "judge.h"

#include <string.h>

#define LAUNCH(type, name)                                                                                             \
  static void launch_##name(void *out, const void *x, const void *y, size_t n) {                                       \
    kerf_map(call_##name, kerf_1d(n), (type *)out, (const type *)x, (const type *)y);                                  \
  }
#define LAUNCHES(name, arity, bound) LAUNCH(float, name##f) LAUNCH(double, name)
EACH_FUNCTION(LAUNCHES)

#define ADDRESSES(name, arity, bound) launch_##name##f, launch_##name,
static void (*const launches[])(void *, const void *, const void *, size_t) = {EACH_FUNCTION(ADDRESSES)};

int main(int argc, char **argv) {
  size_t n = argc > 1 ? atol(argv[1]) : 20000;
  char *x = malloc(8 * n), *y = malloc(8 * n), *out = malloc(8 * n), *again = malloc(8 * n);
  int wrong = 0;
  for (int which = 0; which < function_count(); ++which) {
    size_t size = which % 2 ? 8 : 4;
    make_arguments(which, n, x, y);
    launches[which](out, x, y, n);
    wrong += !is_within_bound(which, n, x, y, out);
    // In pieces of every small length, each element lands in another lane, or in a loop's remainder.
    for (size_t at = 0, length = 1; at < n; at += length, length = length % 37 + 1)
      launches[which](again + at * size, x + at * size, y + at * size, length < n - at ? length : n - at);
    if (!are_same(which, n, out, again)) {
      printf("%s depends on the element's position\n", function_name(which));
      ++wrong;
    }
  }
  printf("%d functions, %d wrong\n", function_count(), wrong);
  return wrong != 0;
}
#endif
