// convert_T[_sat][_rounding], and the halves of vload_half and vstore_half.
// Vulkan cannot choose a rounding mode per instruction. Correcting its result does not work either, since drivers fold
// a conversion there and back. So whatever is not rounded to nearest is rounded in integers.

typedef enum { NEAREST_EVEN, TOWARD_ZERO, UPWARD, DOWNWARD } Rounding;

HELPER bool is_away_from_zero(Rounding mode, bool negative) { return mode == (negative ? DOWNWARD : UPWARD); }

#define T float
#define NARROW half
#include "narrow.inc"
#define T double
#define NARROW half
#include "narrow.inc"
#define T double
#define NARROW float
#include "narrow.inc"

HELPER half to_half(float x, Rounding mode) { return as_half(half_bits(x, mode)); }
HELPER half to_half(double x, Rounding mode) { return as_half(half_bits(x, mode)); }
HELPER float to_float(float x, Rounding mode) { return x; }
HELPER float to_float(double x, Rounding mode) { return mode == NEAREST_EVEN ? (float)x : as_float(float_bits(x, mode)); }
HELPER double to_double(float x, Rounding mode) { return x; }
HELPER double to_double(double x, Rounding mode) { return x; }

// Devices may flush subnormal halves, or have no halves at all.
BUILTIN float __load_half(ushort bits) {
  uint magnitude = bits & 0x7fff;
  uint normal = (magnitude << 13) + ((magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23);
  return as_float((bits & 0x8000u) << 16 | (magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : normal));
}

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
