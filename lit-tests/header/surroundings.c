// What a file or its command line has set before the include makes no difference to a launch.
// RUN: %clang -O2 -DPACK %s -o %t && %t | FileCheck %s
// RUN: %clang -O0 -DPACK -x c++ %s -o %t && %t | FileCheck %s
// RUN: %clang -O2 -std=c11 -pedantic -Werror %s -o %t && %t | FileCheck %s
// RUN: %clang -O2 -fpack-struct %s -o %t && %t | FileCheck %s
// RUN: %clang -O2 -mgeneral-regs-only -Werror %s -o %t && %t | FileCheck %s
// RUN: %clang -O2 -Xclang -no-enable-noundef-analysis %s -o %t && %t | FileCheck %s
// CHECK: 297 14850

#ifdef PACK
#pragma pack(1)
#endif

#include <kerf.h>

#ifdef PACK
struct record {
  char tag;
  int value;
};
_Static_assert(sizeof(struct record) == 5, "the user's packing goes on after the include");
#endif

static int weigh(int a, int b) { return 2 * a + b; }
static void add(int *sum, int v) { *sum += v; }
KERF_KERNEL(int, weigh, int, int);
KERF_REDUCTION(int, total, KERF_ACCUMULATOR(add, int));

int main(void) {
  int values[100], sum;
  for (int i = 0; i < 100; ++i)
    values[i] = i;
  kerf_map(weigh, kerf_1d(100), values, values, values);
  kerf_reduce(total, kerf_1d(100), &sum, values);
  printf("%d %d\n", values[99], sum);
}
