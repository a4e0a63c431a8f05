// The math that kerf has for float and double alike. Halves are computed as floats, since Vulkan's own operations on
// them are less accurate than OpenCL demands.

BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
BUILTIN T rsqrt(T x) { return 1 / sqrt(x); }

// Of a whole number.
HELPER bool is_odd(T whole) { return floor(whole * (T)0.5) != whole * (T)0.5; }

#include "gamma.inc"
#include "remainder.inc"

#ifdef HAS_LIBCLC
#include "libclc_real.inc"
#endif

#undef T
