// Corrections to libclc's functions of the real type T. libclc_NAME is the function that NAME replaces.

BUILTIN T libclc_sinpi(T x);
BUILTIN T libclc_cospi(T x);
BUILTIN T libclc_tanpi(T x);
BUILTIN T libclc_lgamma(T x);

// OpenCL prescribes the sign of each zero of these.
BUILTIN T sinpi(T x) {
  T result = libclc_sinpi(x);
  return result == 0 ? copysign((T)0, x) : result;
}

BUILTIN T cospi(T x) {
  T result = libclc_cospi(x);
  return result == 0 ? fabs(result) : result;
}

BUILTIN T tanpi(T x) {
  T result = libclc_tanpi(x);
  return result == 0 ? copysign((T)0, is_odd(trunc(x)) ? -x : x) : result;
}

// libclc's is wrong for -∞, and overflows just below zero. In both places the function is even, to T's precision.
BUILTIN T lgamma(T x) { return libclc_lgamma(isinf(x) || fabs(x) < (T)0x1p-54 ? fabs(x) : x); }

BUILTIN T lgamma_r(T x, int *sign) {
  *sign = sign_of_gamma(x);
  return lgamma(x);
}
