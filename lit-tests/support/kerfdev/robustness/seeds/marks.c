// One mark of each kind.
#include <kerf.h>

typedef struct {
  float gain;
} settings;

typedef struct {
  int count, sum;
} totals;

static float scale(float v, const settings *s, uint32_t x) { return v * s->gain + x; }
static int round_down(float v) { return (int)v; }
static void add(int *sum, int v) { *sum += v; }
static void start(totals *t) { t->count = t->sum = 0; }
static void take(totals *t, int v) { ++t->count, t->sum += v; }
static void merge(totals *t, const totals *other) { t->count += other->count, t->sum += other->sum; }
static void finish(float *mean, const totals *t) { *mean = (float)t->sum / t->count; }

KERF_KERNEL(float, scale, float, KERF_PARAMS(settings), KERF_X);
KERF_KERNEL(int, round_down, float);
KERF_REDUCTION(int, total, KERF_ACCUMULATOR(add, int));
KERF_REDUCTION(totals, mean, KERF_ACCUMULATOR(take, int), KERF_INITIALIZER(start), KERF_COMBINER(merge),
               KERF_OUTCONVERTER(float, finish));
KERF_FUSE(scaled, scale, round_down);
KERF_FUSE(scaled_total, scaled, total);
