// Reductions of rows and columns, kernels that take their results, and a mean over a window.
#include <kerf.h>

typedef struct {
  int most;
  uint32_t x, y;
} peak;

typedef struct {
  uint32_t bins[40];
} table;

static void add(float *sum, int v) { *sum += v; }
static void keep_odd(uint32_t *last, int v) { *last = v & 1 ? v : *last; }
static void count(table *t, int v) { ++t->bins[v % 40]; }
static void start(peak *p) { p->most = -1; }
static void place(uint32_t *at, const peak *p) { *at = 1000 * p->y + p->x; }
static void climb(peak *p, int v, uint32_t x, uint32_t y) {
  if (v > p->most)
    *p = (peak){v, x, y};
}
static int offset(int v, int row, int column) { return v + 100 * row + 10000 * column; }
static float mean(const float w[3]) { return w[1] / 9; }

KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, int));
KERF_REDUCTION(uint32_t, last_odd, KERF_ACCUMULATOR(keep_odd, int));
KERF_REDUCTION(table, levels, KERF_ACCUMULATOR(count, int));
KERF_REDUCTION(peak, summit, KERF_ACCUMULATOR(climb, int, KERF_X, KERF_Y), KERF_INITIALIZER(start),
               KERF_OUTCONVERTER(uint32_t, place));
KERF_KERNEL(int, offset, int, KERF_PER_ROW(int), KERF_PER_COLUMN(int));
KERF_KERNEL(float, mean, KERF_WINDOW(float, 3));

KERF_BY_ROWS(total_rows, total);
KERF_BY_ROWS(last_odd_rows, last_odd);
KERF_BY_ROWS(levels_rows, levels);
KERF_BY_ROWS(summit_rows, summit);
KERF_BY_COLUMNS(total_columns, total);
KERF_BY_COLUMNS(last_odd_columns, last_odd);
KERF_BY_COLUMNS(levels_columns, levels);
KERF_BY_COLUMNS(summit_columns, summit);

#if __STDC_HOSTED__
#define ON_CPU(entry, launch, name, type, ...)                                                                         \
  void cpu_##entry(type *out, const int *in, size_t x, size_t y, size_t z) {                                           \
    kerf_range range = kerf_3d(x, y, z);                                                                               \
    range.threads = 1 + x % 3;                                                                                         \
    launch(name, range, out, in __VA_ARGS__);                                                                          \
  }
#define BOTH_WAYS(name, type)                                                                                          \
  ON_CPU(name##_rows, kerf_reduce_rows, name, type) ON_CPU(name##_columns, kerf_reduce_columns, name, type)
BOTH_WAYS(total, float)
BOTH_WAYS(last_odd, uint32_t)
BOTH_WAYS(levels, table)
BOTH_WAYS(summit, uint32_t)
ON_CPU(offset, kerf_map, offset, int, , in, in)
#endif
