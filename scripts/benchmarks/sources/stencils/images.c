// Times each stencil beside every Halide schedule for it, checks that they agree, and prints "CASE SECONDS" lines.
#include "kernels.h"

#include "../timing.h"
#include "halide_stencils.h"

#include <string.h>

enum { MOST = 3840 * 2160, ROUNDS = 7 };

static float *floats;
static uint8_t *bytes;
static void *ours, *theirs;
static weights k;

static void *new_image(size_t size) { return memset(aligned_alloc(4096, size), 0, size); }

static void launch(const char *name, int width, int height) {
  kerf_range all = kerf_2d(width, height);
  if (strcmp(name, "convolve3") == 0)
    kerf_map_with(convolve3, &k, all, (rgba *)ours, (rgba *)bytes);
  else if (strcmp(name, "convolve5") == 0)
    kerf_map_with(convolve5, &k, all, (rgba *)ours, (rgba *)bytes);
  else if (strcmp(name, "gaussian") == 0)
    kerf_map_with(gaussian, &k, all, (float *)ours, floats);
  else if (strcmp(name, "unsharp") == 0)
    kerf_map_with(unsharp, &k, all, (float *)ours, floats);
  else if (strcmp(name, "sobel") == 0)
    kerf_map(sobel, all, (uint8_t *)ours, bytes);
  else
    kerf_map(harris, all, (float *)ours, floats, floats + width * height, floats + 2 * width * height);
}

static void compare(const peer *with, int width, int height) {
  halide_dimension_t shape[] = {{0, width, 1}, {0, height, width}, {0, 3, width * height}};
  halide_buffer_t in = {.host = with->type.code == halide_type_float ? (uint8_t *)floats : bytes, .type = with->type};
  in.dim = shape, in.dimensions = 3;
  halide_buffer_t out = in;
  out.host = theirs, out.dimensions = 2;
  char label[99];
  sprintf(label, "%s/%d/%s", with->name, height, with->schedule);
  TIME(label, 4, 1, with->run(&in, FLOATS(k.at, 25), &out));
  sprintf(label, "%s/%d/kerf", with->name, height);
  TIME(label, 4, 1, launch(with->name, width, height));
  // Halide may reassociate, which moves a rounding.
  for (size_t i = 0; with->type.code == halide_type_float && i < (size_t)width * height; ++i)
    REQUIRE(fabsf(((float *)ours)[i] - ((float *)theirs)[i]) < 1e-4f);
  for (size_t i = 0; with->type.code != halide_type_float && i < (size_t)width * height * with->type.bits / 8; ++i)
    REQUIRE(abs(((uint8_t *)ours)[i] - ((uint8_t *)theirs)[i]) <= 1);
}

int main(int argc, char **argv) {
  floats = new_image(12 * MOST), bytes = new_image(4 * MOST), ours = new_image(4 * MOST), theirs = new_image(4 * MOST);
  uint32_t state = 1;
  for (size_t i = 0; i < 4 * MOST; ++i) {
    bytes[i] = (state = state * 1664525 + 1013904223) >> 26;
    floats[i % (3 * MOST)] = (state >> 8) / 16777216.0f;
  }
  for (int i = 0; i < 25; ++i)
    k.at[i] = 0.03f + 0.004f * i;

#pragma omp parallel // OpenMP's own code and tables are not kerf's.
  usleep(1);
  long before = peak_bytes();
  for (const peer *each = peers; each->name; ++each)
    launch(each->name, 3840, 2160), launch(each->name, MOST / 16, 16);
  printf("extra-bytes %ld\n", peak_bytes() - before);

  for (int round = 0; round < ROUNDS; ++round)
    for (const peer *each = peers; each->name; ++each)
      if (argc == 1 || strcmp(argv[1], each->name) == 0)
        compare(each, 1920, 1080), compare(each, 3840, 2160);
}
