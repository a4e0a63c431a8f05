// A plan may have 1,024 stages, written out in one mark, and one more is refused by name.
// RUN: %clang -O1 %s -o %t && %t | FileCheck %s
// RUN: %clang -O0 -x c++ %s -o %t && %t | FileCheck %s
// CHECK: 1024
// RUN: not %clang -DMORE=,next -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=MORE
// MORE: error: kerf-fuse: cannot fuse 'chain': it has more than 1024 stages

#include <kerf.h>

#ifndef MORE
#define MORE
#endif
#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define FUSE(...) KERF_FUSE(__VA_ARGS__)

static int next(int v) { return v + 1; }
KERF_KERNEL(int, next, int);
FUSE(chain, FOUR(FOUR(FOUR(FOUR(FOUR(next))))) MORE);

int main(void) {
  int value = 0;
  kerf_map(chain, kerf_1d(1), &value, &value);
  printf("%d\n", value);
}
