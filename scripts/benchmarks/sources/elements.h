// The benchmark's kernels, for the CPU and the GPU alike.
#include <kerf.h>

static KERF_FUNCTION float scale(float v) { return v * 1.5f; }
static KERF_FUNCTION float shift(float v) { return v + 0.25f; }
static KERF_FUNCTION float square(float v) { return v * v; }
static KERF_FUNCTION float limit(float v) { return v < 2.0f ? v : 2.0f; }

static KERF_FUNCTION void add(float *sum, float v) { *sum += v; }

typedef struct {
  float min, max;
  uint32_t min_at, max_at;
} extremes;

static KERF_FUNCTION void no_extremes(extremes *e) {
  *e = (extremes){__builtin_inff(), -__builtin_inff(), UINT32_MAX, UINT32_MAX};
}

static KERF_FUNCTION void track(extremes *e, float v, uint32_t x) {
  if (v < e->min) {
    e->min = v;
    e->min_at = x;
  }
  if (v > e->max) {
    e->max = v;
    e->max_at = x;
  }
}

typedef struct {
  float value;
  uint32_t at;
} peak;

static KERF_FUNCTION void no_peak(peak *p) { *p = (peak){-__builtin_inff(), UINT32_MAX}; }

static KERF_FUNCTION void climb(peak *p, float v, uint32_t x) {
  if (v > p->value)
    *p = (peak){v, x};
}

typedef struct {
  uint32_t bins[256];
} histogram;

static KERF_FUNCTION void count(histogram *h, uint8_t v) { ++h->bins[v]; }

KERF_KERNEL(float, scale, float);
KERF_KERNEL(float, shift, float);
KERF_KERNEL(float, square, float);
KERF_KERNEL(float, limit, float);
KERF_REDUCTION(float, sum, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(extremes, min_max, KERF_ACCUMULATOR(track, float, KERF_X), KERF_INITIALIZER(no_extremes));
KERF_REDUCTION(peak, argmax, KERF_ACCUMULATOR(climb, float, KERF_X), KERF_INITIALIZER(no_peak));
KERF_REDUCTION(histogram, byte_histogram, KERF_ACCUMULATOR(count, uint8_t));
KERF_FUSE(chain, scale, shift, square, limit);
KERF_FUSE(chain_sum, chain, sum);
KERF_FUSE(chain_min_max, chain, min_max);
