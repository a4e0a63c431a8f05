// What only C++ has: namespaces, overloads, noexcept, and launches inside templates and lambdas.
// RUN: %clang --driver-mode=g++ -std=c++20 -Wall -Wextra -Werror -O2 %s -o %t && %t | FileCheck %s
// CHECK: 2 4 6 -1 -2 -3 12

#include <kerf.h>

#include <array>
#include <vector>

namespace doubling {
inline int apply(int v) noexcept { return 2 * v; }
inline float apply(float v) { return v; }
KERF_KERNEL(int, apply, int);
} // namespace doubling

namespace negating {
inline int apply(int v) { return -v; }
KERF_KERNEL(int, apply, int);
} // namespace negating

static void add(int *sum, int v) { *sum += v; }
KERF_REDUCTION(int, sum, KERF_ACCUMULATOR(add, int));
KERF_FUSE(doubled_sum, doubling::apply, sum);

template <typename Range> static int doubled_total(const Range &values) {
  int total;
  kerf_reduce(doubled_sum, kerf_1d(values.size()), &total, values.data());
  return total;
}

int main() {
  const std::vector<int> in{1, 2, 3};
  std::array<int, 3> doubled, negated;
  kerf_map(doubling::apply, kerf_1d(in.size()), doubled.data(), in.data());
  [&] { kerf_map(negating::apply, kerf_1d(in.size()), negated.data(), in.data()); }();
  for (auto &values : {doubled, negated})
    for (int v : values)
      printf("%d ", v);
  printf("%d\n", doubled_total(in));
}
