// CUB's reductions and four plain kernels, as peers of the entry points in elements.h. All have one signature, for
// ctypes.
#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#define ON_DEVICE __device__
#include "everyday/black_scholes.h"

namespace {

__global__ void price_all(float *out, const float *a, const float *b, const float *c, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = call_price(a[i], b[i], c[i]);
}

struct Chain {
  __host__ __device__ float operator()(float v) const {
    v = v * 1.5f + 0.25f;
    v *= v;
    return v < 2.0f ? v : 2.0f;
  }
};

struct Extremes {
  float min, max;
  unsigned min_at, max_at;
};

struct ChainAt {
  const float *in;
  __host__ __device__ Extremes operator()(unsigned at) const {
    float v = Chain{}(in[at]);
    return {v, v, at, at};
  }
};

struct Join {
  __host__ __device__ Extremes operator()(Extremes a, const Extremes &b) const {
    if (b.min < a.min || (b.min == a.min && b.min_at < a.min_at))
      a.min = b.min, a.min_at = b.min_at;
    if (b.max > a.max || (b.max == a.max && b.max_at < a.max_at))
      a.max = b.max, a.max_at = b.max_at;
    return a;
  }
};

template <typename Stage> __global__ void plain(float *out, const float *in, int count, Stage stage) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count)
    out[at] = stage(in[at]);
}

} // namespace

#define PEER(name) extern "C" int name(void *scratch, size_t bytes, float *in, float *out, int count)

PEER(sum) { return cub::DeviceReduce::Sum(scratch, bytes, in, out, count); }

PEER(argmax) { return cub::DeviceReduce::ArgMax(scratch, bytes, in, (cub::KeyValuePair<int, float> *)out, count); }

PEER(chain_sum) {
  return cub::DeviceReduce::Sum(scratch, bytes, thrust::make_transform_iterator(in, Chain{}), out, count);
}

PEER(chain_min_max) {
  auto items = thrust::make_transform_iterator(thrust::make_counting_iterator(0u), ChainAt{in});
  Extremes none{INFINITY, -INFINITY, ~0u, ~0u};
  return cub::DeviceReduce::Reduce(scratch, bytes, items, (Extremes *)out, count, Join{}, none);
}

PEER(byte_histogram) {
  return cub::DeviceHistogram::HistogramEven(scratch, bytes, (uint8_t *)in, (unsigned *)out, 257, 0, 256, count);
}

// The first three quarters of the input are the three arguments.
PEER(options) {
  int each = count / 4;
  price_all<<<(each + 255) / 256, 256>>>(out, in, in + each, in + 2 * each, each);
  return cudaGetLastError();
}

PEER(plain_chain) {
  int blocks = (count + 255) / 256;
  float *between = (float *)scratch;
  plain<<<blocks, 256>>>(between, in, count, [] __device__(float v) { return v * 1.5f; });
  plain<<<blocks, 256>>>(out, between, count, [] __device__(float v) { return v + 0.25f; });
  plain<<<blocks, 256>>>(between, out, count, [] __device__(float v) { return v * v; });
  plain<<<blocks, 256>>>(out, between, count, [] __device__(float v) { return v < 2.0f ? v : 2.0f; });
  return cudaGetLastError();
}
