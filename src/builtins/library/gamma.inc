// tgamma of the real type T, to a few ulp. libclc's is exp(lgamma(x)), whose error grows with the result.
//
// With n the nearest integer and r = x - n, Γ(z + 1) = z Γ(z) gives
//
//   Γ(x) = Γ(1 + r) * (r + 1) (r + 2) ... (r + n - 1)    for n >= 1
//   Γ(x) = Γ(1 + r) / (r (r - 1) ... (r + n))            for n <= 0
//
// Every factor is exact. The product carries its rounding errors along, so that they do not add up.

#ifndef GAMMA_SERIES
#define GAMMA_SERIES
// The Taylor series of 1 / Γ(1 + r), as mpmath's `taylor(rgamma, 1, 21)` gives it.
static constant double RECIPROCAL_GAMMA_SERIES[] = {
    1.0, 0.5772156649015329, -0.6558780715202539, -0.04200263503409524, 0.16653861138229148, -0.04219773455554433,
    -0.009621971527876973, 0.0072189432466631, -0.0011651675918590652, -0.00021524167411495098, 0.0001280502823881162,
    -2.013485478078824e-05, -1.2504934821426706e-06, 1.133027231981696e-06, -2.056338416977607e-07,
    6.116095104481416e-09, 5.002007644469223e-09, -1.18127457048702e-09, 1.0434267116911005e-10,
    7.782263439905071e-12, -3.696805618642206e-12, 5.100370287454476e-13};
#endif

HELPER bool is_pole_of_gamma(T x) { return x <= 0 && x == floor(x); }

// 0 at a pole, as lgamma_r has it.
HELPER int sign_of_gamma(T x) { return is_pole_of_gamma(x) ? 0 : x < 0 && is_odd(floor(x)) ? -1 : 1; }

// 1 / Γ(1 + r), for |r| <= 1/2.
HELPER T reciprocal_gamma_near_one(T r) {
  T sum = 0;
#pragma unroll
  for (int power = BITS(T) == 32 ? 11 : 21; power >= 0; --power)
    sum = fma(sum, r, (T)RECIPROCAL_GAMMA_SERIES[power]);
  return sum;
}

BUILTIN T tgamma(T x) {
  // Beyond this on either side, the result is out of T's range.
  const T limit = BITS(T) == 32 ? 45 : 190;
  if (x == 0 || x > limit)
    return copysign((T)INFINITY, x);
  if (isnan(x) || is_pole_of_gamma(x))
    return (T)NAN;
  if (x < -limit)
    return copysign((T)0, (T)sign_of_gamma(x));

  int n = rint(x);
  T r = x - n;
  // The product and its error stay normal numbers, so only the last multiplication can overflow or underflow.
  int scale = (abs(n) > 8 ? -1 : 1) * (BIAS(T) + 1) / 2;
  T product = POWER_OF_TWO(scale), error = 0;
#pragma nounroll
  for (int k = min(n, 1); k < max(n, 1); ++k) {
    T factor = r + k, rounded = product * factor;
    error = fma(error, factor, fma(product, factor, -rounded));
    product = rounded;
  }
  product += error;

  T reciprocal = reciprocal_gamma_near_one(r);
  return n > 0 ? product / reciprocal * POWER_OF_TWO(-scale) : 1 / (product * reciprocal) * POWER_OF_TWO(scale);
}
