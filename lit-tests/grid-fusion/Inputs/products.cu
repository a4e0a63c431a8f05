// In each plan `apart_*`, one stage stores a product and the next adds to it. No stage has an fma, so no plan may.
#include "dialects.h"
#include <kerf.h>

typedef float float4 __attribute__((ext_vector_type(4)));
typedef _Float16 half2 __attribute__((ext_vector_type(2)));
typedef _Float16 half8 __attribute__((ext_vector_type(8)));
struct Pair {
  float x, y;
};

#define MAP(name, type, ...)                                                                                           \
  KERNEL void name(const type *as, const type *bs, type *out) {                                                        \
    int i = GLOBAL_ID(0);                                                                                              \
    type a = as[i], b = bs[i];                                                                                         \
    out[i] = __VA_ARGS__;                                                                                              \
  }
#define PLANS(name, first, second)                                                                                     \
  KERF_PLAN("apart_" #name "_temp = " #first "(a, b, t); " #second "(t, c, y); temp t");                               \
  KERF_PLAN("apart_" #name "_kept = " #first "(a, b, t); " #second "(t, c, y)")
#define TYPE(type)                                                                                                     \
  MAP(multiply_##type, type, a *b)                                                                                     \
  MAP(add_##type, type, a + b)                                                                                         \
  PLANS(type, multiply_##type, add_##type);                                                                            \
  KERF_PLAN("apart_" #type "_wide = multiply_" #type "(a, b, t); add_" #type "(t, c, y); temp t; coarsen 2")

TYPE(float);
TYPE(double);
TYPE(_Float16);
TYPE(float4);
TYPE(half2);
TYPE(half8);

// Products that are not the stored instruction itself.
MAP(negate, float, -(a *b))
PLANS(negated, negate, add_float);
MAP(square, float, __builtin_powif(a, 2))
PLANS(power, square, add_float);
MAP(choose, float, a > 0 ? a * b : a * 3)
PLANS(chosen, choose, add_float);

// The product passes through a stage that only moves its bits.
MAP(move, unsigned, a)
KERF_PLAN("apart_moved = multiply_float(a, b, t); move(t, t, u); add_float(u, c, y); temp t, u");
MAP(move_float, float, a)
KERF_PLAN("apart_copied = multiply_float(a, b, t); move_float(t, t, u); add_float(u, c, y); temp t, u");

MAP(multiply_pair, Pair, {a.x * b.x, a.y *b.y})
MAP(add_pair, Pair, {a.x + b.x, a.y + b.y})
PLANS(pair, multiply_pair, add_pair);

// A product in either half of a wider integer.
typedef unsigned long long u64;
#define BITS(type, value) __builtin_bit_cast(type, value)
#define PACKED(name, whole, part, real, shift)                                                                         \
  KERNEL void pack_##name(const real *a, const real *b, whole *out) {                                                  \
    int i = GLOBAL_ID(0);                                                                                              \
    out[i] = (whole)BITS(part, (real)(a[i] * b[i])) << shift | (whole)(part)i << (8 * sizeof(part) - shift);           \
  }                                                                                                                    \
  KERNEL void unpack_##name(const whole *keys, const real *b, real *out) {                                             \
    int i = GLOBAL_ID(0);                                                                                              \
    out[i] = BITS(real, (part)(keys[i] >> shift)) + b[i];                                                              \
  }                                                                                                                    \
  PLANS(name, pack_##name, unpack_##name)
PACKED(high_float, u64, unsigned, float, 32);
PACKED(low_float, u64, unsigned, float, 0);
PACKED(high_half, unsigned, ushort, _Float16, 16);

// A constant divisor may become a factor, but the quotient is still rounded before the stage's own sum.
KERNEL void divide_add(const double *a, double *out, double divisor) { out[GLOBAL_ID(0)] += a[GLOBAL_ID(0)] / divisor; }
#if defined(__NVPTX__) && !defined(__FAST_MATH__)
KERF_PLAN("apart_divided = multiply_double(a, b, t); divide_add(t, y, 4.0); temp t");
#endif

#ifdef __NVPTX__
// As in CUDA's headers, a half or a bfloat16 is a short that assembly computes with.
#define IN_ASSEMBLY(name, instruction)                                                                                 \
  MAP(name, ushort, ({                                                                                                 \
        ushort result;                                                                                                 \
        asm("{" instruction " %0,%1,%2;}" : "=h"(result) : "h"(a), "h"(b));                                            \
        result;                                                                                                        \
      }))
IN_ASSEMBLY(multiply_f16, "mul.f16")
IN_ASSEMBLY(add_f16, "add.f16")
PLANS(f16, multiply_f16, add_f16);
IN_ASSEMBLY(multiply_bf16, "mul.bf16")
IN_ASSEMBLY(add_bf16, "add.bf16")
PLANS(bf16, multiply_bf16, add_bf16);
#endif

// Within one stage, contraction goes on.
KERNEL void multiply_add(const float *a, const float *b, float *out) {
  int i = GLOBAL_ID(0);
  out[i] += a[i] * b[i];
}
KERF_PLAN("together = multiply_float(a, b, t); multiply_add(a, b, t)");
