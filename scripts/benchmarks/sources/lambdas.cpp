// Prints `case kerf.h's seconds kerf.hpp's seconds` for the kernels of elements.h, which take turns.
#include "elements.h"

#include <algorithm>
#include <kerf.hpp>
#include <omp.h>
#include <vector>

template <class Run> static double seconds(Run run, int batch) {
  double start = omp_get_wtime();
  for (int i = 0; i < batch; ++i) {
    run();
    asm volatile("" ::: "memory");
  }
  return (omp_get_wtime() - start) / batch;
}

template <class C, class Cpp> static void compare(const char *name, size_t n, C c, Cpp cpp) {
  double best[] = {1e9, 1e9};
  int batch = (1 << 22) / n + 1;
  for (int round = 0; round < 200; ++round)
    best[0] = std::min(best[0], seconds(c, batch)), best[1] = std::min(best[1], seconds(cpp, batch));
  printf("%s,%zu %g %g\n", name, n, best[0], best[1]);
}

static float sum_result;
static extremes extremes_result;
static histogram histogram_result;

int main() {
  auto stages = kerf::fuse([](float v) { return scale(v); }, [](float v) { return shift(v); },
                           [](float v) { return square(v); }, [](float v) { return limit(v); });
  auto adding = [](float &total, float v) { total += v; };
  auto tracking = kerf::with_position([](extremes &e, float v, uint32_t x, uint32_t) { track(&e, v, x); });
  auto counting = [](histogram &h, uint8_t v) { ++h.bins[v]; };
  extremes none;
  no_extremes(&none);
  for (size_t n : {1 << 14, 1 << 24}) {
    std::vector<float> in(n), out(n);
    std::vector<uint8_t> bytes(n);
    for (size_t i = 0; i < n; ++i)
      in[i] = rand() % 1000 * 0.001f, bytes[i] = rand();
    kerf_range all = kerf_1d(n);
    // clang-format off
    compare("chain", n, [&] { kerf_map(chain, all, out.data(), in.data()); }, [&] { kerf::map(out, stages, in); });
    compare("sum", n, [&] { kerf_reduce(sum, all, &sum_result, in.data()); },
            [&] { sum_result = kerf::reduce(0.f, adding, in); });
    compare("chain_sum", n, [&] { kerf_reduce(chain_sum, all, &sum_result, in.data()); },
            [&] { sum_result = kerf::reduce(0.f, kerf::fuse(stages, adding), in); });
    compare("min_max", n, [&] { kerf_reduce(min_max, all, &extremes_result, in.data()); },
            [&] { extremes_result = kerf::reduce(none, tracking, in); });
    compare("histogram", n, [&] { kerf_reduce(byte_histogram, all, &histogram_result, bytes.data()); },
            [&] { histogram_result = kerf::reduce(histogram{}, counting, bytes); });
    // clang-format on
    asm volatile("" ::"r"(&sum_result), "r"(&extremes_result), "r"(&histogram_result) : "memory");
  }
}
