// Corrections to libclc's functions of doubles.

// These lose the sign of a zero.
#define KEEP_ZERO(name)                                                                                                \
  BUILTIN double libclc_##name(double x);                                                                              \
  BUILTIN double name(double x) { return x == 0 ? x : libclc_##name(x); }
KEEP_ZERO(asin)
KEEP_ZERO(asinpi)
KEEP_ZERO(atan)
KEEP_ZERO(atanpi)
KEEP_ZERO(erf)
KEEP_ZERO(expm1)
KEEP_ZERO(sin)
KEEP_ZERO(tan)

BUILTIN double libclc_sincos(double x, double *cosine);
BUILTIN double sincos(double x, double *cosine) {
  double sine = libclc_sincos(x, cosine);
  return x == 0 ? x : sine;
}

// These index a table with (int)x, and so read outside it for a NaN or a large operand.
BUILTIN double libclc_sinh(double x);
BUILTIN double libclc_cosh(double x);
BUILTIN double sinh(double x) { return fabs(x) < 1000 ? libclc_sinh(x) : x * INFINITY; }
BUILTIN double cosh(double x) { return fabs(x) < 1000 ? libclc_cosh(x) : fabs(x) * INFINITY; }

// The powers keep the result's exponent in an int, which overflows for results far out of range.
BUILTIN double libclc_pow(double x, double y);
BUILTIN double libclc_powr(double x, double y);
BUILTIN double libclc_pown(double x, int y);

// Zero or infinity in place of a base whose power is certain to be one of those. The estimate of the logarithm is
// never too large, and at most 745 times too small, which leaves the other exponents well within an int.
HELPER double saturated_base(double x, double y) {
  double logarithm = (fabs(x) - 1) / fmax(fabs(x), 1.0);
  return fabs(y * logarithm) > 1000 ? copysign(fabs(x) > 1 ? INFINITY : 0.0, x) : x;
}

BUILTIN double pow(double x, double y) { return libclc_pow(x < 0 && y != floor(y) ? x : saturated_base(x, y), y); }
BUILTIN double powr(double x, double y) { return libclc_powr(x < 0 ? x : saturated_base(x, y), y); }
BUILTIN double pown(double x, int y) { return libclc_pown(saturated_base(x, y), y); }
