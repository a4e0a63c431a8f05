// libclc's functions of floats that give zero in place of a subnormal result. Whether to flush is the device's choice.

BUILTIN float libclc_exp(float x);
BUILTIN float libclc_exp2(float x);
BUILTIN float libclc_erfc(float x);
BUILTIN float libclc_rootn(float x, int n);

#define EXP_MINUS_32 0x1.c8464f7616468p-47f

// A small result is computed larger, and scaled down. The sums are exact wherever the result is not zero.
BUILTIN float exp(float x) { return libclc_exp(x < -64 ? x + 32 : x) * (x < -64 ? EXP_MINUS_32 : 1); }
BUILTIN float exp2(float x) { return libclc_exp2(x < -64 ? x + 32 : x) * (x < -64 ? 0x1p-32f : 1); }

// From 9 up, five terms of the asymptotic series are enough: with u = 1 / 2x², it is
// exp(-x²) / (x √π) * (1 - u + 3u² - 15u³ + 105u⁴).
BUILTIN float erfc(float x) {
  if (x > 11)
    return 0;
  if (!(x > 9))
    return libclc_erfc(x);
  float square = x * x, square_error = fma(x, x, -square), u = 0.5f / square;
  float series = fma(fma(fma(fma(105.0f, u, -15.0f), u, 3.0f), u, -1.0f), u, 1.0f);
  float exponential = libclc_exp(32 - square) * (1 - square_error);
  return exponential * (M_2_SQRTPI_F / 2 * series / x) * EXP_MINUS_32;
}

// No other root comes near the subnormals.
BUILTIN float rootn(float x, int n) { return n == 1 ? x : n == -1 ? 1 / x : libclc_rootn(x, n); }
