// What the programs that time kerf beside Halide share.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// Prints the best of `tries` timings of `batch` runs. The pause lets the last case's threads stop spinning.
#define TIME(name, tries, batch, ...)                                                                                  \
  do {                                                                                                                 \
    double best = 1e9;                                                                                                 \
    usleep(5000);                                                                                                      \
    for (int try = 0; try < (tries); ++try) {                                                                          \
      double start = omp_get_wtime();                                                                                  \
      for (int run = 0; run < (batch); ++run) {                                                                        \
        __VA_ARGS__;                                                                                                   \
        __asm__ volatile("" ::: "memory");                                                                             \
      }                                                                                                                \
      best = fmin(best, (omp_get_wtime() - start) / (batch));                                                          \
    }                                                                                                                  \
    printf("%s %g\n", name, best);                                                                                     \
  } while (0)

#define BUFFER(data, code, width, ...)                                                                                 \
  &(halide_buffer_t) {                                                                                                 \
    .host = (uint8_t *)(data), .type = {halide_type_##code, width, 1},                                                 \
    .dimensions = sizeof((halide_dimension_t[]){__VA_ARGS__}) / sizeof(halide_dimension_t),                            \
    .dim = (halide_dimension_t[]) {                                                                                    \
      __VA_ARGS__                                                                                                      \
    }                                                                                                                  \
  }
#define FLOATS(data, n) BUFFER(data, float, 32, {0, n, 1})

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs("wrong result: " #condition "\n", stderr), exit(1)))

static long peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}
