// Prints the seconds of kerf's launches on a stream and of their peers, as `case seconds`.
//   launches ELEMENTS.ptx MAP_BLOCKS SUM_BLOCKS SUM_SCRATCH_BYTES BLOCK_SIZE
#include "elements.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <kerf.hpp>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <vector>

#define CHECK(...) ((__VA_ARGS__) == cudaSuccess ? (void)0 : (fputs("failed: " #__VA_ARGS__ "\n", stderr), exit(1)))

constexpr int LARGE = 1 << 28, SMALL = 1000;

struct all_stages {
  KERF_FUNCTION float operator()(float v) const { return limit(square(shift(scale(v)))); }
};

__global__ void bare(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = all_stages()(in[i]);
}

KERF_FUSED(checked, (const float *x, int n, float *y), "bare(x, t, n); bare(t, y, n); temp t");
#undef KERF_FUSED_STOP_
#define KERF_FUSED_STOP_ nullptr // As under KERF_NO_LAUNCH_CHECKS.
KERF_FUSED(unchecked, (const float *x, int n, float *y), "bare(x, t, n); bare(t, y, n); temp t");

struct timed {
  const char *name;
  int batch;
  std::function<void()> launch;
  double best = 1e9;
};

int main(int argc, char **argv) {
  if (argc != 6)
    return 2;
  float *in, *out, *total;
  void *scratch;
  cudaStream_t s;
  cudaLibrary_t library;
  cudaKernel_t map, reduce;
  unsigned map_blocks = atoi(argv[2]), sum_blocks = atoi(argv[3]), scratch_bytes = atoi(argv[4]), block = atoi(argv[5]);
  for (float **array : {&in, &out, &total})
    CHECK(cudaMalloc(array, LARGE * sizeof(float)));
  CHECK(cudaMalloc(&scratch, scratch_bytes));
  CHECK(cudaMemset(scratch, 0, scratch_bytes));
  CHECK(cudaStreamCreate(&s));
  CHECK(cudaLibraryLoadFromFile(&library, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK(cudaLibraryGetKernel(&map, library, "chain"));
  CHECK(cudaLibraryGetKernel(&reduce, library, "chain_sum"));
  kerf::view all_in(in, LARGE), all_out(out, LARGE);
  CHECK(kerf::map(kerf::on(s), all_in, kerf::with_position([](uint32_t x, uint32_t) { return x % 997 * 0.001f; })));

  uint64_t x = LARGE, one = 1, packed = 0;
  void *map_arguments[] = {&out, &in, &x, &one, &one, &packed, &packed, &packed, &packed};
  void *sum_arguments[] = {&total, &in, &scratch, &x, &one, &one, &packed, &packed};
  auto policy = thrust::cuda::par_nosync.on(s);
  auto sum_stages = kerf::fuse(all_stages(), [](float &sum, float v) { sum += v; });
  std::vector<timed> cases = {
      {"map", 10, [&] { CHECK(kerf_map_on(s, chain, kerf_1d(LARGE), out, in)); }},
      {"lambda_map", 10, [&] { CHECK(kerf::map(kerf::on(s), all_out, all_stages(), all_in)); }},
      {"entry_map", 10, [&] { CHECK(cudaLaunchKernel((const void *)map, map_blocks, block, map_arguments, 0, s)); }},
      {"thrust_map", 10, [&] { thrust::transform(policy, in, in + LARGE, out, all_stages()); }},
      {"sum", 10, [&] { CHECK(kerf_reduce_on(s, chain_sum, kerf_1d(LARGE), total, in)); }},
      {"lambda_sum", 10, [&] { CHECK(kerf::reduce(kerf::on(s), total, 0, sum_stages, all_in)); }},
      {"entry_sum", 10, [&] { CHECK(cudaLaunchKernel((const void *)reduce, sum_blocks, block, sum_arguments, 0, s)); }},
      {"thrust_sum", 10,
       [&] { thrust::transform_reduce(policy, in, in + LARGE, all_stages(), 0.f, thrust::plus<>()); }},
      {"small_map", 2000, [&] { CHECK(kerf_map_on(s, chain, kerf_1d(SMALL), out, in)); }},
      {"small_sum", 2000, [&] { CHECK(kerf_reduce_on(s, chain_sum, kerf_1d(SMALL), total, in)); }},
      {"small_bare", 2000, [&] { bare<<<4, 256, 0, s>>>(in, out, SMALL); }},
      {"checked", 10, [&] { checked<<<LARGE / 256, 256, 0, s>>>(in, LARGE, out); }},
      {"unchecked", 10, [&] { unchecked<<<LARGE / 256, 256, 0, s>>>(in, LARGE, out); }},
  };
  // A case warms the card for the next, so the order changes.
  for (int round = 0; round < 16; ++round, std::reverse(cases.begin(), cases.end()))
    for (timed &each : cases) {
      // The first launch pays for what the case before has left in the cache.
      each.launch();
      CHECK(cudaStreamSynchronize(s));
      auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < each.batch; ++i)
        each.launch();
      CHECK(cudaStreamSynchronize(s));
      std::chrono::duration<double> passed = std::chrono::steady_clock::now() - start;
      each.best = std::min(each.best, passed.count() / each.batch);
    }
  for (const timed &each : cases)
    printf("%s %g\n", each.name, each.best);
}
