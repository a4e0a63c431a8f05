// What the CUDA programs share. They run on a real GPU too.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define RUN(...) EXPECT((__VA_ARGS__) == cudaSuccess)

template <class T> T *managed(size_t count) {
  void *memory;
  RUN(cudaMallocManaged(&memory, count * sizeof(T), 1));
  return (T *)memset(memory, 0, count * sizeof(T));
}

inline float *numbers(size_t count) {
  float *values = managed<float>(count);
  for (size_t i = 0; i < count; ++i)
    values[i] = i * 7 % 23;
  return values;
}

// Waits for the device first.
template <class T> bool same(const T *a, const T *b, size_t count = 1) {
  RUN(cudaDeviceSynchronize());
  return memcmp(a, b, count * sizeof(T)) == 0;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream;
  RUN(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}
