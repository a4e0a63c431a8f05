// Times each contender of each case, checks them against the plain loop, and prints "CASE/CONTENDER SECONDS" lines.
//   everyday [CASE...]
#include "cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 200, MARGIN = 16, PITCH = WIDTH + 64, ALL = PITCH * (HEIGHT + 2 * MARGIN) };
enum { OUTPUT_BYTES = 16 * ALL, ROUNDS = 15, MOST_CASES = 256 };

int width = WIDTH, height = HEIGHT, count = WIDTH * HEIGHT, pitch = PITCH;
float *floats, *more_floats, *sorted;
double *doubles;
uint8_t *bytes, *more_bytes;
int32_t *ints;

typedef struct {
  const char *name, *contender;
  agreement how;
  void (*run)(void *);
  double best;
} entry;

static entry entries[MOST_CASES];
static int entry_count;

void add_case(const char *name, const char *contender, agreement how, void (*run)(void *)) {
  entries[entry_count++] = (entry){name, contender, how, run, INFINITY};
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static uint32_t random_bits(void) {
  static uint64_t state = 1;
  return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32;
}

// Room for four channels, around the address that is returned.
static void *image(size_t element) {
  return (char *)aligned_alloc(4096, 4 * ALL * element) + 4 * MARGIN * PITCH * element;
}

static void make_inputs(void) {
  floats = image(4), more_floats = image(4), sorted = image(4), doubles = image(8);
  bytes = image(1), more_bytes = image(1), ints = image(4);
  for (int i = -4 * MARGIN * PITCH; i < 4 * (ALL - MARGIN * PITCH); ++i) {
    floats[i] = (random_bits() >> 8) / 16777216.0f, more_floats[i] = (random_bits() >> 8) / 16777216.0f;
    doubles[i] = random_bits() / 4294967296.0, sorted[i] = i / 1024.0f;
    bytes[i] = random_bits() % 255, more_bytes[i] = random_bits(), ints[i] = random_bits() >> 12;
  }
}

static int agree(agreement how, const void *one, const void *other) {
  size_t size = how == CLOSE_FLOATS ? 4 : how == CLOSE_DOUBLES ? 8 : 1;
  for (size_t i = 0; how != SAME_BITS && i < OUTPUT_BYTES / size; ++i) {
    double a = size == 4 ? ((const float *)one)[i] : size == 8 ? ((const double *)one)[i] : ((const uint8_t *)one)[i];
    double b = size == 4   ? ((const float *)other)[i]
               : size == 8 ? ((const double *)other)[i]
                           : ((const uint8_t *)other)[i];
    if (!(fabs(a - b) <= (size == 1 ? 1 : (size == 4 ? 1e-4 : 1e-11) * (1 + fabs(a)))))
      return 0;
  }
  return how != SAME_BITS || memcmp(one, other, OUTPUT_BYTES) == 0;
}

static void measure(const entry *plain, void *expected, void *out) {
  plain->run(memset(expected, 0, OUTPUT_BYTES));
  // Rounds interleave the contenders, so that a noisy moment cannot fall on just one.
  for (int round = 0; round < ROUNDS; ++round)
    for (entry *each = entries; each < entries + entry_count; ++each) {
      if (strcmp(each->name, plain->name) != 0)
        continue;
      each->run(round ? out : memset(out, 0, OUTPUT_BYTES));
      if (!round && !agree(plain->how, expected, out)) {
        fprintf(stderr, "wrong result: %s/%s\n", each->name, each->contender);
        exit(1);
      }
      for (double first = now(), start = first; start - first < 2e-3; start = now()) {
        each->run(out);
        each->best = fmin(each->best, now() - start);
      }
      if (round == ROUNDS - 1)
        printf("%s/%s %g\n", each->name, each->contender, each->best);
    }
}

int main(int argc, char **argv) {
  make_inputs();
  void *expected = aligned_alloc(4096, OUTPUT_BYTES), *out = aligned_alloc(4096, OUTPUT_BYTES);
  for (const entry *each = entries; each < entries + entry_count; ++each) {
    int is_wanted = argc == 1;
    for (int i = 1; i < argc; ++i)
      is_wanted |= strcmp(argv[i], each->name) == 0;
    if (is_wanted && strcmp(each->contender, "plain") == 0)
      measure(each, expected, out);
  }
}
