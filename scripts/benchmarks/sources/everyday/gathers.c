// Kernels that read neighbours and tables through pointers in their parameters.
#include "cases.h"

#include <math.h>

typedef struct {
  uint8_t r, g, b, a;
} pixel;

static uint8_t to_byte(float v) { return v < 0 ? 0 : v > 255 ? 255 : (uint8_t)v; }
static int limit(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

typedef struct {
  const float *in;
  size_t pitch;
} plane;

static float box(const plane *p, uint32_t x, uint32_t y) {
  const float *a = p->in + y * p->pitch + x, *b = a + p->pitch, *c = b + p->pitch;
  return a[0] + a[1] + a[2] + b[0] + b[1] + b[2] + c[0] + c[1] + c[2];
}
KERF_KERNEL(float, box, KERF_PARAMS(plane), KERF_X, KERF_Y);
LOOP(box_3x3, SAME_BITS, float, plane p = {floats, pitch}; EACH_XY out[y * w + x] = box(&p, x, y))
LAUNCH(box_3x3, float, plane p = {floats, pitch}; kerf_map_with(box, &p, kerf_2d(w, h), out))

typedef struct {
  const pixel *in;
  int pitch;
  float weights[25];
} filter;

static inline pixel convolve(const filter *f, int x, int y, int radius) {
  float r = 0, g = 0, b = 0, a = 0;
  for (int dy = -radius, k = 0; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx, ++k) {
      pixel p = f->in[(y + dy) * f->pitch + x + dx];
      r += f->weights[k] * p.r, g += f->weights[k] * p.g, b += f->weights[k] * p.b, a += f->weights[k] * p.a;
    }
  return (pixel){to_byte(r), to_byte(g), to_byte(b), to_byte(a)};
}

static filter smoothing(int taps) {
  filter f = {(const pixel *)bytes, pitch};
  for (int k = 0; k < taps; ++k)
    f.weights[k] = 2 * floats[k] / taps;
  return f;
}

static pixel convolve3(const filter *f, uint32_t x, uint32_t y) { return convolve(f, x, y, 1); }
KERF_KERNEL(pixel, convolve3, KERF_PARAMS(filter), KERF_X, KERF_Y);
LOOP(rgba_3x3, SAME_BITS, pixel, filter f = smoothing(9); EACH_XY out[y * w + x] = convolve3(&f, x, y))
LAUNCH(rgba_3x3, pixel, filter f = smoothing(9); kerf_map_with(convolve3, &f, kerf_2d(w, h), out))

static pixel convolve5(const filter *f, uint32_t x, uint32_t y) { return convolve(f, x, y, 2); }
KERF_KERNEL(pixel, convolve5, KERF_PARAMS(filter), KERF_X, KERF_Y);
LOOP(rgba_5x5, SAME_BITS, pixel, filter f = smoothing(25); EACH_XY out[y * w + x] = convolve5(&f, x, y))
LAUNCH(rgba_5x5, pixel, filter f = smoothing(25); kerf_map_with(convolve5, &f, kerf_2d(w, h), out))

typedef struct {
  const float *in, *weights;
  int pitch, radius;
} taps;

static float gaussian(const taps *t, uint32_t x, uint32_t y) {
  float sum = 0;
  for (int k = -5; k <= 5; ++k)
    sum += t->weights[k + 5] * t->in[((int)y + k) * t->pitch + (int)x];
  return sum;
}
KERF_KERNEL(float, gaussian, KERF_PARAMS(taps), KERF_X, KERF_Y);
LOOP(gaussian_radius_5, SAME_BITS, float, taps t = {floats, more_floats, pitch};
     EACH_XY out[y * w + x] = gaussian(&t, x, y))
LAUNCH(gaussian_radius_5, float, taps t = {floats, more_floats, pitch}; kerf_map_with(gaussian, &t, kerf_2d(w, h), out))

static float blur(const taps *t, uint32_t x, uint32_t y) {
  float sum = 0;
  for (int k = -t->radius; k <= t->radius; ++k)
    sum += t->weights[k + t->radius] * t->in[(int)y * t->pitch + (int)x + k];
  return sum;
}
KERF_KERNEL(float, blur, KERF_PARAMS(taps), KERF_X, KERF_Y);
LOOP(blur_of_any_radius, SAME_BITS, float, taps t = {floats, more_floats, pitch, h / 30};
     EACH_XY out[y * w + x] = blur(&t, x, y))
LAUNCH(blur_of_any_radius, float, taps t = {floats, more_floats, pitch, h / 30};
       kerf_map_with(blur, &t, kerf_2d(w, h), out))

static float unsharp(float v, const plane *p, uint32_t x, uint32_t y) {
  const float *at = p->in + y * p->pitch + x;
  float soft = (at[-1] + at[1] + *(at - p->pitch) + at[p->pitch] + 4 * v) / 8;
  return v + 1.5f * (v - soft);
}
KERF_KERNEL(float, unsharp, float, KERF_PARAMS(plane), KERF_X, KERF_Y);
LOOP(unsharp_mask, SAME_BITS, float, plane p = {floats, w}; EACH_XY out[y * w + x] = unsharp(p.in[y * w + x], &p, x, y))
LAUNCH(unsharp_mask, float, plane p = {floats, w}; kerf_map_with(unsharp, &p, kerf_2d(w, h), out, floats))

typedef struct {
  const float *dx, *dy;
  int pitch;
} gradients;

static float harris(const gradients *g, uint32_t x, uint32_t y) {
  float xx = 0, xy = 0, yy = 0;
  for (int j = -1; j <= 1; ++j)
    for (int i = -1; i <= 1; ++i) {
      int at = ((int)y + j) * g->pitch + (int)x + i;
      xx += g->dx[at] * g->dx[at], xy += g->dx[at] * g->dy[at], yy += g->dy[at] * g->dy[at];
    }
  return xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}
KERF_KERNEL(float, harris, KERF_PARAMS(gradients), KERF_X, KERF_Y);
LOOP(harris_corners, SAME_BITS, float, gradients g = {floats, more_floats, pitch};
     EACH_XY out[y * w + x] = harris(&g, x, y))
LAUNCH(harris_corners, float, gradients g = {floats, more_floats, pitch}; kerf_map_with(harris, &g, kerf_2d(w, h), out))

typedef struct {
  const uint8_t *luma, *chroma;
  int width;
} frame;

static pixel nv21(const frame *f, uint32_t x, uint32_t y) {
  const uint8_t *vu = f->chroma + (size_t)(y / 2) * f->width + (x & ~1u);
  int l = 298 * (f->luma[(size_t)y * f->width + x] - 16) + 128, v = vu[0] - 128, u = vu[1] - 128;
  return (pixel){limit((l + 409 * v) >> 8, 0, 255), limit((l - 100 * u - 208 * v) >> 8, 0, 255),
                 limit((l + 516 * u) >> 8, 0, 255), 255};
}
KERF_KERNEL(pixel, nv21, KERF_PARAMS(frame), KERF_X, KERF_Y);
LOOP(nv21_to_rgb, SAME_BITS, pixel, frame f = {bytes, more_bytes, w}; EACH_XY out[y * w + x] = nv21(&f, x, y))
LAUNCH(nv21_to_rgb, pixel, frame f = {bytes, more_bytes, w}; kerf_map_with(nv21, &f, kerf_2d(w, h), out))

typedef struct {
  const float *in;
  int width, height;
  float scale;
} scaling;

static float cubic(float a, float b, float c, float d, float t) {
  return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static float bicubic(const scaling *s, uint32_t x, uint32_t y) {
  float fx = x * s->scale, fy = y * s->scale, rows[4];
  int ix = (int)fx, iy = (int)fy;
  for (int j = 0; j < 4; ++j) {
    const float *row = s->in + limit(iy + j - 1, 0, s->height - 1) * s->width;
    float v[4];
    for (int i = 0; i < 4; ++i)
      v[i] = row[limit(ix + i - 1, 0, s->width - 1)];
    rows[j] = cubic(v[0], v[1], v[2], v[3], fx - ix);
  }
  return cubic(rows[0], rows[1], rows[2], rows[3], fy - iy);
}
KERF_KERNEL(float, bicubic, KERF_PARAMS(scaling), KERF_X, KERF_Y);
LOOP(bicubic_resize, SAME_BITS, float, scaling s = {floats, w, h, h / 300.0f};
     EACH_XY out[y * w + x] = bicubic(&s, x, y))
LAUNCH(bicubic_resize, float, scaling s = {floats, w, h, h / 300.0f}; kerf_map_with(bicubic, &s, kerf_2d(w, h), out))

typedef struct {
  const uint8_t *levels;
} curve;

static uint8_t look_up(uint8_t v, const curve *c) { return c->levels[v]; }
KERF_KERNEL(uint8_t, look_up, uint8_t, KERF_PARAMS(curve));
LOOP(byte_table, SAME_BITS, uint8_t, curve c = {more_bytes}; const uint8_t *in = bytes;
     EACH out[i] = look_up(in[i], &c))
LAUNCH(byte_table, uint8_t, curve c = {more_bytes}; kerf_map_with(look_up, &c, kerf_1d(n), out, bytes))

typedef struct {
  const float *restrict points;
} spline;

static float interpolate(float v, const spline *s) {
  int at = (int)(v * 255);
  return s->points[at] + (v * 255 - at) * (s->points[at + 1] - s->points[at]);
}
KERF_KERNEL(float, interpolate, float, KERF_PARAMS(spline));
LOOP(restrict_table, SAME_BITS, float, spline s = {more_floats}; EACH out[i] = interpolate(floats[i], &s))
LAUNCH(restrict_table, float, spline s = {more_floats}; kerf_map_with(interpolate, &s, kerf_1d(n), out, floats))

static float transposed(const plane *p, uint32_t x, uint32_t y) { return p->in[x * p->pitch + y]; }
KERF_KERNEL(float, transposed, KERF_PARAMS(plane), KERF_X, KERF_Y);
LOOP(transpose, SAME_BITS, float, plane p = {floats, h}; EACH_XY out[y * w + x] = transposed(&p, x, y))
LAUNCH(transpose, float, plane p = {floats, h}; kerf_map_with(transposed, &p, kerf_2d(w, h), out))
