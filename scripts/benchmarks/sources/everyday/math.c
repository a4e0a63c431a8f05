// Kernels that call C's math. Besides the plain loop, libmvec and SLEEF are called by hand.
#include "cases.h"

#include <math.h>
#ifndef PLAIN
#include <kerf/math.h>
#endif

#include "black_scholes.h"

KERF_KERNEL(float, call_price, float, float, float);
LOOP(black_scholes, CLOSE_FLOATS, float, EACH out[i] = call_price(floats[i], more_floats[i], floats[n + i]))
LAUNCH(black_scholes, float, kerf_map(call_price, kerf_1d(n), out, floats, more_floats, floats + n))

static float gelu(float v) {
  float x = 8 * v - 4;
  return 0.5f * x * (1 + erff(x * 0.70710678f));
}
KERF_KERNEL(float, gelu, float);
LOOP(gelu, CLOSE_FLOATS, float, EACH out[i] = gelu(floats[i]))
LAUNCH(gelu, float, kerf_map(gelu, kerf_1d(n), out, floats))

static float srgb(float v) { return v <= 0.0031308f ? 12.92f * v : 1.055f * powf(v, 1 / 2.4f) - 0.055f; }
KERF_KERNEL(float, srgb, float);
LOOP(srgb_gamma, CLOSE_FLOATS, float, EACH out[i] = srgb(floats[i]))
LAUNCH(srgb_gamma, float, kerf_map(srgb, kerf_1d(n), out, floats))

static double haversine(double latitude, double longitude) {
  double a = pow(sin(latitude / 2), 2) + cos(latitude) * pow(sin(longitude / 2), 2);
  return 2 * 6371 * asin(sqrt(a));
}
KERF_KERNEL(double, haversine, double, double);
LOOP(haversine, CLOSE_DOUBLES, double, EACH out[i] = haversine(doubles[i], doubles[n + i]))
LAUNCH(haversine, double, kerf_map(haversine, kerf_1d(n), out, doubles, doubles + n))

static void add_exponential(double *sum, float v) { *sum += expf(v); }
KERF_REDUCTION(double, partition, KERF_ACCUMULATOR(add_exponential, float));
LOOP(sum_of_exponentials, CLOSE_FLOATS, float, double sum = 0; EACH add_exponential(&sum, floats[i]); *out = sum)
LAUNCH(sum_of_exponentials, float, double sum; kerf_reduce(partition, kerf_1d(n), &sum, floats); *out = sum)

typedef struct {
  int bins[64];
} histogram;

static int phase_bin(float x, float y) { return (int)(atan2f(y, x) * 40); }
static void count_bin(histogram *counts, int bin) { ++counts->bins[bin]; }
KERF_KERNEL(int, phase_bin, float, float);
KERF_REDUCTION(histogram, bin_counts, KERF_ACCUMULATOR(count_bin, int));
KERF_FUSE(phases, phase_bin, bin_counts);

// An element at a bin's edge may fall on either side, so the shares are compared.
static void write_shares(float *out, const histogram *counts) {
  for (int bin = 0; bin < 64; ++bin)
    out[bin] = (float)counts->bins[bin] / count;
}
LOOP(histogram_of_angles, CLOSE_FLOATS, float, histogram counts = {0};
     EACH count_bin(&counts, phase_bin(floats[i], more_floats[i])); write_shares(out, &counts))
LAUNCH(histogram_of_angles, float, histogram counts; kerf_reduce(phases, kerf_1d(n), &counts, floats, more_floats);
       write_shares(out, &counts))

#if defined(PLAIN) && defined(__AVX2__)
#include <immintrin.h>
#include <sleef.h>

#ifdef __AVX512F__
typedef __m512 vector;
#define LIBMVEC(name, arguments) _ZGVeN16##arguments##_##name
#define SLEEF(name, bound) Sleef_##name##16_##bound
#else
typedef __m256 vector;
#define LIBMVEC(name, arguments) _ZGVdN8##arguments##_##name
#define SLEEF(name, bound) Sleef_##name##8_##bound
#endif

vector LIBMVEC(expf, v)(vector), LIBMVEC(logf, v)(vector), LIBMVEC(erff, v)(vector), LIBMVEC(powf, vv)(vector, vector);

typedef int mask __attribute__((vector_size(sizeof(vector))));

#define AT(array) (*(vector *)&(array)[i])
#define EACH_VECTOR for (int i = 0, n = count; i < n; i += sizeof(vector) / sizeof(float))

#define BY_HAND(library, EXP, LOG, ERF, POW)                                                                           \
  CONTENDER(                                                                                                           \
      black_scholes, library, SAME_BITS, float, EACH_VECTOR {                                                          \
        vector spot = 5 + 25 * AT(floats), strike = 1 + 99 * AT(more_floats), years = 0.25f + 9 * AT(floats + n);      \
        vector spread = VOLATILITY * __builtin_elementwise_sqrt(years);                                                \
        vector d1 = (LOG(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread, d2 = d1 - spread; \
        AT(out) = spot * (0.5f + 0.5f * ERF(d1 * 0.70710678f)) -                                                       \
                  strike * EXP(-RATE * years) * (0.5f + 0.5f * ERF(d2 * 0.70710678f));                                 \
      })                                                                                                               \
  CONTENDER(                                                                                                           \
      gelu, library, SAME_BITS, float, EACH_VECTOR {                                                                   \
        vector x = 8 * AT(floats) - 4;                                                                                 \
        AT(out) = 0.5f * x * (1 + ERF(x * 0.70710678f));                                                               \
      })                                                                                                               \
  CONTENDER(                                                                                                           \
      srgb_gamma, library, SAME_BITS, float, EACH_VECTOR {                                                             \
        vector v = AT(floats), curved = 1.055f * POW(v, (vector){0} + 1 / 2.4f) - 0.055f;                              \
        mask is_dark = v <= 0.0031308f;                                                                                \
        AT(out) = (vector)(((mask)(12.92f * v) & is_dark) | ((mask)curved & ~is_dark));                                \
      })

BY_HAND(libmvec, LIBMVEC(expf, v), LIBMVEC(logf, v), LIBMVEC(erff, v), LIBMVEC(powf, vv))
BY_HAND(sleef, SLEEF(expf, u10), SLEEF(logf, u35), SLEEF(erff, u10), SLEEF(powf, u10))
#endif
