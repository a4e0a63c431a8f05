// The commonest functions of floats, for a GPU that has an instruction for exp2. libclc's forms have branches, tables
// and divisions, which take a GPU three times as long. The polynomials are minimax fits of the relative error.

#define POLYNOMIAL(x, ...)                                                                                             \
  ({                                                                                                                   \
    const float coefficients[] = {__VA_ARGS__};                                                                        \
    float sum = coefficients[0];                                                                                       \
    _Pragma("unroll") for (int i = 1; i < sizeof coefficients / sizeof(float); ++i) sum = fma(sum, x, coefficients[i]); \
    sum;                                                                                                               \
  })

// e^x = 2^n * 2^(x log2(e) - n). Where e^x is out of range, n stops short, and the other factor over- or underflows.
BUILTIN float __gpu_exp(float x) {
  const float log2e_high = 0x1.715476p0f, log2e_low = 0x1.4ae0cp-26f, to_whole = 0x1.8p23f + 127;
  float biased = fmin(fmax(x * log2e_high, -126.0f), 126.0f) + to_whole, n = biased - to_whole;
  return __builtin_exp2f(fma(x, log2e_low, fma(x, log2e_high, -n))) * as_float(as_uint(biased) << 23);
}

// x = 2^n * (1 + f), with f between -1/3 and 1/3.
BUILTIN float __gpu_log(float x) {
  bool is_tiny = x < FLT_MIN;
  int bits = as_int(is_tiny ? x * 0x1p23f : x), shift = (bits - as_int(2.0f / 3)) & 0xff800000;
  float f = as_float(bits - shift) - 1, n = fma((float)shift, 0x1p-23f, is_tiny ? -23.0f : 0.0f);
  float series = POLYNOMIAL(f, 0x1.1f4fdcp-3f, -0x1.3b0e5cp-3f, 0x1.1e9f46p-3f, -0x1.503884p-3f, 0x1.99d46p-3f, -0x1.00145p-2f, 0x1.5554fap-2f, -0x1.ffffd6p-2f);
  float result = fma(n, M_LN2_F, fma(series * f, f, f));
  return x > 0 && x < INFINITY ? result : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

// Below 1 it is an odd polynomial. Above, log2 of erfc is a polynomial, and from 4 on erf rounds to 1.
BUILTIN float __gpu_erf(float x) {
  float square = x * x, t = fmin(fabs(x), 4.0f);
  float near = fma(POLYNOMIAL(square, 0x1.4770ecp-14f, -0x1.a3512ep-11f, 0x1.53f222p-8f, -0x1.b7f71ap-6f, 0x1.ce2ce6p-4f, -0x1.81273ep-2f, 0x1.06eba8p-3f), x, x);
  float far = 1 - __builtin_exp2f(POLYNOMIAL(t, -0x1.b31578p-10f, 0x1.5d5008p-6f, -0x1.05e1d6p-3f, -0x1.e371d6p-1f, -0x1.9cb418p0f, -0x1.f9355ep-9f));
  return fabs(x) >= 1 ? copysign(far, x) : near;
}
