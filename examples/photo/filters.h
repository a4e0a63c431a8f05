// Removes noise, sharpens, and inks the edges: a graph of stages that look at their neighbours.
#include "kernels.h"

// Neighbours count for less the more they differ from the centre, so edges survive.
static colour denoise(const rgba w[3][3]) {
  colour centre = unpack(w[1][1]), sum = {0};
  float total = 0;
  for (int y = 0; y < 3; ++y)
    for (int x = 0; x < 3; ++x) {
      colour c = unpack(w[y][x]);
      float difference = luma_of(c) - luma_of(centre), weight = 1 / (1 + difference * difference / 64);
      sum.r += weight * c.r, sum.g += weight * c.g, sum.b += weight * c.b;
      total += weight;
    }
  return (colour){sum.r / total, sum.g / total, sum.b / total, centre.a};
}

static float across(const float w[5]) { return (w[0] + 4 * w[1] + 6 * w[2] + 4 * w[3] + w[4]) / 16; }
static float down(const float w[5][1]) { return (w[0][0] + 4 * w[1][0] + 6 * w[2][0] + 4 * w[3][0] + w[4][0]) / 16; }

static colour sharpen(colour c, float grey, float soft) {
  float detail = 0.8f * (grey - soft);
  return (colour){c.r + detail, c.g + detail, c.b + detail, c.a};
}

static float sobel(const float w[3][3]) {
  float dx = w[0][2] + 2 * w[1][2] + w[2][2] - w[0][0] - 2 * w[1][0] - w[2][0];
  float dy = w[2][0] + 2 * w[2][1] + w[2][2] - w[0][0] - 2 * w[0][1] - w[0][2];
  return dx * dx + dy * dy;
}

static rgba ink(colour c, float edge) {
  float light = 1 / (1 + edge / 32768);
  return pack((colour){c.r * light, c.g * light, c.b * light, c.a});
}

KERF_KERNEL(colour, denoise, KERF_WINDOW(rgba, 3, 3));
KERF_KERNEL(float, luma_of, colour);
KERF_KERNEL(float, across, KERF_WINDOW(float, 5, KERF_MIRROR));
KERF_KERNEL(float, down, KERF_WINDOW(float, 1, 5, KERF_MIRROR));
KERF_KERNEL(colour, sharpen, colour, float, float);
KERF_KERNEL(float, sobel, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(rgba, ink, colour, float);
KERF_FUSE(blur, across, down);

// clang-format off
KERF_GRAPH(finish,
           KERF_INPUT(rgba, in),
           KERF_STEP(clean, denoise, in),
           KERF_STEP(grey, luma_of, clean),
           KERF_STEP(soft, blur, grey),
           KERF_STEP(crisp, sharpen, clean, grey, soft),
           KERF_STEP(edges, sobel, soft),
           KERF_STEP(out, ink, crisp, edges),
           KERF_OUTPUT(out));
// clang-format on
