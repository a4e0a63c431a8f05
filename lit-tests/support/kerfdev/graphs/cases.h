// What the random graphs are made of, and the tables that describe them to driver.c.
#pragma once

#include <kerf.h>

typedef uint8_t u8;
typedef int16_t i16;
typedef uint32_t u32;
typedef uint8_t uchar4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef struct {
  u8 r, g, b;
} rgb;
typedef struct {
  u8 c[4];
} rgba;
typedef struct {
  float re, im;
} pair;
typedef struct {
  u32 key;
  i16 low, high;
  float weight;
} record;
typedef struct {
  u32 bins[64];
} table;
typedef struct {
  u32 salt;
} settings;

// Each type can be folded into a number, and made from one. Floats stay finite, and their sums round.
#define TYPE(type, folded, ...)                                                                                        \
  static inline u32 from_##type(type v) { return folded; }                                                             \
  static inline type to_##type(u32 n) { return __VA_ARGS__; }
#define REAL(n) ((int)((n) & 4095) * 0.37f)
TYPE(u8, v, n ^ n >> 8)
TYPE(i16, v, n ^ n >> 16)
TYPE(u32, v, n)
TYPE(float, (int)(v * 3), REAL(n))
TYPE(double, (int)(v * 3), REAL(n) * 1.1)
TYPE(uchar4, v.x + 3 * v.y + 5 * v.z + 7 * v.w, (uchar4){n, n >> 3, n >> 6, n >> 9})
TYPE(float4, (int)(v.x + 2 * v.y + 3 * v.z + v.w), (float4){REAL(n), REAL(n >> 2), REAL(n >> 4), 1})
TYPE(rgb, v.r + 3 * v.g + 5 * v.b, (rgb){n, n >> 4, n >> 8})
TYPE(rgba, v.c[0] + 3 * v.c[1] + 5 * v.c[2] + 7 * v.c[3], (rgba){{n, n >> 3, n >> 6, n >> 9}})
TYPE(pair, (int)(v.re + 2 * v.im), (pair){REAL(n), REAL(n >> 5)})
TYPE(record, v.key + v.low * 3 + v.high * 5 + (int)v.weight, (record){n, n >> 3, n >> 7, REAL(n)})

#if __STDC_HOSTED__
enum { MOST = 8 };
typedef enum { CLAMP, MIRROR, ZERO, WRAP } border;

typedef struct {
  int value, width, height;
  border border;
} operand;

// An input, if it has no operands, or else a step.
typedef struct {
  size_t size;
  int is_reduction, rounds;
  // Computes one element, or adds one to a reduction. For an input, makes an element from `place[0]`.
  void (*element)(void *out, void **in, const u32 *place, const settings *);
  void (*launch)(kerf_range, void **arrays, const settings *);
  int operand_count;
  operand operands[MOST];
} value;

typedef struct {
  int seed, input_count, value_count, output_count, outputs[MOST];
  void (*launch)(kerf_range, void **arrays, const settings *);
  const value *values;
} graph;

extern const graph *const graphs[];
#endif
