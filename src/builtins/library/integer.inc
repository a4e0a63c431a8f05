// Integer functions of T. WIDE has twice its width, if there is such a type. Signed arithmetic wraps (-fwrapv).

#include "select.inc"

BUILTIN T min(T x, T y) { return y < x ? y : x; }
BUILTIN T max(T x, T y) { return x < y ? y : x; }
BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }
BUILTIN U abs(T x) { return x < 0 ? -x : x; }
BUILTIN U abs_diff(T x, T y) { return max(x, y) - min(x, y); }
BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
BUILTIN T clz(T x) { return __builtin_clzg((U)x, BITS(T)); }
BUILTIN T ctz(T x) { return __builtin_ctzg((U)x, BITS(T)); }
BUILTIN T popcount(T x) { return __builtin_popcountg((U)x); }
BUILTIN T add_sat(T x, T y) { return y > 0 ? min(x, (T)(T_MAX - y)) + y : max(x, (T)(T_MIN - y)) + y; }
BUILTIN T sub_sat(T x, T y) { return y > 0 ? max(x, (T)(T_MIN + y)) - y : min(x, (T)(T_MAX + y)) - y; }
BUILTIN T rotate(T x, T n) { return (U)x << (n & (BITS(T) - 1)) | (U)x >> (-n & (BITS(T) - 1)); }

#ifdef WIDE
BUILTIN T mul_hi(T x, T y) { return (WIDE)x * y >> BITS(T); }
BUILTIN WIDE upsample(T high, U low) { return (WIDE)high << BITS(T) | low; }
#else
// Long multiplication in base 2^32. The high digits carry the signs.
BUILTIN T mul_hi(T x, T y) {
  T x0 = (uint)x, x1 = x >> 32, y0 = (uint)y, y1 = y >> 32;
  T middle = x1 * y0 + (T)((U)x0 * (U)y0 >> 32);
  return x1 * y1 + (middle >> 32) + ((x0 * y1 + (uint)middle) >> 32);
}
#endif

BUILTIN T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }

// The sum in two words fits if the high one only extends the low one.
BUILTIN T mad_sat(T x, T y, T z) {
  T low = x * y + z;
  T high = mul_hi(x, y) + ((U)low < (U)z) - (z < 0);
  return high == (T)-(low < 0) ? low : high < 0 ? T_MIN : T_MAX;
}

#undef T
#undef WIDE
