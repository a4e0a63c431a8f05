// The CPU benchmark's cases as a C programmer would write them. Threads are for the large arrays only.
#include "cpu_peers.h"

#include <math.h>

#define SHARED _Pragma("omp parallel for schedule(static)")
#define LARGE(n) ((n) > 1 << 20)

static inline float limit(float v) { return v < 2.0f ? v : 2.0f; }

static inline float chain(float v) {
  float scaled = v * 1.5f, shifted = scaled + 0.25f;
  return limit(shifted * shifted);
}

void c_fused(float *restrict out, const float *restrict in, size_t n) {
  if (LARGE(n)) {
    SHARED for (size_t i = 0; i < n; ++i) out[i] = chain(in[i]);
  } else {
    for (size_t i = 0; i < n; ++i)
      out[i] = chain(in[i]);
  }
}

#define STAGE(name, expression)                                                                                        \
  __attribute__((noinline)) static void name(float *restrict out, const float *restrict in, size_t n) {                \
    for (size_t i = 0; i < n; ++i)                                                                                     \
      out[i] = expression;                                                                                             \
  }

STAGE(scale_all, in[i] * 1.5f)
STAGE(shift_all, in[i] + 0.25f)
STAGE(square_all, in[i] * in[i])
STAGE(limit_all, limit(in[i]))

void c_unfused(float *out, float *between, const float *in, size_t n) {
  scale_all(between, in, n);
  shift_all(out, between, n);
  square_all(between, out, n);
  limit_all(out, between, n);
}

float c_sum(const float *in, size_t n) {
  float sum = 0;
  for (size_t i = 0; i < n; ++i)
    sum += in[i];
  return sum;
}

void c_min_max(uint32_t *min_at, uint32_t *max_at, const float *in, size_t n) {
  float min = INFINITY, max = -INFINITY;
  uint32_t low = 0, high = 0;
  for (uint32_t i = 0; i < n; ++i) {
    if (in[i] < min)
      min = in[i], low = i;
    if (in[i] > max)
      max = in[i], high = i;
  }
  *min_at = low, *max_at = high;
}

uint32_t c_read(const uint32_t *in, size_t n) {
  uint32_t bits = 0;
#pragma omp parallel for simd schedule(static) reduction(| : bits)
  for (size_t i = 0; i < n; ++i)
    bits |= in[i];
  return bits;
}
