// Kernels with loops of their own.
#include "cases.h"

#include <math.h>

typedef struct {
  float left, top, step;
  int limit;
} view;

static int mandelbrot(const view *v, uint32_t x, uint32_t y) {
  float cr = v->left + x * v->step, ci = v->top + y * v->step, zr = 0, zi = 0;
  int n = 0;
  for (; n < v->limit && zr * zr + zi * zi <= 4; ++n) {
    float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  return n;
}
KERF_KERNEL(int, mandelbrot, KERF_PARAMS(view), KERF_X, KERF_Y);
LOOP(mandelbrot, SAME_BITS, int, view v = {-2, 0.3f, 3.0f / w, h}; EACH_XY out[y * w + x] = mandelbrot(&v, x, y))
LAUNCH(mandelbrot, int, view v = {-2, 0.3f, 3.0f / w, h}; kerf_map_with(mandelbrot, &v, kerf_2d(w, h), out))

static float cube_root(float v) {
  float root = 1;
  for (int step = 0; step < 100; ++step) {
    float change = (root * root * root - 1000 * v) / (3 * root * root);
    root -= change;
    if (fabsf(change) < 1e-5f * root)
      break;
  }
  return root;
}
KERF_KERNEL(float, cube_root, float);
LOOP(newton, SAME_BITS, float, EACH out[i] = cube_root(floats[i]))
LAUNCH(newton, float, kerf_map(cube_root, kerf_1d(n), out, floats))

static int collatz(int32_t start) {
  int steps = 0;
  for (uint64_t v = start + 1; v != 1; ++steps)
    v = v % 2 ? 3 * v + 1 : v / 2;
  return steps;
}
KERF_KERNEL(int, collatz, int32_t);
LOOP(collatz, SAME_BITS, int, for (int i = 0; i < n / 16; ++i) out[i] = collatz(ints[i]))
LAUNCH(collatz, int, kerf_map(collatz, kerf_1d(n / 16), out, ints))

static int32_t gcd(int32_t a, int32_t b) {
  while (b) {
    int32_t rest = a % b;
    a = b, b = rest;
  }
  return a;
}
KERF_KERNEL(int32_t, gcd, int32_t, int32_t);
LOOP(greatest_common_divisor, SAME_BITS, int32_t, for (int i = 0; i < n / 8; ++i) out[i] = gcd(ints[i], ints[n + i]))
LAUNCH(greatest_common_divisor, int32_t, kerf_map(gcd, kerf_1d(n / 8), out, ints, ints + n))

typedef struct {
  const float *values;
  int count;
} table;

static int search(float v, const table *t) {
  int low = 0, high = t->count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (t->values[middle] < v)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
KERF_KERNEL(int, search, float, KERF_PARAMS(table));
LOOP(binary_search, SAME_BITS, int, table t = {sorted, w}; EACH out[i] = search(floats[i], &t))
LAUNCH(binary_search, int, table t = {sorted, w}; kerf_map_with(search, &t, kerf_1d(n), out, floats))

static int nearest(float x, float y, const table *centres) {
  int best = 0;
  float least = INFINITY;
  for (int k = 0; k < centres->count; ++k) {
    float dx = x - centres->values[2 * k], dy = y - centres->values[2 * k + 1], distance = dx * dx + dy * dy;
    if (distance < least)
      least = distance, best = k;
  }
  return best;
}
KERF_KERNEL(int, nearest, float, float, KERF_PARAMS(table));
LOOP(nearest_centre, SAME_BITS, int, table t = {floats, h / 10}; EACH out[i] = nearest(floats[i], more_floats[i], &t))
LAUNCH(nearest_centre, int, table t = {floats, h / 10};
       kerf_map_with(nearest, &t, kerf_1d(n), out, floats, more_floats))

static uint32_t crc(uint8_t byte) {
  uint32_t bits = byte;
  for (int k = 0; k < 8; ++k)
    bits = bits & 1 ? bits >> 1 ^ 0xEDB88320 : bits >> 1;
  return bits;
}
KERF_KERNEL(uint32_t, crc, uint8_t);
LOOP(crc_of_bytes, SAME_BITS, uint32_t, const uint8_t *in = bytes; EACH out[i] = crc(in[i]))
LAUNCH(crc_of_bytes, uint32_t, kerf_map(crc, kerf_1d(n), out, bytes))
