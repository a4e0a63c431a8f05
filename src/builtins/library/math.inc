// The math that kerf has for float and double alike. Halves are computed as floats, since Vulkan's own operations on
// them are less accurate than OpenCL demands.

BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }

// Vulkan lets a root and a division of floats add up to more than OpenCL's 2 ulp. One step of Newton's method
// takes their error away.
BUILTIN T rsqrt(T x) {
  T estimate = 1 / sqrt(x);
  T refined = fma(fma(-x * estimate, estimate, (T)1), estimate * (T)0.5, estimate);
  return x == 0 || isinf(x) ? estimate : refined;
}

// Of a whole number.
HELPER bool is_odd(T whole) { return floor(whole * (T)0.5) != whole * (T)0.5; }

#include "gamma.inc"
#include "remainder.inc"
#include "rounding.inc"

#ifdef HAS_LIBCLC
#include "libclc_real.inc"
#endif

#undef T
