// fmod, remainder and remquo of the real type T, by long division of the significands. libclc's are wrong where an
// operand or a step on the way is subnormal.

// The significand of a finite x that is not zero, with its leading one at bit FRACTION_BITS even if x is subnormal.
// `exponent` is such that |x| = significand * 2^exponent.
HELPER U significand_of(T x, int *exponent) {
  U bits = AS(U, x) & ~SIGN_BIT;
  int shift = max((int)clz(bits) - (int)clz(SMALLEST_NORMAL_BITS), 0);
  bits <<= shift;
  *exponent = (int)(bits >> FRACTION_BITS(T)) - shift - BIAS(T) - FRACTION_BITS(T);
  return bits % SMALLEST_NORMAL_BITS + SMALLEST_NORMAL_BITS;
}

// x - q y, where q is x / y rounded to the nearest integer or else towards zero. Stores q's sign and low seven bits.
HELPER T long_division(T x, T y, bool to_nearest, int *low_quotient) {
  *low_quotient = 0;
  if (!isfinite(x) || isnan(y) || y == 0)
    return (T)NAN;
  int x_exponent, y_exponent;
  U rest = significand_of(x, &x_exponent), divisor = significand_of(y, &y_exponent);
  // Doubled, the divisor is above any significand, as each step of the division needs.
  divisor <<= 1;
  y_exponent -= 1;
  if (x == 0 || isinf(y) || x_exponent < y_exponent)
    return x;

  uint quotient = 0;
#pragma nounroll
  for (int steps = x_exponent - y_exponent; steps > 0; --steps) {
    rest <<= 1;
    quotient = 2 * quotient + (rest >= divisor);
    rest -= rest >= divisor ? divisor : 0;
  }
  // Adding the low bit sends a tie to the even quotient.
  bool rounds_up = to_nearest && 2 * rest + quotient % 2 > divisor;
  quotient = (quotient + rounds_up) % 128;
  *low_quotient = signbit(x) == signbit(y) ? quotient : -quotient;
  T magnitude = ldexp((T)(rounds_up ? divisor - rest : rest), y_exponent);
  return copysign(magnitude, rounds_up ? -x : x);
}

BUILTIN T remquo(T x, T y, int *quotient) { return long_division(x, y, true, quotient); }

BUILTIN T remainder(T x, T y) {
  int quotient;
  return long_division(x, y, true, &quotient);
}

BUILTIN T fmod(T x, T y) {
  int quotient;
  return long_division(x, y, false, &quotient);
}
