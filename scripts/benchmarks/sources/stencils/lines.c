// Reductions of rows and columns. The plain loops have `omp simd`.
#include "../everyday/cases.h"

#include <math.h>
#ifndef PLAIN
#include <kerf/math.h>
#endif

#ifdef PLAIN
static void softmax(float *restrict out, const float *restrict in, int w, int h) {
  for (int y = 0; y < h; ++y, in += w, out += w) {
    float most = -INFINITY, sum = 0;
#pragma omp simd reduction(max : most)
    for (int x = 0; x < w; ++x)
      most = in[x] > most ? in[x] : most;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < w; ++x)
      sum += out[x] = expf(in[x] - most);
#pragma omp simd
    for (int x = 0; x < w; ++x)
      out[x] /= sum;
  }
}

static void row_sums(float *restrict out, const float *restrict in, int w, int h) {
  for (int y = 0; y < h; ++y, in += w) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < w; ++x)
      sum += in[x];
    out[y] = sum;
  }
}

static void column_sums(float *restrict out, const float *restrict in, int w, int h) {
  for (int x = 0; x < w; ++x)
    out[x] = 0;
  for (int y = 0; y < h; ++y, in += w) {
#pragma omp simd
    for (int x = 0; x < w; ++x)
      out[x] += in[x];
  }
}
#else
static void lowest(float *most) { *most = -INFINITY; }
static void keep_larger(float *most, float v) { *most = v > *most ? v : *most; }
static void add(float *sum, float v) { *sum += v; }
static float raise_above(float v, float most) { return expf(v - most); }
static float share(float v, float sum) { return v / sum; }
KERF_REDUCTION(float, largest, KERF_ACCUMULATOR(keep_larger, float), KERF_INITIALIZER(lowest));
KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));
KERF_KERNEL(float, raise_above, float, KERF_PER_ROW(float));
KERF_KERNEL(float, share, float, KERF_PER_ROW(float));

static void softmax(float *out, const float *in, int w, int h) {
  static float each[1 << 16];
  kerf_reduce_rows(largest, kerf_2d(w, h), each, in);
  kerf_map(raise_above, kerf_2d(w, h), out, in, each);
  kerf_reduce_rows(total, kerf_2d(w, h), each, out);
  kerf_map(share, kerf_2d(w, h), out, out, each);
}

static void row_sums(float *out, const float *in, int w, int h) { kerf_reduce_rows(total, kerf_2d(w, h), out, in); }

static void column_sums(float *out, const float *in, int w, int h) {
  kerf_reduce_columns(total, kerf_2d(w, h), out, in);
}
#endif

// The widths are variables, as they are in programs.
#define CASE(function, across)                                                                                         \
  LOOP(function##_of_##across, CLOSE_FLOATS, float, function(out, floats, across *w / 1280, n / across))               \
  LAUNCH(function##_of_##across, float, function(out, floats, across *w / 1280, n / across))
CASE(softmax, 64)
CASE(softmax, 1024)
CASE(row_sums, 16)
CASE(row_sums, 30)
CASE(row_sums, 64)
CASE(row_sums, 256)
CASE(row_sums, 1024)
CASE(column_sums, 64)
CASE(column_sums, 1280)
