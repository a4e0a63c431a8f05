// convert_T[_sat][_rounding], and the halves of vload_half and vstore_half.
// A Vulkan module has one rounding mode at most, so directed rounding corrects the nearest result.

typedef enum { NEAREST_EVEN, TOWARD_ZERO, UPWARD, DOWNWARD } Rounding;

// What to add to the bits of a nearest result, which lies above or below the exact one, or neither.
HELPER int correction(Rounding mode, bool negative, bool above, bool below) {
  if (mode == NEAREST_EVEN)
    return 0;
  bool wants_larger = mode == (negative ? DOWNWARD : UPWARD);
  bool is_larger = negative ? below : above, is_smaller = negative ? above : below;
  return wants_larger ? is_smaller : -is_larger;
}

HELPER float to_float(float x, Rounding mode) { return x; }
HELPER double to_double(float x, Rounding mode) { return x; }
HELPER double to_double(double x, Rounding mode) { return x; }

HELPER float to_float(double x, Rounding mode) {
  float nearest = x;
  return as_float(as_int(nearest) + correction(mode, signbit(x), nearest > x, nearest < x));
}

// In integers, because devices may flush subnormal halves, or have no halves at all.
HELPER ushort half_bits(float x, Rounding mode) {
  uint magnitude = as_uint(x) & 0x7fffffff, sign = as_uint(x) >> 16 & 0x8000;
  uint finite = min(magnitude, as_uint(0x1p16f) - 1);
  int exponent = finite >> 23, lowest_normal = 127 - 14;
  uint significand = (finite & 0x7fffff) | (exponent != 0) << 23;
  int dropped = 13 + clamp(lowest_normal - exponent, 0, 12);
  uint kept = (max(exponent - lowest_normal, 0) << 10) + (significand >> dropped);
  uint rest = significand << (32 - dropped);
  bool away = mode == NEAREST_EVEN ? (rest | (kept & 1)) > 0x80000000 : rest && mode == (sign ? DOWNWARD : UPWARD);
  return sign | (isnan(x) ? 0x7e00 : isinf(x) ? 0x7c00 : kept + away);
}

// Rounding to an odd float first keeps the second rounding right.
HELPER ushort half_bits(double x, Rounding mode) {
  float truncated = to_float(x, TOWARD_ZERO);
  return half_bits(as_float(as_uint(truncated) | (truncated != x)), mode);
}

BUILTIN float __load_half(ushort bits) {
  uint magnitude = bits & 0x7fff;
  uint normal = (magnitude << 13) + ((magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23);
  return as_float((bits & 0x8000u) << 16 | (magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : normal));
}

HELPER half to_half(float x, Rounding mode) { return as_half(half_bits(x, mode)); }
HELPER half to_half(double x, Rounding mode) { return as_half(half_bits(x, mode)); }

#define ROUND_TO_WHOLE(F)                                                                                              \
  HELPER F to_whole(F x, Rounding mode) {                                                                              \
    return mode == NEAREST_EVEN ? rint(x) : mode == UPWARD ? ceil(x) : mode == DOWNWARD ? floor(x) : x;                \
  }
ROUND_TO_WHOLE(float)
ROUND_TO_WHOLE(double)

// NAME and NAME_rte to NAME_rtn, each as `worker(operand, mode)`.
#define IN_EACH_MODE(To, name, From, default_mode, worker, operand)                                                    \
  BUILTIN To name(From x) { return worker(operand, default_mode); }                                                    \
  BUILTIN To JOIN(name, _rte)(From x) { return worker(operand, NEAREST_EVEN); }                                        \
  BUILTIN To JOIN(name, _rtz)(From x) { return worker(operand, TOWARD_ZERO); }                                         \
  BUILTIN To JOIN(name, _rtp)(From x) { return worker(operand, UPWARD); }                                              \
  BUILTIN To JOIN(name, _rtn)(From x) { return worker(operand, DOWNWARD); }

#define TO_EACH_REAL(From, operand)                                                                                    \
  IN_EACH_MODE(half, convert_half, From, NEAREST_EVEN, to_half, operand)                                               \
  IN_EACH_MODE(float, convert_float, From, NEAREST_EVEN, to_float, operand)                                            \
  IN_EACH_MODE(double, convert_double, From, NEAREST_EVEN, to_double, operand)

TO_EACH_REAL(half, __load_half(as_ushort(x)))
TO_EACH_REAL(float, x)
TO_EACH_REAL(double, x)
IN_EACH_MODE(ushort, __store_half, float, NEAREST_EVEN, half_bits, x)
IN_EACH_MODE(ushort, __store_half, double, NEAREST_EVEN, half_bits, x)

#define T char
#include "convert_integer.inc"
#define T uchar
#include "convert_integer.inc"
#define T short
#include "convert_integer.inc"
#define T ushort
#include "convert_integer.inc"
#define T int
#include "convert_integer.inc"
#define T uint
#include "convert_integer.inc"
#define T long
#include "convert_integer.inc"
#define T ulong
#include "convert_integer.inc"
