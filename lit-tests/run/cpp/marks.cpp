// kerf.h's marks take templates, qualified names and references.
// RUN: %clang -std=c++11 -O2 -Wall -Werror %s -o %t && %t
// RUN: %clang -std=c++20 -O0 -Wall -Werror %s -o %t && %t
#include <cassert>
#include <kerf.h>

namespace image {
template <int N, int M> float affine(float v) { return N * v + M; }
void add(double *sum, const double &v) { *sum += v; }
} // namespace image
template <class T> T twice(const T &v) { return 2 * v; }
float shift(const float &v, float by, uint32_t x) noexcept { return v + by * x; }

template <class T> T mix(T a, const T &b) { return a - b; }
float guarded(const float &v) { return v; }
template <class T> float guarded(T) = delete;

#if __cplusplus >= 201402L
// Its body does not compile for a `const float &`.
template <class T> auto in_place(T v) { return v *= 2; }
KERF_KERNEL(float, in_place, float);
#endif

KERF_KERNEL(float, mix, const float &, float);
KERF_KERNEL(float, guarded, float);
KERF_KERNEL(float, KERF_AS(raise, image::affine<3, 1>), float);
KERF_KERNEL(float, KERF_AS(twice_float, twice), const float &);
KERF_KERNEL(double, KERF_AS(twice_double, twice), double);
KERF_KERNEL(float, shift, float, float, KERF_X);
KERF_REDUCTION(double, total, KERF_ACCUMULATOR(image::add, double));
KERF_FUSE(both, raise, twice_float);
KERF_FUSE(doubled_total, twice_double, total);

int main() {
  float f[] = {1, 2};
  double d[] = {1, 2}, sum;
  kerf_map(both, kerf_1d(2), f, f);
  kerf_reduce(doubled_total, kerf_1d(2), &sum, d);
  assert(f[1] == 14 && sum == 6);
  kerf_map(shift, kerf_1d(2), f, f, f);
  assert(f[0] == 8 && f[1] == 28);
  kerf_map(mix, kerf_1d(1), f, f + 1, f);
  assert(f[0] == 20);
}
