// Conversions to the integer type T, and from it to the real types.

// The first whole number beyond T_MAX. Unlike T_MAX it is exact in the real type F.
#define BEYOND(F) ((F)(T_MAX / 2 + 1) * 2)

#define WRAP JOIN(wrap_to_, T)
#define SATURATE JOIN(saturate_to_, T)
#define TO_T(From, operand)                                                                                            \
  IN_EACH_MODE(T, JOIN(convert_, T), From, TOWARD_ZERO, WRAP, operand)                                                 \
  IN_EACH_MODE(T, JOIN(JOIN(convert_, T), _sat), From, TOWARD_ZERO, SATURATE, operand)

#define FROM_INTEGER(From)                                                                                             \
  HELPER T WRAP(From x, Rounding mode) { return x; }                                                                   \
  HELPER T SATURATE(From x, Rounding mode) {                                                                           \
    return x < 0 ? ((long)x < (long)T_MIN ? T_MIN : x) : ((ulong)x > (ulong)T_MAX ? T_MAX : x);                        \
  }                                                                                                                    \
  TO_T(From, x)

FROM_INTEGER(char)
FROM_INTEGER(uchar)
FROM_INTEGER(short)
FROM_INTEGER(ushort)
FROM_INTEGER(int)
FROM_INTEGER(uint)
FROM_INTEGER(long)
FROM_INTEGER(ulong)

#define FROM_AND_TO_REAL(F)                                                                                            \
  HELPER T WRAP(F x, Rounding mode) { return to_whole(x, mode); }                                                      \
  HELPER T SATURATE(F x, Rounding mode) {                                                                              \
    F whole = to_whole(x, mode);                                                                                       \
    return isnan(x) ? 0 : whole >= BEYOND(F) ? T_MAX : whole <= (F)T_MIN ? T_MIN : (T)whole;                           \
  }                                                                                                                    \
  TO_T(F, x)                                                                                                           \
  HELPER F to_##F(T x, Rounding mode) {                                                                                \
    int dropped = max(BITS(T) - (int)clz(abs(x)) - FRACTION_BITS(F) - 1, 0);                                           \
    U exact = abs(x) >> dropped << dropped;                                                                            \
    F rounded = AS(F, AS(UNSIGNED(F), (F)exact) + (exact != abs(x) && is_away_from_zero(mode, x < 0)));                \
    return mode == NEAREST_EVEN ? (F)x : x < 0 ? -rounded : rounded;                                                   \
  }

FROM_AND_TO_REAL(float)
FROM_AND_TO_REAL(double)
TO_T(half, __load_half(as_ushort(x)))

// Whatever a float cannot hold exactly is far beyond the largest half.
HELPER half to_half(T x, Rounding mode) { return to_half((float)x, mode); }

TO_EACH_REAL(T, x)

#undef T
