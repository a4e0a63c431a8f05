// kerf.hpp on a stream gives what it gives on the CPU.
// RUN: %emulated %t %s -O2 -ffp-contract=off && %t
// RUN: %emulated %t %s -O0 -ffp-contract=off && %t
#include "Inputs/check.h"

#include <kerf.hpp>

struct best {
  float value;
  unsigned place;
};

struct negate {
  __device__ float operator()(float v) const { return -v; }
};

// clang numbers these lambdas differently for the host and for the device.
static void mixed_up(kerf::view<float> data) {
#ifndef __CUDA_ARCH__
  (void)[](float v) { return v; };
#endif
  EXPECT(kerf::map(kerf::on(), data, [](float v) { return v + 1; }, data) == cudaErrorInvalidDeviceFunction);
  EXPECT(kerf::map(kerf::on(), data, [](float v) { return v * 2; }, data) != cudaSuccess);
}

int main() {
  mixed_up(kerf::view(numbers(1), 1));
  constexpr size_t W = 150, H = 37, N = W * H;
  kerf::view in(numbers(N), W, H), cpu(managed<float>(N), W, H), gpu(managed<float>(N), W, H);
  kerf::on stream(new_stream());
  float k = 3;
  auto scale = [k](float v) { return k * v; };
  auto around = kerf::window<3, 3, kerf::wrap>([](auto &w) { return w[0][0] + w[2][1]; });

  kerf::map(cpu, kerf::fuse(scale, around, scale), in);
  RUN(kerf::map(stream, gpu, kerf::fuse(scale, around, scale), in));
  EXPECT(same(cpu.data, gpu.data, N));

  kerf::map(cpu, [](float v) { return v; }, in);
  RUN(kerf::map(stream, gpu, kerf::fuse(negate(), [] __device__(float v) { return -v; }), in));
  EXPECT(same(cpu.data, gpu.data, N));

  auto count = kerf::fuse(around, [k](long &n, float v) { n += v > k; });
  long *counted = managed<long>(1), expected = kerf::reduce(1000L, count, in);
  RUN(kerf::reduce(stream, counted, 1000, count, in));
  EXPECT(same(counted, &expected));

  auto find = kerf::with_position([](best &b, float v, uint32_t x, uint32_t y) {
    if (v > b.value)
      b = {v, unsigned(y * W + x)};
  });
  for (best start : {best{-1, 0}, best{99, 5}}) {
    best *found = managed<best>(1), wanted = kerf::reduce(start, find, in);
    RUN(kerf::reduce(stream, found, start, find, in));
    EXPECT(same(found, &wanted));
  }
}
