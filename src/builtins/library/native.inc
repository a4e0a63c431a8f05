// The fast functions, as Vulkan's own instructions. Those meet the 8192 ulp of `half_` only where listed here.

BUILTIN float native_sin(float x) { return __builtin_sinf(x); }
BUILTIN float native_cos(float x) { return __builtin_cosf(x); }
BUILTIN float native_tan(float x) { return native_sin(x) / native_cos(x); }
BUILTIN float native_exp(float x) { return __builtin_expf(x); }
BUILTIN float native_exp2(float x) { return __builtin_exp2f(x); }
BUILTIN float native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float native_log(float x) { return __builtin_logf(x); }
BUILTIN float native_log2(float x) { return __builtin_log2f(x); }
BUILTIN float native_log10(float x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float native_divide(float x, float y) { return x / y; }

// What may be rearranged gets no guards against special values.
BUILTIN float native_sqrt(float x) {
#pragma clang fp reassociate(on) contract(fast)
  return __builtin_elementwise_sqrt(x);
}
BUILTIN float native_rsqrt(float x) {
#pragma clang fp reassociate(on) contract(fast)
  return 1 / native_sqrt(x);
}

BUILTIN float half_exp(float x) { return native_exp(x); }
BUILTIN float half_exp2(float x) { return native_exp2(x); }
BUILTIN float half_exp10(float x) { return native_exp10(x); }
BUILTIN float half_sqrt(float x) { return native_sqrt(x); }
BUILTIN float half_rsqrt(float x) { return native_rsqrt(x); }
BUILTIN float half_recip(float x) { return 1 / x; }
BUILTIN float half_divide(float x, float y) { return x / y; }
