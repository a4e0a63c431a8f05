// kerf.h from end to end, at every level, as C and C++, with threads, sanitizers and LTO.
// RUN: %clang -Wall -Wextra -Werror -O2 %s -o %t && %t > %t.serial
// RUN: %clang -O2 -fopenmp %s -o %t
// RUN: env OMP_NUM_THREADS=1 %t | diff %t.serial - && env OMP_NUM_THREADS=2 %t | diff %t.serial -
// RUN: env OMP_NUM_THREADS=7 %t | diff %t.serial -
// RUN: %clang -O0 -g -c %s -o %t.o && llvm-dwarfdump --verify --quiet %t.o && clang %t.o -o %t && %t
// RUN: %clang -O1 -x c++ -Wall -Wextra -Werror %s -o %t && %t
// RUN: %clang -Os -g -c %s -o %t.o && llvm-dwarfdump --verify --quiet %t.o && clang %t.o -o %t && %t
// RUN: %clang -O3 -march=native -mllvm '-kerf-passes=kerf-cpu<stream-bytes=0>' %s -o %t && %t
// RUN: %clang -O2 -fsanitize=address,undefined -fno-sanitize-recover=all %s -o %t && %t

#include <kerf.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

typedef struct {
  int gain, offset;
} knobs;

typedef struct {
  long long sum;
  int count;
  short least;
} tally;

typedef unsigned histogram[256];

static int label(uint32_t x, uint32_t y, uint32_t z) { return (int)(x + 1000 * y + 100000 * z); }
static int blend(int a, short b, const knobs *k) { return a * k->gain + b; }
static int lift(int v, const knobs *k, uint32_t y) { return v + k->offset + (int)y; }
static short narrow(int v) { return (short)(v & 0x3fff); }
static unsigned char low_byte(int v) { return (unsigned char)v; }
static float inverse(int v) { return 1.0f / (float)(v + 1); }

static void add(float *sum, float v) { *sum += v; }
static void start(tally *t) { t->least = 0x7fff; }
static void take(tally *t, short v) { t->sum += v, ++t->count, t->least = v < t->least ? v : t->least; }
static void join(tally *t, const tally *other) {
  t->sum += other->sum, t->count += other->count, t->least = other->least < t->least ? other->least : t->least;
}
static void mean_of(double *mean, const tally *t) { *mean = t->count ? (double)t->sum / t->count : -1; }
static void count(histogram *h, unsigned char v) { ++(*h)[v]; }
static void join_counts(histogram *h, const histogram *other) {
  for (int i = 0; i < 256; ++i)
    (*h)[i] += (*other)[i];
}

KERF_KERNEL(int, label, KERF_X, KERF_Y, KERF_Z);
KERF_KERNEL(int, blend, int, short, KERF_PARAMS(knobs));
KERF_KERNEL(int, lift, int, KERF_PARAMS(knobs), KERF_Y);
KERF_KERNEL(short, narrow, int);
KERF_KERNEL(unsigned char, low_byte, int);
KERF_KERNEL(float, inverse, int);
KERF_REDUCTION(float, sum, KERF_ACCUMULATOR(add, float));
KERF_REDUCTION(tally, mean, KERF_ACCUMULATOR(take, short), KERF_OUTCONVERTER(double, mean_of), KERF_COMBINER(join),
               KERF_INITIALIZER(start));
KERF_REDUCTION(histogram, counts, KERF_ACCUMULATOR(count, unsigned char), KERF_COMBINER(join_counts));
KERF_FUSE(chain, blend, lift, narrow);
KERF_FUSE(chain_mean, chain, mean);
KERF_FUSE(byte_counts, low_byte, counts);
KERF_FUSE(harmonic, label, inverse, sum);

// Each array is exactly as long as its pitch needs, so that AddressSanitizer sees any stray access.
static void test(size_t width, size_t height, size_t depth, size_t gap) {
  size_t row = width + gap, plane = row * height + gap, total = width * height * depth;
  int *labels = (int *)calloc(plane * depth, sizeof(int));
  short *shorts = (short *)calloc(total, sizeof(short)), *out = (short *)calloc(plane * depth, sizeof(short));
  const knobs k = {3, 17};
  for (size_t i = 0; i < total; ++i)
    shorts[i] = (short)(i * 7);

  kerf_range range = kerf_3d(width, height, depth);
  kerf_pitch of_ints = {row * sizeof(int), plane * sizeof(int)},
             of_shorts = {row * sizeof(short), plane * sizeof(short)};
  range.out = of_ints;
  kerf_map(label, range, labels);
  range.out = of_shorts, range.in[0] = of_ints;
  kerf_map_with(chain, &k, range, out, labels, shorts);
  double average;
  kerf_reduce_with(chain_mean, &k, range, &average, labels, shorts);
  histogram bins, wanted_bins = {0};
  kerf_reduce(byte_counts, range, &bins, labels);
  range.out = of_ints;
  kerf_map_with(lift, &k, range, labels, labels);

  tally wanted = {0, 0, 0};
  for (size_t i = 0; i < total; ++i) {
    uint32_t x = (uint32_t)(i % width), y = (uint32_t)(i / width % height), z = (uint32_t)(i / width / height);
    size_t at = z * plane + y * row + x;
    REQUIRE(labels[at] == lift(label(x, y, z), &k, y));
    REQUIRE(out[at] == narrow(lift(blend(label(x, y, z), shorts[i], &k), &k, y)));
    take(&wanted, out[at]);
    count(&wanted_bins, low_byte(label(x, y, z)));
    labels[at] = out[at] = 0;
  }
  for (size_t i = 0; i < plane * depth; ++i)
    REQUIRE(labels[i] == 0 && out[i] == 0); // The gaps are untouched.
  double wanted_average;
  mean_of(&wanted_average, &wanted);
  REQUIRE(average == wanted_average);
  REQUIRE(memcmp(bins, wanted_bins, sizeof bins) == 0);
  free(labels), free(shorts), free(out);
}

int main(void) {
  const size_t shapes[][3] = {{0, 1, 1}, {5, 0, 2}, {1, 1, 1}, {67, 1, 1}, {200003, 1, 1}, {1, 300, 2}, {701, 99, 3}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i)
    for (size_t gap = 0; gap <= 3; gap += 3)
      test(shapes[i][0], shapes[i][1], shapes[i][2], gap);

  // This sum rounds differently in every order, so its bits show any change of order.
  float total;
  kerf_reduce(harmonic, kerf_1d(1000000), &total);
  REQUIRE(total > 14.3f && total < 14.5f);
  printf("%a\n", total);
}
