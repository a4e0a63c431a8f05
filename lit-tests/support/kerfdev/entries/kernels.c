// Kernels of every form. Compiled for a CPU, the file also exports each one's launch, as the reference.
#include "../../../../scripts/benchmarks/sources/elements.h"

typedef struct {
  uint8_t r, g, b;
} rgb;

typedef struct {
  uint32_t gain, table[15];
} settings;

typedef struct {
  uint32_t words[25];
} record;

static uint8_t invert(uint8_t v) { return 255 - v; }
static rgb rotate(rgb p) { return (rgb){p.g, p.b, p.r}; }
static uint64_t widen(uint8_t a, uint16_t b, uint32_t c) { return (uint64_t)(a * b) << 32 | c; }
static uint32_t place(uint32_t v, const settings *k, uint32_t x, uint32_t y, uint32_t z) {
  return v * k->gain + k->table[v % 15] + x + 1000 * y + 1000000 * z;
}
static uint16_t ramp(uint32_t x, uint32_t y) { return x + 7 * y; }

static record swap_words(record r) {
  uint32_t at = r.words[0] % 25, held = r.words[at];
  r.words[at] = r.words[24];
  r.words[24] = held;
  return r;
}

// The low bits of floats, in narrow and in misaligned stores.
typedef struct __attribute__((packed)) {
  uint8_t low;
  float whole;
  uint32_t low_of_double;
} pieces;

static pieces cut(uint16_t v) {
  float single = v * 1.37f;
  return (pieces){__builtin_bit_cast(uint32_t, single), single, __builtin_bit_cast(uint64_t, v * 1.37)};
}

KERF_KERNEL(pieces, cut, uint16_t);
KERF_KERNEL(uint8_t, invert, uint8_t);
KERF_KERNEL(rgb, rotate, rgb);
KERF_KERNEL(uint64_t, widen, uint8_t, uint16_t, uint32_t);
KERF_KERNEL(uint32_t, place, uint32_t, KERF_PARAMS(settings), KERF_X, KERF_Y, KERF_Z);
KERF_KERNEL(uint16_t, ramp, KERF_X, KERF_Y);
KERF_KERNEL(record, swap_words, record);

// Three bytes, which are less than one word.
static void blend(rgb *all, rgb p) { *all = (rgb){all->r + p.r, all->g ^ p.g, all->b + p.b}; }
KERF_REDUCTION(rgb, blended, KERF_ACCUMULATOR(blend, rgb));

typedef struct {
  double sum;
  uint64_t count;
} moments;

static void add_product(moments *m, uint8_t a, uint16_t b) { m->sum += a * b, ++m->count; }
static void join_moments(moments *m, const moments *other) { m->sum += other->sum, m->count += other->count; }
static void to_mean(float *mean, const moments *m) { *mean = m->count ? m->sum / m->count : -1; }
KERF_REDUCTION(moments, mean_product, KERF_ACCUMULATOR(add_product, uint8_t, uint16_t), KERF_COMBINER(join_moments),
               KERF_OUTCONVERTER(float, to_mean));

// Indexed at run time, but not counters.
typedef struct {
  uint32_t least[40];
} minima;

static void lower(minima *m, uint32_t at, uint32_t v) { m->least[at] = v < m->least[at] ? v : m->least[at]; }
static void no_minima(minima *m) { __builtin_memset(m, 255, sizeof *m); }
static void add_minimum(minima *m, uint32_t v) { lower(m, v % 40, v); }
static void join_minima(minima *m, const minima *other) {
  for (int i = 0; i < 40; ++i)
    lower(m, i, other->least[i]);
}
KERF_REDUCTION(minima, least_of_class, KERF_ACCUMULATOR(add_minimum, uint32_t), KERF_INITIALIZER(no_minima),
               KERF_COMBINER(join_minima));

// Counters: two updates of 64 bits with an outconverter; too many for shared memory; and with an initial value.
typedef struct {
  uint64_t weights[300], total;
} weights;

static void weigh(weights *w, uint16_t v, uint32_t y) { w->weights[v % 300] += y + 1, w->total += v; }
static void join_weights(weights *w, const weights *other) {
  for (int i = 0; i < 300; ++i)
    w->weights[i] += other->weights[i];
  w->total += other->total;
}
static void digest(uint64_t *hash, const weights *w) {
  *hash = w->total;
  for (int i = 0; i < 300; ++i)
    *hash = *hash * 31 + w->weights[i];
}
KERF_REDUCTION(weights, weighted, KERF_ACCUMULATOR(weigh, uint16_t, KERF_Y), KERF_COMBINER(join_weights),
               KERF_OUTCONVERTER(uint64_t, digest));

typedef struct {
  uint32_t bins[1 << 14];
} deep;

static void count_deep(deep *h, uint16_t v) { ++h->bins[v >> 2]; }
static void join_deep(deep *h, const deep *other) {
  for (int i = 0; i < 1 << 14; ++i)
    h->bins[i] += other->bins[i];
}
KERF_REDUCTION(deep, deep_histogram, KERF_ACCUMULATOR(count_deep, uint16_t), KERF_COMBINER(join_deep));

static void seed_flags(histogram *h) { h->bins[7] = 1u << 31; }
static void flag(histogram *h, uint16_t v) { h->bins[v & 255] |= 1u << (v >> 8) % 31; }
static void join_flags(histogram *h, const histogram *other) {
  for (int i = 0; i < 256; ++i)
    h->bins[i] |= other->bins[i];
}
KERF_REDUCTION(histogram, flags, KERF_ACCUMULATOR(flag, uint16_t), KERF_INITIALIZER(seed_flags),
               KERF_COMBINER(join_flags));

KERF_FUSE(scaled_sum, scale, sum);

#if !KERF_ON_GPU_
#define EXPORT(name, launch, ...)                                                                                      \
  void cpu_##name(const kerf_range *range, const settings *k, void **at) { launch(name, __VA_ARGS__); }
#define AT(index, type) (type *)at[index]

EXPORT(chain, kerf_map, *range, AT(0, float), AT(1, float))
EXPORT(cut, kerf_map, *range, AT(0, pieces), AT(1, uint16_t))
EXPORT(invert, kerf_map, *range, AT(0, uint8_t), AT(1, uint8_t))
EXPORT(rotate, kerf_map, *range, AT(0, rgb), AT(1, rgb))
EXPORT(widen, kerf_map, *range, AT(0, uint64_t), AT(1, uint8_t), AT(2, uint16_t), AT(3, uint32_t))
EXPORT(place, kerf_map_with, k, *range, AT(0, uint32_t), AT(1, uint32_t))
EXPORT(ramp, kerf_map, *range, AT(0, uint16_t))
EXPORT(swap_words, kerf_map, *range, AT(0, record), AT(1, record))
EXPORT(sum, kerf_reduce, *range, AT(0, float), AT(1, float))
EXPORT(scaled_sum, kerf_reduce, *range, AT(0, float), AT(1, float))
EXPORT(argmax, kerf_reduce, *range, AT(0, peak), AT(1, float))
EXPORT(chain_min_max, kerf_reduce, *range, AT(0, extremes), AT(1, float))
EXPORT(byte_histogram, kerf_reduce, *range, AT(0, histogram), AT(1, uint8_t))
EXPORT(blended, kerf_reduce, *range, AT(0, rgb), AT(1, rgb))
EXPORT(mean_product, kerf_reduce, *range, AT(0, float), AT(1, uint8_t), AT(2, uint16_t))
EXPORT(least_of_class, kerf_reduce, *range, AT(0, minima), AT(1, uint32_t))
EXPORT(weighted, kerf_reduce, *range, AT(0, uint64_t), AT(1, uint16_t))
EXPORT(deep_histogram, kerf_reduce, *range, AT(0, deep), AT(1, uint16_t))
EXPORT(flags, kerf_reduce, *range, AT(0, histogram), AT(1, uint16_t))

// Random bytes (0), or floats: small whole numbers, whose sum is exact in any order (1), or any from -1 to 1 (2).
void fill(void *data, size_t bytes, int kind, uint64_t state) {
  for (size_t at = 0; at < bytes; at += 4) {
    uint32_t bits = (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
    float real = kind == 1 ? (int)(bits % 9) - 4 : (int32_t)bits * 0x1p-31f;
    __builtin_memcpy((char *)data + at, kind ? (void *)&real : &bits, bytes - at < 4 ? bytes - at : 4);
  }
}
#endif
