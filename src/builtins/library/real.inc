// The relational, common and elementary math functions of the real type T.

#include "select.inc"

#define SIGN_BIT ((U)((U)1 << (BITS(T) - 1)))
#define SMALLEST_NORMAL_BITS ((U)((U)1 << FRACTION_BITS(T)))
#define POWER_OF_TWO(n) AS(T, (U)((U)((n) + BIAS(T)) << FRACTION_BITS(T)))

BUILTIN T fabs(T x) { return __builtin_elementwise_abs(x); }
BUILTIN T floor(T x) { return __builtin_elementwise_floor(x); }
BUILTIN T ceil(T x) { return __builtin_elementwise_ceil(x); }
BUILTIN T trunc(T x) { return __builtin_elementwise_trunc(x); }
BUILTIN T rint(T x) { return __builtin_elementwise_rint(x); }
BUILTIN T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }
BUILTIN T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
BUILTIN T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
BUILTIN T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }

BUILTIN T mad(T x, T y, T z) {
#pragma OPENCL FP_CONTRACT ON
  return x * y + z;
}

BUILTIN int isequal(T x, T y) { return x == y; }
BUILTIN int isnotequal(T x, T y) { return x != y; }
BUILTIN int isgreater(T x, T y) { return x > y; }
BUILTIN int isgreaterequal(T x, T y) { return x >= y; }
BUILTIN int isless(T x, T y) { return x < y; }
BUILTIN int islessequal(T x, T y) { return x <= y; }
BUILTIN int islessgreater(T x, T y) { return x < y || x > y; }
BUILTIN int isnan(T x) { return x != x; }
BUILTIN int isinf(T x) { return fabs(x) == (T)INFINITY; }
BUILTIN int isfinite(T x) { return fabs(x) < (T)INFINITY; }
BUILTIN int isnormal(T x) { return isfinite(x) && fabs(x) >= AS(T, SMALLEST_NORMAL_BITS); }
BUILTIN int isunordered(T x, T y) { return isnan(x) || isnan(y); }
BUILTIN int isordered(T x, T y) { return !isunordered(x, y); }
BUILTIN int signbit(T x) { return AS(S, x) < 0; }

BUILTIN T min(T x, T y) { return fmin(x, y); }
BUILTIN T max(T x, T y) { return fmax(x, y); }
BUILTIN T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }
BUILTIN T degrees(T x) { return x * (T)(180 / M_PI); }
BUILTIN T radians(T x) { return x * (T)(M_PI / 180); }
BUILTIN T mix(T x, T y, T share) { return mad(y - x, share, x); }
BUILTIN T step(T edge, T x) { return x < edge ? 0 : 1; }
BUILTIN T sign(T x) { return isnan(x) ? 0 : copysign(x == 0 ? (T)0 : (T)1, x); }

BUILTIN T smoothstep(T low, T high, T x) {
  T t = clamp((x - low) / (high - low), (T)0, (T)1);
  return t * t * mad((T)-2, t, (T)3);
}

BUILTIN T nan(U code) { return (T)NAN; }
BUILTIN T fdim(T x, T y) { return x <= y ? 0 : x - y; }
BUILTIN T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
BUILTIN T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

// Vulkan's Round may take ties either way.
BUILTIN T round(T x) {
  T whole = trunc(x);
  return fabs(x - whole) >= (T)0.5 ? whole + copysign((T)1, x) : whole;
}

BUILTIN T modf(T x, T *whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? (T)0 : x - *whole, x);
}

BUILTIN T fract(T x, T *whole) {
  const T below_one = AS(T, (U)(AS(U, (T)1) - 1));
  *whole = floor(x);
  return isnan(x) || x == 0 ? x : isinf(x) ? copysign((T)0, x) : fmin(x - *whole, below_one);
}

// On the bits, so that a device that flushes subnormals still steps through them.
BUILTIN T nextafter(T x, T y) {
  S from = AS(U, x) & ~SIGN_BIT, to = AS(U, y) & ~SIGN_BIT;
  to = signbit(x) == signbit(y) ? to : -to;
  U stepped = from == 0 ? (AS(U, y) & SIGN_BIT) | 1 : AS(U, x) + (from < to ? 1 : -1);
  return isunordered(x, y) ? (T)NAN : from == to ? y : AS(T, stepped);
}

// 2^n may not be representable, so scale in three steps. The largest comes last, so that only it can underflow.
BUILTIN T ldexp(T x, int n) {
  int last = clamp(n, 1 - BIAS(T), BIAS(T));
  int second = clamp(n - last, 1 - BIAS(T), BIAS(T));
  int first = clamp(n - last - second, 1 - BIAS(T), BIAS(T));
  return x * POWER_OF_TWO(first) * POWER_OF_TWO(second) * POWER_OF_TWO(last);
}

#undef T
