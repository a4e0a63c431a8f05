// Each function, with its number of arguments and its bound in ulp.
// clang-format off
#define EACH_FUNCTION(F)                                                                                               \
  F(exp, 1, 4) F(exp2, 1, 4) F(exp10, 1, 4) F(expm1, 1, 4) F(log, 1, 4) F(log2, 1, 4) F(log10, 1, 4) F(log1p, 1, 4)    \
  F(sin, 1, 4) F(cos, 1, 4) F(tan, 1, 4) F(asin, 1, 4) F(acos, 1, 4) F(atan, 1, 4) F(sinh, 1, 4) F(cosh, 1, 4)         \
  F(tanh, 1, 4) F(asinh, 1, 4) F(acosh, 1, 4) F(atanh, 1, 4) F(cbrt, 1, 4) F(erf, 1, 4) F(erfc, 1, 4) F(pow, 2, 4)     \
  F(atan2, 2, 4) F(hypot, 2, 4) F(sqrt, 1, 0.5) F(fdim, 2, 0.5) F(fmod, 2, 0) F(remainder, 2, 0) F(floor, 1, 0)        \
  F(ceil, 1, 0) F(trunc, 1, 0) F(round, 1, 0) F(rint, 1, 0) F(nearbyint, 1, 0) F(copysign, 2, 0) F(fabs, 1, 0)
// clang-format on

#define ARGUMENTS_1 (x)
#define ARGUMENTS_2 (x, y)
