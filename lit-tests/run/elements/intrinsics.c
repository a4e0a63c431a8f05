// The examples that replace RenderScript's intrinsics, against formulas in double precision.
// RUN: %clang -O2 -march=native -fopenmp -I %root/examples/intrinsics %s -lm -o %t -Rpass-missed=kerf 2>&1 \
// RUN:   | FileCheck --allow-empty --implicit-check-not=blur --implicit-check-not=convolve %s
// RUN: %t
// RUN: %clang -O0 -fsanitize=address -I %root/examples/intrinsics %s -lm -o %t && %t
#include "intrinsics.h"

#include <assert.h>
#include <string.h>

enum { W = 70, H = 22, NEW_W = 101, NEW_H = 15 };
static rgba in[H][W], out[H][W], resized[NEW_H][NEW_W];

#define EACH(width, height)                                                                                            \
  for (int y = 0; y < height; ++y)                                                                                     \
    for (int x = 0; x < width; ++x)                                                                                    \
      for (int c = 0; c < 4; ++c)

static int is_near(uint8_t found, double wanted) { return fabs(found - fmin(fmax(wanted, 0), 255)) < 1.01; }
static int at(int x, int y, int c) { return in[(int)fmin(fmax(y, 0), H - 1)][(int)fmin(fmax(x, 0), W - 1)].c[c]; }

static void check_convolved(int size, const float *k, int is_separable) {
  EACH(W, H) {
    double sum = 0;
    for (int j = 0; j < size; ++j)
      for (int i = 0; i < size; ++i)
        sum += (is_separable ? k[j] * k[i] : k[j * size + i]) * at(x + i - size / 2, y + j - size / 2, c);
    assert(is_near(out[y][x].c[c], sum));
  }
}

static double catmull_rom(double d) {
  d = fabs(d);
  return d < 1 ? 1.5 * d * d * d - 2.5 * d * d + 1 : d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

int main(void) {
  kerf_range all = kerf_2d(W, H);
  EACH(W, H) in[y][x].c[c] = rand();

  weights k = gaussian(4);
  assert(k.at[0] == 0 && k.at[1] > 0);
  kerf_map_with(blur, &k, all, out[0], in[0]);
  check_convolved(BLUR_SIZE, k.at, 1);
  for (int i = 0; i < 25; ++i)
    k.at[i] = 0.01f * (i % 7) + 0.02f;
  kerf_map_with(convolve3x3, &k, all, out[0], in[0]);
  check_convolved(3, k.at, 0);
  kerf_map_with(convolve5x5, &k, all, out[0], in[0]);
  check_convolved(5, k.at, 0);

  matrix m = {.add = {{1, 2, 3, 4}}};
  EACH(4, 1) m.from[x].c[c] = (x + 1) % 4 == c ? 0.5f : 0;
  kerf_map_with(colour_matrix, &m, all, out[0], in[0]);
  EACH(W, H) assert(is_near(out[y][x].c[c], 0.5 * at(x, y, (c + 3) % 4) + c + 1));

  tables t;
  EACH(256, 1) t.of[c][x] = x * 3 + c;
  kerf_map_with(look_up, &t, all, out[0], in[0]);
  EACH(W, H) assert(out[y][x].c[c] == (uint8_t)(at(x, y, c) * 3 + c));

  memset(out, 90, sizeof out);
  kerf_map(source_over, all, out[0], in[0], out[0]);
  EACH(W, H) assert(is_near(out[y][x].c[c], at(x, y, c) + 90 * (1 - at(x, y, 3) / 255.0)));

  counts h;
  kerf_reduce(histogram, all, &h, in[0]);
  EACH(W, H) h.of[c][at(x, y, c)] -= 1;
  EACH(256, 1) assert(h.of[c][x] == 0);

  source s = {in[0], W, H, (float)W / NEW_W, (float)H / NEW_H};
  kerf_map_with(resize, &s, kerf_2d(NEW_W, NEW_H), resized[0]);
  EACH(NEW_W, NEW_H) {
    double u = (x + 0.5) * W / NEW_W - 0.5, v = (y + 0.5) * H / NEW_H - 0.5, sum = 0;
    for (int j = v - 3; j < v + 3; ++j)
      for (int i = u - 3; i < u + 3; ++i)
        sum += catmull_rom(i - u) * catmull_rom(j - v) * at(i, j, c);
    assert(is_near(resized[y][x].c[c], sum));
  }

  const uint8_t *frame = (const uint8_t *)in, *colours = frame + W * H;
  kerf_map(from_nv21, kerf_3d(W / 2, 2, H / 2), (two_pixels *)out, (const two_lumas *)frame, (const chroma *)colours);
  EACH(W, H) {
    const uint8_t *pair = colours + y / 2 * W + x / 2 * 2;
    double grey = 1.164 * (frame[y * W + x] - 16), v = pair[0] - 128, u = pair[1] - 128;
    assert(
        is_near(out[y][x].c[c], (double[]){grey + 1.596 * v, grey - 0.391 * u - 0.813 * v, grey + 2.018 * u, 255}[c]));
  }
}
