// The stencils of the CPU and GPU benchmarks.
#include <kerf.h>

typedef struct {
  uint8_t r, g, b, a;
} rgba;

typedef struct {
  float at[25];
} weights;

static uint8_t to_byte(float v) { return v < 0 ? 0 : v > 255 ? 255 : (int)(v + 0.5f); }

#define CONVOLUTION(name, n)                                                                                           \
  static rgba name(const rgba w[n][n], const weights *k) {                                                             \
    float r = 0, g = 0, b = 0, a = 0;                                                                                  \
    for (int y = 0; y < n; ++y)                                                                                        \
      for (int x = 0; x < n; ++x) {                                                                                    \
        float weight = k->at[y * n + x];                                                                               \
        r += weight * w[y][x].r, g += weight * w[y][x].g, b += weight * w[y][x].b, a += weight * w[y][x].a;            \
      }                                                                                                                \
    return (rgba){to_byte(r), to_byte(g), to_byte(b), to_byte(a)};                                                     \
  }                                                                                                                    \
  KERF_KERNEL(rgba, name, KERF_WINDOW(rgba, n, n), KERF_PARAMS(weights))
CONVOLUTION(convolve3, 3);
CONVOLUTION(convolve5, 5);

static float weigh(const float *values, int count, const weights *k) {
  float sum = 0;
  for (int i = 0; i < count; ++i)
    sum += k->at[i] * values[i];
  return sum;
}

static float across11(const float w[11], const weights *k) { return weigh(w, 11, k); }
static float down11(const float w[11][1], const weights *k) { return weigh(w[0], 11, k); }
KERF_KERNEL(float, across11, KERF_WINDOW(float, 11), KERF_PARAMS(weights));
KERF_KERNEL(float, down11, KERF_WINDOW(float, 1, 11), KERF_PARAMS(weights));
KERF_FUSE(gaussian, across11, down11);

static float across7(const float w[7], const weights *k) { return weigh(w, 7, k); }
static float down7(const float w[7][1], const weights *k) { return weigh(w[0], 7, k); }
static float sharpen(float v, float blurred) { return 2 * v - blurred; }
KERF_KERNEL(float, across7, KERF_WINDOW(float, 7), KERF_PARAMS(weights));
KERF_KERNEL(float, down7, KERF_WINDOW(float, 1, 7), KERF_PARAMS(weights));
KERF_KERNEL(float, sharpen, float, float);
KERF_GRAPH(unsharp, KERF_INPUT(float, in), KERF_STEP(rows, across7, in), KERF_STEP(soft, down7, rows),
           KERF_STEP(out, sharpen, in, soft), KERF_OUTPUT(out));

static uint8_t sobel(const uint8_t w[3][3]) {
  int dx = w[0][2] + 2 * w[1][2] + w[2][2] - w[0][0] - 2 * w[1][0] - w[2][0];
  int dy = w[2][0] + 2 * w[2][1] + w[2][2] - w[0][0] - 2 * w[0][1] - w[0][2];
  int sum = (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy);
  return sum > 255 ? 255 : sum;
}
KERF_KERNEL(uint8_t, sobel, KERF_WINDOW(uint8_t, 3, 3));

static float luma(float r, float g, float b) { return 0.299f * r + 0.587f * g + 0.114f * b; }
static float slope_x(const float w[3][3]) {
  return (w[0][2] - w[0][0] + 2 * (w[1][2] - w[1][0]) + w[2][2] - w[2][0]) * (1 / 12.0f);
}
static float slope_y(const float w[3][3]) {
  return (w[2][0] - w[0][0] + 2 * (w[2][1] - w[0][1]) + w[2][2] - w[0][2]) * (1 / 12.0f);
}
static float product(float a, float b) { return a * b; }
static float box(const float w[3][3]) {
  return w[0][0] + w[0][1] + w[0][2] + w[1][0] + w[1][1] + w[1][2] + w[2][0] + w[2][1] + w[2][2];
}
static float response(float xx, float yy, float xy) { return xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy); }
KERF_KERNEL(float, luma, float, float, float);
KERF_KERNEL(float, slope_x, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(float, slope_y, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(float, product, float, float);
KERF_KERNEL(float, box, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(float, response, float, float, float);
KERF_GRAPH(harris, KERF_INPUT(float, r), KERF_INPUT(float, g), KERF_INPUT(float, b), KERF_STEP(grey, luma, r, g, b),
           KERF_STEP(dx, slope_x, grey), KERF_STEP(dy, slope_y, grey), KERF_STEP(xx, product, dx, dx),
           KERF_STEP(yy, product, dy, dy), KERF_STEP(xy, product, dx, dy), KERF_STEP(sum_xx, box, xx),
           KERF_STEP(sum_yy, box, yy), KERF_STEP(sum_xy, box, xy), KERF_STEP(out, response, sum_xx, sum_yy, sum_xy),
           KERF_OUTPUT(out));

static float across3(const float w[1][3]) { return (w[0][0] + w[0][1] + w[0][2]) / 3; }
static float down3(const float w[3][1]) { return (w[0][0] + w[1][0] + w[2][0]) / 3; }
KERF_KERNEL(float, across3, KERF_WINDOW(float, 3, 1));
KERF_KERNEL(float, down3, KERF_WINDOW(float, 1, 3));
KERF_FUSE(blur, across3, down3);
