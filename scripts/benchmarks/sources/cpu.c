// Times kerf and its peers, checks that they agree, and prints "CASE SECONDS" lines.
//   cpu PICTURE
#include "elements.h"
#include "kernels.h"

#include "cpu_peers.h"
#include "halide_peers.h"
#include "picture.h"
#include "timing.h"

#include <string.h>

enum { SMALL = 1 << 16, LARGE = 1 << 26, ROUNDS = 7 };

#define TIME_HALIDE(name, tries, batch, function, ...)                                                                 \
  TIME(name, tries, batch, halide_##function##_serial(__VA_ARGS__));                                                   \
  TIME(name, tries, batch, halide_##function##_parallel(__VA_ARGS__))

#define PIXELS(p) BUFFER((p).pixels, uint, 32, {0, (p).width, 1}, {0, (p).height, (p).width})

static float *in, *out, *expected;
static float total;
static extremes ends;

static float *new_floats(void) { return memset(aligned_alloc(4096, LARGE * sizeof(float)), 1, LARGE * sizeof(float)); }

static void measure_memory(void) {
  c_read((const uint32_t *)in, LARGE); // Starts OpenMP, whose own code and tables are not kerf's.
  long before = peak_bytes();
  kerf_map(chain, kerf_1d(LARGE), out, in);
  kerf_reduce(chain_sum, kerf_1d(LARGE), &total, in);
  printf("extra-bytes %ld\n", peak_bytes() - before);
}

static void time_small(void) {
  kerf_range all = kerf_1d(SMALL);
  TIME("chain/small/unfused", 30, 10, c_unfused(expected, out, in, SMALL));
  TIME("chain/small/c", 30, 10, c_fused(expected, in, SMALL));
  TIME("chain/small/kerf", 30, 10, kerf_map(chain, all, out, in));
  REQUIRE(memcmp(out, expected, SMALL * sizeof(float)) == 0);

  float plain_total, halide_total;
  TIME("sum/small/c", 10, 10, plain_total = c_sum(in, SMALL));
  TIME_HALIDE("sum/small/halide", 30, 10, total, FLOATS(in, SMALL), BUFFER(&halide_total, float, 32));
  TIME("sum/small/kerf", 30, 10, kerf_reduce(sum, all, &total, in));
  REQUIRE(fabsf(total - plain_total) < 1e-3f * total && fabsf(total - halide_total) < 1e-3f * total);

  uint32_t min_at, max_at;
  TIME("min-max/small/c", 10, 10, c_min_max(&min_at, &max_at, in, SMALL));
  TIME("min-max/small/kerf", 30, 10, kerf_reduce(min_max, all, &ends, in));
  REQUIRE(ends.min_at == min_at && ends.max_at == max_at);
}

static void time_large(void) {
  kerf_range all = kerf_1d(LARGE);
  TIME_HALIDE("chain/large/halide", 2, 1, chain, FLOATS(in, LARGE), FLOATS(expected, LARGE));
  TIME("chain/large/c", 2, 1, c_fused(expected, in, LARGE));
  TIME("chain/large/kerf", 2, 1, kerf_map(chain, all, out, in));
  REQUIRE(memcmp(out, expected, LARGE * sizeof(float)) == 0);

  TIME("read/large/c", 3, 1, c_read((const uint32_t *)in, LARGE));
  TIME("sum/large/kerf", 3, 1, kerf_reduce(sum, all, &total, in));
  REQUIRE(fabsf(total / LARGE - 0.5f) < 1e-3f);
  TIME("min-max/large/kerf", 3, 1, kerf_reduce(min_max, all, &ends, in));
  REQUIRE(in[ends.min_at] == ends.min && in[ends.max_at] == ends.max);
  TIME("chain-sum/large/kerf", 3, 1, kerf_reduce(chain_sum, all, &total, in));
  float in_two_passes;
  kerf_reduce(sum, all, &in_two_passes, expected);
  REQUIRE(total == in_two_passes);
}

static void time_photo(picture photo, picture ours, picture theirs, const uint8_t *grey) {
  look k = warm_look(photo.width, photo.height);
  TIME_HALIDE("develop/photo/halide", 4, 1, develop, PIXELS(photo), FLOATS(&k, 7), PIXELS(theirs));
  TIME("develop/photo/kerf", 4, 1,
       kerf_map_with(develop, &k, kerf_2d(photo.width, photo.height), ours.pixels, photo.pixels));
  for (size_t i = 0; i < 4 * pixel_count(photo); ++i) // Halide may reassociate, which moves a rounding.
    REQUIRE(abs(((uint8_t *)ours.pixels)[i] - ((uint8_t *)theirs.pixels)[i]) <= 1);

  int n = pixel_count(photo) / 16 * 16; // The Halide schedule has 16 equal parts.
  _Alignas(64) histogram counts, halide_counts;
  TIME_HALIDE("histogram/photo/halide", 4, 1, histogram, BUFFER(grey, uint, 8, {0, n, 1}),
              BUFFER(&halide_counts, uint, 32, {0, 256, 1}));
  TIME("histogram/photo/kerf", 4, 1, kerf_reduce(byte_histogram, kerf_1d(n), &counts, grey));
  REQUIRE(memcmp(&counts, &halide_counts, sizeof counts) == 0);
}

int main(int argc, char **argv) {
  in = new_floats(), out = new_floats(), expected = new_floats();
  uint32_t state = 1;
  for (size_t i = 0; i < LARGE; ++i)
    in[i] = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.0f;
  measure_memory();

  picture photo = read_picture(argc > 1 ? argv[1] : "");
  picture ours = new_picture(photo.width, photo.height), theirs = new_picture(photo.width, photo.height);
  uint8_t *grey = allocate(pixel_count(photo), 1);
  for (size_t i = 0; i < pixel_count(photo); ++i)
    grey[i] = to_byte(luma_of(unpack(photo.pixels[i])));

  // Rounds interleave the contenders, so that a noisy moment cannot fall on just one.
  for (int round = 0; round < ROUNDS; ++round) {
    time_small();
    time_large();
    time_photo(photo, ours, theirs, grey);
  }
}
