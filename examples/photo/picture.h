// Reading, drawing and writing pictures, and showing a histogram. Include kernels.h first.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

typedef struct {
  int width, height;
  rgba *pixels;
} picture;

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return memory;
}

static size_t pixel_count(picture p) { return (size_t)p.width * p.height; }

static picture new_picture(int width, int height) {
  return (picture){width, height, (rgba *)allocate((size_t)width * height, sizeof(rgba))};
}

// Hills at sunset, with a little grain as a camera would add.
static picture draw_picture(int width, int height) {
  picture p = new_picture(width, height);
  uint32_t noise = 1;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      float u = (float)x / height, v = (float)y / height;
      float glow = 0.004f / (0.003f + (u - 0.95f) * (u - 0.95f) + (v - 0.4f) * (v - 0.4f));
      colour c = {70 + 260 * v + 150 * glow, 110 + 110 * v + 130 * glow, 190 - 110 * v + 70 * glow, 255};
      for (int hill = 1; hill <= 4; ++hill)
        if (v > 0.42f + 0.11f * hill + 0.05f * sinf(u * (2 + hill) + 2 * hill) + 0.012f * sinf(u * 19 + hill))
          c = (colour){150 - 28 * hill - 30 * v, 140 - 17 * hill - 30 * v, 150 - 26 * hill - 30 * v, 255};
      noise = noise * 1664525 + 1013904223;
      float grain = (noise >> 29) - 3.5f;
      p.pixels[(size_t)y * width + x] = pack((colour){c.r + grain, c.g + grain, c.b + grain, c.a});
    }
  }
  return p;
}

// With an empty path, draws one instead.
static picture read_picture(const char *path) {
  if (!*path)
    return draw_picture(3840, 2560);
  picture p;
  p.pixels = (rgba *)stbi_load(path, &p.width, &p.height, NULL, 4);
  if (!p.pixels) {
    fprintf(stderr, "cannot read '%s' as a PNG or JPEG: %s\n", path, stbi_failure_reason());
    exit(1);
  }
  return p;
}

static void write_picture(const char *path, picture p) {
  if (!stbi_write_png(path, p.width, p.height, 4, p.pixels, 0)) {
    fprintf(stderr, "cannot write '%s'\n", path);
    exit(1);
  }
  printf("wrote %s\n", path);
}

static void print_levels(const levels *h) {
  static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  uint64_t columns[64] = {0}, tallest = 1;
  for (int i = 0; i < 256; ++i)
    if ((columns[i / 4] += h->bins[i]) > tallest)
      tallest = columns[i / 4];
  printf("brightness  dark ");
  for (int i = 0; i < 64; ++i)
    printf("%s", bars[(8 * columns[i] + tallest - 1) / tallest]);
  puts(" light");
}
