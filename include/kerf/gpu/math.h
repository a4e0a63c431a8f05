/* <math.h> for element kernels on a GPU, which has no C library. The plugin defines these functions.
 *
 * An installed kerf has no <math.h> among its other headers, so as not to hide the C library's. Put this folder on the
 * include path of a GPU build, or include <kerf/math.h>.
 */
#ifndef KERF_GPU_MATH_H
#define KERF_GPU_MATH_H
#pragma clang system_header

/* A real C library for the GPU may have come first. */
#ifndef HUGE_VAL

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#ifndef INFINITY
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

typedef float float_t;
typedef double double_t;

/* clang-format off */
#ifdef __cplusplus
#define KERF_MATH_(result, name, params, args) \
  extern "C" { result(float) name##f params(float) noexcept; result(double) name params(double) noexcept; } \
  extern "C++" inline result(float) name params(float) noexcept { return name##f args; }
#define KERF_MATH_TEST_(name) \
  extern "C++" { template <class T> inline bool name(T x) { return __builtin_##name(x); } }
KERF_MATH_TEST_(isnan) KERF_MATH_TEST_(isinf) KERF_MATH_TEST_(isfinite) KERF_MATH_TEST_(isnormal) KERF_MATH_TEST_(signbit)
#else
#define KERF_MATH_(result, name, params, args) result(float) name##f params(float); result(double) name params(double);
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#endif

#define KERF_REAL_(T) T
#define KERF_LONG_(T) long
#define KERF_LONG_LONG_(T) long long
#define KERF_VOID_(T) void
#define KERF_ONE_(T) (T x)
#define KERF_TWO_(T) (T x, T y)
#define KERF_THREE_(T) (T x, T y, T z)
#define KERF_SINCOS_(T) (T x, T *y, T *z)
#define KERF_MATH_1_(name) KERF_MATH_(KERF_REAL_, name, KERF_ONE_, (x))
#define KERF_MATH_2_(name) KERF_MATH_(KERF_REAL_, name, KERF_TWO_, (x, y))

KERF_MATH_1_(exp) KERF_MATH_1_(exp2) KERF_MATH_1_(exp10) KERF_MATH_1_(expm1)
KERF_MATH_1_(log) KERF_MATH_1_(log2) KERF_MATH_1_(log10) KERF_MATH_1_(log1p)
KERF_MATH_1_(sin) KERF_MATH_1_(cos) KERF_MATH_1_(tan) KERF_MATH_1_(asin) KERF_MATH_1_(acos) KERF_MATH_1_(atan)
KERF_MATH_1_(sinh) KERF_MATH_1_(cosh) KERF_MATH_1_(tanh) KERF_MATH_1_(asinh) KERF_MATH_1_(acosh) KERF_MATH_1_(atanh)
KERF_MATH_1_(sqrt) KERF_MATH_1_(cbrt) KERF_MATH_1_(erf) KERF_MATH_1_(erfc) KERF_MATH_1_(fabs)
KERF_MATH_1_(floor) KERF_MATH_1_(ceil) KERF_MATH_1_(trunc) KERF_MATH_1_(round) KERF_MATH_1_(rint) KERF_MATH_1_(nearbyint)
KERF_MATH_2_(pow) KERF_MATH_2_(atan2) KERF_MATH_2_(hypot) KERF_MATH_2_(fmod) KERF_MATH_2_(remainder)
KERF_MATH_2_(fmin) KERF_MATH_2_(fmax) KERF_MATH_2_(fdim) KERF_MATH_2_(copysign) KERF_MATH_2_(nextafter)
KERF_MATH_(KERF_REAL_, fma, KERF_THREE_, (x, y, z))
KERF_MATH_(KERF_VOID_, sincos, KERF_SINCOS_, (x, y, z))
KERF_MATH_(KERF_LONG_, lround, KERF_ONE_, (x)) KERF_MATH_(KERF_LONG_LONG_, llround, KERF_ONE_, (x))
KERF_MATH_(KERF_LONG_, lrint, KERF_ONE_, (x)) KERF_MATH_(KERF_LONG_LONG_, llrint, KERF_ONE_, (x))
/* clang-format on */

#endif
#endif
