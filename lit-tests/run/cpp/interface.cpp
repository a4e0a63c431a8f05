// kerf.hpp gives what plain loops give, in each kind of build. Inputs/other.cpp launches the same function objects.
// RUN: %clang -std=c++17 -O0 -Wall -Wextra -Wpedantic -Werror %s %S/Inputs/other.cpp -lstdc++ -o %t && %t
// RUN: %clang -std=c++20 -O2 -fopenmp %s %S/Inputs/other.cpp -lstdc++ -o %t -Rpass=kerf 2>&1 | FileCheck %s
// RUN: %t
// RUN: %clang -O2 -flto -fuse-ld=lld %s %S/Inputs/other.cpp -lstdc++ -o %t && %t
// RUN: %clang -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all --driver-mode=g++ %s %S/Inputs/other.cpp -o %t
// RUN: %t
// CHECK: interface.cpp:{{.*}} remark: 'map' {{.*}}vector
#include "Inputs/shared.h"

#include <array>
#include <cassert>
#include <numeric>

struct moments {
  double sum;
  long count;
  float most;
};

struct above {
  float limit;
  long count;
};

static void maps() {
  std::vector<float> in(1001), out(1001);
  std::iota(in.begin(), in.end(), 0);
  float k = 3;
  kerf::map(out, [k](float v) { return k * v; }, in);
  assert(out[1000] == 3000);
  kerf::map(out, [&k](const float &a, auto b) { return a - k * b; }, out, in);
  assert(out[77] == 0);
  auto chain = kerf::fuse(times<float>{2}, kerf::fuse([](float v) { return int(v) % 7; }, times<int>{-1}));
  kerf::map(out, chain, in);
  assert(out[5] == -3 && chain(5.0f) == -3);

  int table[2][3];
  kerf::map(table, kerf::with_position([](uint32_t x, uint32_t y) { return 10 * y + x; }));
  assert(table[1][2] == 12);
  std::array<long, 4> corner;
  kerf::map(corner, times<int>{2}, kerf::view(&table[0][1], 2, 2, sizeof table[0]));
  assert((corner == std::array<long, 4>{2, 4, 22, 24}));

  int sums[2][3];
  auto around =
      kerf::window<3, 3, kerf::zero>([](const int (&w)[3][3]) { return w[0][1] + w[1][0] + w[1][2] + w[2][1]; });
  kerf::map(sums, kerf::fuse(times<int>{2}, around), table);
  assert(sums[0][0] == 22 && sums[1][1] == 46);
  assert(kerf::reduce(1, kerf::fuse(around, [](int &n, int v) { n += v; }), table) == 85);

  try {
    kerf::map(corner, times<float>{2}, in);
    assert(!"a throw");
  } catch (const std::invalid_argument &) {
  }
}

// Long enough for several parts, each of which must not count the initial value again.
static void reductions() {
  std::vector<float> in(1 << 20);
  for (size_t i = 0; i < in.size(); ++i)
    in[i] = i % 4;
  assert(kerf::reduce(5L, [](long &n, float v) { n += v > 1; }, in) == 5 + (1 << 19));
  assert(kerf::reduce(0.5, [](double &sum, float a, float b) { sum += a * b; }, in, in) == 0.5 + 14 * (1 << 18));
  assert(kerf::reduce(7.0f, [](float &most, float v) { most = v > most ? v : most; }, in) == 7);
  assert(kerf::reduce(3, [](int &n, float) { ++n; }, std::vector<float>()) == 3);
  auto measure = [](moments &m, float v) { m = {m.sum + v, m.count + 1, v > m.most ? v : m.most}; };
  moments m = kerf::reduce(moments{1, 2, -1}, measure, in);
  assert(m.sum == 1 + 6 * (1 << 18) && m.count == 2 + (1 << 20) && m.most == 3);
  assert(kerf::reduce(above{2.5f, 1}, [](above &a, float v) { a.count += v > a.limit; }, in).count == 1 + (1 << 18));
  auto bins = kerf::reduce(std::array<int, 4>{1, 2, 3, 4}, [](auto &all, float v) { ++all[(int)v]; }, in);
  assert(bins[3] == 4 + (1 << 18));
}

int main() {
  maps();
  reductions();
  assert(doubled({1, 2}) == doubled_elsewhere({1, 2}) && doubled({1, 2})[1] == 4);
}
