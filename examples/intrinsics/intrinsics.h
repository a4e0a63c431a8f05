// What RenderScript's intrinsics do, on RGBA8, as kernels. Each comment shows the launch.
#include <kerf.h>
#include <kerf/math.h>

typedef struct {
  uint8_t c[4];
} rgba;

typedef struct {
  float c[4];
} colour;

static uint8_t to_byte(float v) { return v < 0 ? 0 : v > 255 ? 255 : (int)(v + 0.5f); }
static colour unpack(rgba p) { return (colour){{p.c[0], p.c[1], p.c[2], p.c[3]}}; }
static rgba pack(colour v) { return (rgba){{to_byte(v.c[0]), to_byte(v.c[1]), to_byte(v.c[2]), to_byte(v.c[3])}}; }

static colour add_scaled(colour sum, float weight, colour v) {
  for (int i = 0; i < 4; ++i)
    sum.c[i] += weight * v.c[i];
  return sum;
}

typedef struct {
  float at[25];
} weights;

// ScriptIntrinsicBlur. A window's size is fixed, so choose it for the largest radius that you need.
//   weights k = gaussian(radius);
//   kerf_map_with(blur, &k, kerf_2d(width, height), out, in);
enum { BLUR_RADIUS = 5, BLUR_SIZE = 2 * BLUR_RADIUS + 1 };

static inline weights gaussian(float radius) {
  weights k = {{0}};
  float sigma = 0.4f * radius + 0.6f, total = 0;
  for (int i = -BLUR_RADIUS; i <= BLUR_RADIUS; ++i)
    total += k.at[BLUR_RADIUS + i] = fabsf((float)i) > ceilf(radius) ? 0 : expf(-i * i / (2 * sigma * sigma));
  for (int i = 0; i < BLUR_SIZE; ++i)
    k.at[i] /= total;
  return k;
}

static colour blur_down(const rgba w[BLUR_SIZE][1], const weights *k) {
  colour sum = {{0}};
  for (int i = 0; i < BLUR_SIZE; ++i)
    sum = add_scaled(sum, k->at[i], unpack(w[i][0]));
  return sum;
}

static rgba blur_across(const colour w[BLUR_SIZE], const weights *k) {
  colour sum = {{0}};
  for (int i = 0; i < BLUR_SIZE; ++i)
    sum = add_scaled(sum, k->at[i], w[i]);
  return pack(sum);
}

KERF_KERNEL(colour, blur_down, KERF_WINDOW(rgba, 1, BLUR_SIZE), KERF_PARAMS(weights));
KERF_KERNEL(rgba, blur_across, KERF_WINDOW(colour, BLUR_SIZE), KERF_PARAMS(weights));
KERF_FUSE(blur, blur_down, blur_across);

// ScriptIntrinsicConvolve3x3 and 5x5, with the coefficients row by row.
//   kerf_map_with(convolve3x3, &k, kerf_2d(width, height), out, in);
#define CONVOLUTION(name, size)                                                                                        \
  static rgba name(const rgba w[size][size], const weights *k) {                                                       \
    colour sum = {{0}};                                                                                                \
    for (int y = 0; y < size; ++y)                                                                                     \
      for (int x = 0; x < size; ++x)                                                                                   \
        sum = add_scaled(sum, k->at[y * size + x], unpack(w[y][x]));                                                   \
    return pack(sum);                                                                                                  \
  }                                                                                                                    \
  KERF_KERNEL(rgba, name, KERF_WINDOW(rgba, size, size), KERF_PARAMS(weights))
CONVOLUTION(convolve3x3, 3);
CONVOLUTION(convolve5x5, 5);

// ScriptIntrinsicColorMatrix. `from[i]` is what channel i adds to the result, and `add` counts from 0 to 255.
//   kerf_map_with(colour_matrix, &m, kerf_2d(width, height), out, in);
typedef struct {
  colour from[4], add;
} matrix;

static rgba colour_matrix(rgba p, const matrix *m) {
  colour sum = m->add;
  for (int i = 0; i < 4; ++i)
    sum = add_scaled(sum, p.c[i], m->from[i]);
  return pack(sum);
}
KERF_KERNEL(rgba, colour_matrix, rgba, KERF_PARAMS(matrix));

// ScriptIntrinsicLUT.
//   kerf_map_with(look_up, &t, kerf_2d(width, height), out, in);
typedef struct {
  uint8_t of[4][256];
} tables;

static rgba look_up(rgba p, const tables *t) {
  return (rgba){{t->of[0][p.c[0]], t->of[1][p.c[1]], t->of[2][p.c[2]], t->of[3][p.c[3]]}};
}
KERF_KERNEL(rgba, look_up, rgba, KERF_PARAMS(tables));

// ScriptIntrinsicBlend's "source over", on premultiplied pixels. The other modes differ only in this formula.
//   kerf_map(source_over, kerf_2d(width, height), destination, source, destination);
static rgba source_over(rgba source, rgba destination) {
  for (int i = 0; i < 4; ++i) {
    int sum = source.c[i] + (destination.c[i] * (255 - source.c[3]) + 127) / 255;
    destination.c[i] = sum < 255 ? sum : 255;
  }
  return destination;
}
KERF_KERNEL(rgba, source_over, rgba, rgba);

// ScriptIntrinsicHistogram.
//   kerf_reduce(histogram, kerf_2d(width, height), &result, in);
typedef struct {
  uint32_t of[4][256];
} counts;

static void count(counts *h, rgba p) {
  for (int i = 0; i < 4; ++i)
    ++h->of[i][p.c[i]];
}
KERF_REDUCTION(counts, histogram, KERF_ACCUMULATOR(count, rgba));

// ScriptIntrinsicResize, which is bicubic. The source has another size than the range, so it comes through a pointer.
//   source s = {in, width, height, (float)width / new_width, (float)height / new_height};
//   kerf_map_with(resize, &s, kerf_2d(new_width, new_height), out);
typedef struct {
  const rgba *__restrict pixels;
  int width, height;
  float step_x, step_y;
} source;

// The Catmull-Rom weight of neighbour 0, 1, 2 or 3, for a point that lies `t` beyond neighbour 1.
static float cubic(int neighbour, float t) {
  float u = neighbour < 2 ? t : 1 - t;
  return neighbour % 3 == 0 ? -0.5f * u * (1 - u) * (1 - u) : 1 + u * u * (1.5f * u - 2.5f);
}

static int within(int at, int size) { return at < 0 ? 0 : at < size ? at : size - 1; }

static rgba resize(const source *s, uint32_t x, uint32_t y) {
  float u = ((int)x + 0.5f) * s->step_x - 0.5f, v = ((int)y + 0.5f) * s->step_y - 0.5f, left = floorf(u),
        top = floorf(v);
  colour sum = {{0}};
  for (int j = 0; j < 4; ++j)
    for (int i = 0; i < 4; ++i) {
      rgba p = s->pixels[within((int)top + j - 1, s->height) * s->width + within((int)left + i - 1, s->width)];
      sum = add_scaled(sum, cubic(j, v - top) * cubic(i, u - left), unpack(p));
    }
  return pack(sum);
}
KERF_KERNEL(rgba, resize, KERF_PARAMS(source), KERF_X, KERF_Y);

// ScriptIntrinsicYuvToRGB, from NV21 with even sizes. An element is two pixels, which share their colour. Each plane of
// the range is two rows, which share it too, so the colours are one for each column of a plane.
//   kerf_range range = kerf_3d(width / 2, 2, height / 2);
//   kerf_map(from_nv21, range, (two_pixels *)out, (const two_lumas *)frame, (const chroma *)(frame + width * height));
typedef struct {
  uint8_t y[2];
} two_lumas;

typedef struct {
  uint8_t v, u;
} chroma;

typedef struct {
  rgba pixel[2];
} two_pixels;

static uint8_t scaled_down(int v) { return v < 0 ? 0 : v > 65535 ? 255 : v >> 8; }

// BT.601, with video levels.
static rgba from_yuv(int y, int u, int v) {
  int grey = 298 * (y - 16) + 128;
  u -= 128, v -= 128;
  return (rgba){{scaled_down(grey + 409 * v), scaled_down(grey - 100 * u - 208 * v), scaled_down(grey + 516 * u), 255}};
}

static two_pixels from_nv21(two_lumas l, chroma c) {
  return (two_pixels){{from_yuv(l.y[0], c.u, c.v), from_yuv(l.y[1], c.u, c.v)}};
}
KERF_KERNEL(two_pixels, from_nv21, two_lumas, KERF_PER_COLUMN(chroma));
