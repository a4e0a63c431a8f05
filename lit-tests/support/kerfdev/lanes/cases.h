// Each kernel is a map, and the first stage of three reductions. With -DPLAIN, all four are plain loops.
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const uint32_t *table, *restrict fixed, *nothing, *output;
  uint32_t count, small, zero;
} parameters;

typedef struct {
  uint32_t sum, hash, bins[64];
} results;

typedef struct {
  const char *name;
  void (*map)(const parameters *, size_t width, size_t height, size_t pitch, uint32_t *, const uint32_t *,
              const float *);
  void (*reduce)(const parameters *, size_t width, size_t height, size_t pitch, results *, const uint32_t *,
                 const float *);
} entry;

void add_entry(int is_plain, entry);

#ifndef DRIVER
typedef struct {
  uint32_t of[64];
} counts;

static void add(uint32_t *sum, uint32_t v) { *sum += v; }
static void stir(uint32_t *hash, uint32_t v) { *hash = (*hash >> 7 | *hash << 25) * 31 + v; }
static void tally(counts *bins, uint32_t v) {
  if (v % 3 && bins->of[0] < UINT32_MAX)
    bins->of[v % 63 + 1] += v >> 28;
}
static void join(counts *bins, const counts *other) {
  for (int i = 0; i < 64; ++i)
    bins->of[i] += other->of[i];
}

#define ARGUMENTS(target)                                                                                              \
  const parameters *p, size_t width, size_t height, size_t pitch, target *out, const uint32_t *a, const float *f

#ifdef PLAIN
#define IS_PLAIN 1
#define EACH                                                                                                           \
  for (size_t y = 0; y < height; ++y)                                                                                  \
    for (size_t x = 0, i = y * pitch; x < width; ++x, ++i)
#define FORMS(k)                                                                                                       \
  static void map_##k(ARGUMENTS(uint32_t)) { EACH out[i] = k(a[i], f[i], p, x, y); }                                   \
  static void reduce_##k(ARGUMENTS(results)) {                                                                         \
    EACH {                                                                                                             \
      uint32_t v = k(a[i], f[i], p, x, y);                                                                             \
      add(&out->sum, v), stir(&out->hash, v), tally((counts *)out->bins, v);                                           \
    }                                                                                                                  \
  }
#else
#include <kerf.h>

#define IS_PLAIN 0
KERF_REDUCTION(uint32_t, sum, KERF_ACCUMULATOR(add, uint32_t));
KERF_REDUCTION(uint32_t, hash, KERF_ACCUMULATOR(stir, uint32_t));
KERF_REDUCTION(counts, bins, KERF_ACCUMULATOR(tally, uint32_t), KERF_COMBINER(join));

static kerf_range range_of(size_t width, size_t height, size_t pitch) {
  kerf_range range = kerf_2d(width, height);
  range.out.row = range.in[0].row = range.in[1].row = 4 * pitch;
  return range;
}

#define FORMS(k)                                                                                                       \
  KERF_KERNEL(uint32_t, k, uint32_t, float, KERF_PARAMS(parameters), KERF_X, KERF_Y);                                  \
  KERF_FUSE(sum_##k, k, sum);                                                                                          \
  KERF_FUSE(hash_##k, k, hash);                                                                                        \
  KERF_FUSE(bins_##k, k, bins);                                                                                        \
  static void map_##k(ARGUMENTS(uint32_t)) { kerf_map_with(k, p, range_of(width, height, pitch), out, a, f); }         \
  static void reduce_##k(ARGUMENTS(results)) {                                                                         \
    kerf_reduce_with(sum_##k, p, range_of(width, height, pitch), &out->sum, a, f);                                     \
    kerf_reduce_with(hash_##k, p, range_of(width, height, pitch), &out->hash, a, f);                                   \
    kerf_reduce_with(bins_##k, p, range_of(width, height, pitch), (counts *)out->bins, a, f);                          \
  }
#endif

#define CASE(k)                                                                                                        \
  FORMS(k)                                                                                                             \
  __attribute__((constructor)) static void add_##k(void) { add_entry(IS_PLAIN, (entry){#k, map_##k, reduce_##k}); }
#endif
