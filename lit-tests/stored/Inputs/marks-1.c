// The source of marks-1.ll.
#include <kerf.h>

typedef struct {
  int gain;
} settings;

typedef struct {
  int least, most;
} bounds;

static int ramp(int v, const settings *with, uint32_t x) { return v * with->gain + (int)x; }
static int square(int v) { return v * v; }
static void add(int *sum, int v) { *sum += v; }
static void empty(bounds *all) { *all = (bounds){1 << 30, -(1 << 30)}; }
static void widen(bounds *all, const bounds *other) {
  all->least = __builtin_elementwise_min(all->least, other->least);
  all->most = __builtin_elementwise_max(all->most, other->most);
}
static void include(bounds *all, int v) { widen(all, &(bounds){v, v}); }
static void width(long *result, const bounds *all) { *result = all->most - all->least; }

KERF_KERNEL(int, ramp, int, KERF_PARAMS(settings), KERF_X);
KERF_KERNEL(int, square, int);
KERF_REDUCTION(int, total, KERF_ACCUMULATOR(add, int));
KERF_REDUCTION(bounds, spread, KERF_ACCUMULATOR(include, int), KERF_INITIALIZER(empty), KERF_COMBINER(widen),
               KERF_OUTCONVERTER(long, width));
KERF_FUSE(energy, square, total);

void run_ramp(int *out, const int *in, int n, settings with) { kerf_map_with(ramp, &with, kerf_1d(n), out, in); }
void run_total(int *result, const int *in, int n) { kerf_reduce(total, kerf_1d(n), result, in); }
void run_spread(long *result, const int *in, int n) { kerf_reduce(spread, kerf_1d(n), result, in); }
void run_energy(int *result, const int *in, int n) { kerf_reduce(energy, kerf_1d(n), result, in); }
