// kerf.h's marks take templates, qualified names and references.
// RUN: %clang -std=c++11 -O2 -Wall -Werror %s -o %t && %t
#include <cassert>
#include <kerf.h>

namespace image {
template <int N, int M> float affine(float v) { return N * v + M; }
void add(double *sum, const double &v) { *sum += v; }
} // namespace image
template <class T> T twice(const T &v) { return 2 * v; }
float shift(const float &v, float by, uint32_t x) noexcept { return v + by * x; }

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
}
