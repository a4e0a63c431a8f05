// The harness of the everyday kernels. Each file of cases is compiled twice: with kerf, and with -DPLAIN for the loops
// that a programmer would write without it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Sizes are variables, as they are in programs. The images have a margin, so that a stencil may read around them.
extern int width, height, count, pitch;
extern float *floats, *more_floats, *sorted;
extern double *doubles;
extern uint8_t *bytes, *more_bytes;
extern int32_t *ints;

// How two results must agree.
typedef enum { SAME_BITS, CLOSE_FLOATS, CLOSE_DOUBLES, CLOSE_BYTES } agreement;

void add_case(const char *name, const char *contender, agreement how, void (*run)(void *out));

#define CONTENDER(name, contender, how, type, ...)                                                                     \
  static void run_##name##_##contender(void *result) {                                                                 \
    type *out = result;                                                                                                \
    __VA_ARGS__;                                                                                                       \
  }                                                                                                                    \
  __attribute__((constructor)) static void add_##name##_##contender(void) {                                            \
    add_case(#name, #contender, how, run_##name##_##contender);                                                        \
  }

#ifdef PLAIN
#define KERF_KERNEL(...) struct unused
#define KERF_REDUCTION(...) struct unused
#define KERF_FUSE(...) struct unused
#define LOOP(name, how, type, ...)                                                                                     \
  CONTENDER(name, plain, how, type, const int w = width, h = height, n = count; __VA_ARGS__)
#define LAUNCH(...)
#else
#include <kerf.h>
#define LOOP(...)
#define LAUNCH(name, type, ...)                                                                                        \
  CONTENDER(name, kerf, SAME_BITS, type, const int w = width, h = height, n = count; __VA_ARGS__)
#endif

#define EACH for (int i = 0; i < n; ++i)
#define EACH_XY                                                                                                        \
  for (int y = 0; y < h; ++y)                                                                                          \
    for (int x = 0; x < w; ++x)
