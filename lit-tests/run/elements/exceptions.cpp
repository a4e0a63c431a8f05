// An exception reaches the caller from any thread, and is the one that a plain loop would throw.
// RUN: %clang --driver-mode=g++ -O2 -fopenmp %s -o %t && env OMP_NUM_THREADS=4 %t | FileCheck %s
// RUN: %clang --driver-mode=g++ -O1 %s -o %t && %t | FileCheck %s
// RUN: %clang --driver-mode=g++ -O0 -fopenmp %s -o %t && env OMP_NUM_THREADS=2 %t | FileCheck %s

#include <kerf.h>

#include <vector>

static int check(int v) {
  if (v)
    throw v;
  return v;
}
KERF_KERNEL(int, check, int);

struct Counts {
  int bins[2000];
};
static void count(Counts *c, int v) { ++c->bins[v]; }
KERF_REDUCTION(Counts, counts, KERF_ACCUMULATOR(count, int));
KERF_FUSE(checked_counts, check, counts);

int main() {
  for (size_t n : {1000, 400000}) {
    std::vector<int> in(n), out(n);
    in[n / 2 - 1] = 1, in[n / 2 + 600 % (n / 2)] = 2, in[n - 1] = 3;
    Counts result;
    try {
      kerf_map(check, kerf_1d(n), out.data(), in.data());
    } catch (int v) {
      printf("the map of %zu threw %d\n", n, v);
    }
    try {
      kerf_reduce(checked_counts, kerf_1d(n), &result, in.data());
    } catch (int v) {
      printf("the reduction of %zu threw %d\n", n, v);
    }
  }
}
// CHECK:      the map of 1000 threw 1
// CHECK-NEXT: the reduction of 1000 threw 1
// CHECK-NEXT: the map of 400000 threw 1
// CHECK-NEXT: the reduction of 400000 threw 1
