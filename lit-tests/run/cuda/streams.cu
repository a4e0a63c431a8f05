// Every kind of kerf.h's launches on a stream gives what it gives on the CPU.
// RUN: %emulated %t %s -O2 -ffp-contract=off && %t
// RUN: %emulated %t %s -O0 -ffp-contract=off && %t
// RUN: %clang %with-cuda -O1 -Wall -Wextra -Werror -fgpu-rdc --offload-new-driver %s -o %t.real \
// RUN:   -L%toolkit/lib64 -lcudart_static -lstdc++
#include "Inputs/check.h"

#include <kerf.h>
#include <thread>

struct settings {
  float step;
};
struct levels {
  unsigned bins[23];
};

static KERF_FUNCTION float blend(float a, float b, const settings *s, uint32_t x) { return a + b * s->step + x; }
static KERF_FUNCTION float twice(const float &v) { return 2 * v; }
static KERF_FUNCTION float around(const float w[3][3]) { return w[0][1] + w[1][0] + w[1][2] + w[2][1]; }
static KERF_FUNCTION float less(float v, float row) { return v - row; }
static KERF_FUNCTION void add(long *sum, float v) { *sum += (long)v; }
static KERF_FUNCTION void keep_larger(float *most, float v) { *most = v > *most ? v : *most; }
static KERF_FUNCTION void count(levels *all, float v) { ++all->bins[(int)v]; }
static float on_host(float v) { return v + getchar() * 0; }

KERF_KERNEL(float, blend, float, float, KERF_PARAMS(settings), KERF_X);
KERF_KERNEL(float, twice, const float &);
KERF_KERNEL(float, around, KERF_WINDOW(float, 3, 3, KERF_MIRROR));
KERF_KERNEL(float, less, float, KERF_PER_ROW(float));
KERF_KERNEL(float, on_host, float);
KERF_REDUCTION(long, total, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(float, largest, KERF_ACCUMULATOR(keep_larger, float));
KERF_REDUCTION(levels, histogram, KERF_ACCUMULATOR(count, float));
KERF_FUSE(doubled_total, twice, total);
KERF_GRAPH(both, KERF_INPUT(float, in), KERF_STEP(soft, around, in), KERF_STEP(sum, total, soft),
           KERF_OUTPUT(soft, sum));

constexpr size_t W = 150, H = 37, N = W * H;

static void maps(cudaStream_t stream, const float *in) {
  float *cpu = managed<float>(N), *gpu = managed<float>(N), *rows = managed<float>(W), *gpu_rows = managed<float>(W);
  settings s = {0.5f};
  kerf_range part = kerf_2d(W - 9, H);
  part.out.row = part.in[0].row = W * sizeof(float);
  kerf_map_with(blend, &s, part, cpu, in, in + 1);
  RUN(kerf_map_with_on(stream, blend, &s, part, gpu, in, in + 1));
  s.step = 9;
  EXPECT(same(cpu, gpu, N));

  kerf_range all = kerf_2d(W, H);
  kerf_map(around, all, cpu, in);
  RUN(kerf_map_on(stream, around, all, gpu, in));
  EXPECT(same(cpu, gpu, N));

  kerf_reduce_columns(largest, all, rows, in);
  RUN(kerf_reduce_columns_on(stream, largest, all, gpu_rows, in));
  EXPECT(same(rows, gpu_rows, W));
  kerf_reduce_rows(largest, all, rows, in);
  kerf_map(less, all, cpu, in, rows);
  RUN(kerf_reduce_rows_on(stream, largest, all, gpu_rows, in));
  RUN(kerf_map_on(stream, less, all, gpu, in, gpu_rows));
  EXPECT(same(cpu, gpu, N));

  long *sums = managed<long>(2);
  kerf_map(both, all, cpu, sums, in);
  RUN(kerf_map_on(stream, both, all, gpu, sums + 1, in));
  EXPECT(same(cpu, gpu, N) && same(sums, sums + 1));

  RUN(kerf_map_on(stream, twice, kerf_1d(0), gpu, in));
  EXPECT(kerf_map_on(stream, around, all, gpu, gpu) == cudaErrorInvalidValue);
  EXPECT(kerf_map_on(stream, twice, kerf_1d(-1), gpu, in) == cudaErrorInvalidValue);
}

// More streams than keep their scratch memory, from several threads.
static void reductions(const float *in) {
  constexpr int THREADS = 4, EACH = 10;
  long *sums = managed<long>(THREADS * EACH), expected;
  kerf_reduce(doubled_total, kerf_1d(N), &expected, in);
  std::thread threads[THREADS];
  for (int t = 0; t < THREADS; ++t)
    threads[t] = std::thread([=] {
      for (int i = 0; i < EACH; ++i) {
        cudaStream_t stream = new_stream();
        RUN(kerf_reduce_on(stream, doubled_total, kerf_1d(0), sums + t * EACH + i, in));
        RUN(kerf_reduce_on(stream, doubled_total, kerf_1d(N), sums + t * EACH + i, in));
      }
    });
  for (std::thread &thread : threads)
    thread.join();
  for (int i = 0; i < THREADS * EACH; ++i)
    EXPECT(same(sums + i, &expected));
}

// The kernel's first launch is the captured one.
static void graphs(cudaStream_t stream, const float *in) {
  levels *counted = managed<levels>(1), expected;
  kerf_reduce(histogram, kerf_1d(N), &expected, in);
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  RUN(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  RUN(kerf_reduce_on(stream, histogram, kerf_1d(N), counted, in));
  RUN(cudaStreamEndCapture(stream, &graph));
  RUN(cudaGraphInstantiate(&runnable, graph, 0ull));
  for (int round = 0; round < 2; ++round) {
    *counted = {};
    RUN(cudaGraphLaunch(runnable, new_stream()));
    EXPECT(same(counted, &expected));
  }
}

int main() {
  const float *in = numbers(N);
  maps(new_stream(), in);
  reductions(in);
  graphs(new_stream(), in);
}
