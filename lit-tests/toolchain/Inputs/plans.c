// Compiles alone if stages.c is included before it. With an argument, it reads past the end of its input.
#include "stages.h"

#ifndef GAIN
#define GAIN 3
#endif

static long widen(int v) { return v; }

KERF_KERNEL(int, scale, int, KERF_PARAMS(knobs));
KERF_KERNEL(int, ramp, int, KERF_X);
KERF_KERNEL(long, widen, int);
KERF_REDUCTION(long, sum, KERF_ACCUMULATOR(add, long));
KERF_FUSE(both, scale, ramp);
KERF_FUSE(total, both, widen, sum);

int main(int argc, char **argv) {
  (void)argv;
  const int count = 1001;
  int *in = (int *)malloc(count * sizeof *in), *out = (int *)malloc((count + 1) * sizeof *out);
  for (int i = 0; i < count; ++i)
    in[i] = i + 7;
  const knobs k = {GAIN};
  long result;
  kerf_map_with(both, &k, kerf_1d(count + (argc > 1)), out, in);
  kerf_reduce_with(total, &k, kerf_1d(count), &result, in);
  printf("%d %d %ld\n", out[0], out[count - 1], result);
  free(in), free(out);
  return 0;
}
