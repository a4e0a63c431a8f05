// Rounding to a whole number of the real type T, for a processor that has no instruction for it.

// From this size on, every number is whole.
#define ALL_WHOLE ((T)((U)1 << FRACTION_BITS(T)))

BUILTIN T __trunc(T x) { return fabs(x) < ALL_WHOLE ? copysign((T)(S)x, x) : x; }
BUILTIN T __floor(T x) { return __trunc(x) > x ? __trunc(x) - 1 : __trunc(x); }
BUILTIN T __ceil(T x) { return __trunc(x) < x ? __trunc(x) + 1 : __trunc(x); }
BUILTIN T __round(T x) { return fabs(x - __trunc(x)) >= (T)0.5 ? __trunc(x) + copysign((T)1, x) : __trunc(x); }

BUILTIN T __rint(T x) {
  bool is_tie = fabs(x - __trunc(x)) == (T)0.5;
  return is_tie ? 2 * __round(x * (T)0.5) : __round(x);
}

BUILTIN T __nearbyint(T x) { return __rint(x); }

#undef ALL_WHOLE
