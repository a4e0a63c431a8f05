// Rounds the real type T to the bits of the real type NARROW.

HELPER UNSIGNED(NARROW) JOIN(NARROW, _bits)(T x, Rounding mode) {
  const int lowest_normal = BIAS(T) + 1 - BIAS(NARROW);
  const U one = (U)1 << FRACTION_BITS(T), top = (U)1 << (BITS(T) - 1);
  const U largest = (BIAS(T) + BIAS(NARROW) + 1) * one - 1, infinity = AS(UNSIGNED(NARROW), (NARROW)INFINITY);

  U magnitude = min(AS(U, x) & ~top, largest);
  int exponent = magnitude >> FRACTION_BITS(T);
  U significand = magnitude % one + (exponent ? one : 0);
  int dropped = FRACTION_BITS(T) - FRACTION_BITS(NARROW) + clamp(lowest_normal - exponent, 0, FRACTION_BITS(NARROW) + 2);
  U kept = ((U)max(exponent - lowest_normal, 0) << FRACTION_BITS(NARROW)) + (significand >> dropped);
  U rest = significand << (BITS(T) - dropped);
  kept += mode == NEAREST_EVEN ? (rest | (kept & 1)) > top : rest && is_away_from_zero(mode, signbit(x));
  return (U)signbit(x) << (BITS(NARROW) - 1) | (isnan(x) ? infinity | infinity >> 1 : isinf(x) ? infinity : kept);
}

#undef T
#undef NARROW
