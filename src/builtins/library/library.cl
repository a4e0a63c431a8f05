// The OpenCL C builtins that kerf writes itself: scalar overloads only, except for the geometric functions.
// Each `.inc` file is included once for each type `T`, and undefines its parameters at its end.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define AS(type, value) __builtin_astype(value, type)
#define BITS(type) (8 * (int)sizeof(type))

// S and U are the signed and the unsigned integer type of T's width.
#define S JOIN(signed_, T)
#define U UNSIGNED(T)
#define UNSIGNED(type) JOIN(unsigned_, type)
typedef char signed_char, signed_uchar;
typedef uchar unsigned_char, unsigned_uchar;
typedef short signed_short, signed_ushort, signed_half;
typedef ushort unsigned_short, unsigned_ushort, unsigned_half;
typedef int signed_int, signed_uint, signed_float;
typedef uint unsigned_int, unsigned_uint, unsigned_float;
typedef long signed_long, signed_ulong, signed_double;
typedef ulong unsigned_long, unsigned_ulong, unsigned_double;

// The layout of a real type.
#define FRACTION_BITS(type) (BITS(type) == 16 ? 10 : BITS(type) == 32 ? 23 : 52)
#define BIAS(type) ((1 << (BITS(type) - FRACTION_BITS(type) - 2)) - 1)

// The range of the integer type T.
#define T_IS_SIGNED ((T) - 1 < 0)
#define T_MAX ((T)((U) - 1 >> T_IS_SIGNED))
#define T_MIN ((T)~T_MAX)

#define T char
#define WIDE short
#include "integer.inc"
#define T uchar
#define WIDE ushort
#include "integer.inc"
#define T short
#define WIDE int
#include "integer.inc"
#define T ushort
#define WIDE uint
#include "integer.inc"
#define T int
#define WIDE long
#include "integer.inc"
#define T uint
#define WIDE ulong
#include "integer.inc"
#define T ulong
#include "integer.inc"
#define T long
#include "integer.inc"

BUILTIN int mul24(int x, int y) { return x * y; }
BUILTIN uint mul24(uint x, uint y) { return x * y; }
BUILTIN int mad24(int x, int y, int z) { return x * y + z; }
BUILTIN uint mad24(uint x, uint y, uint z) { return x * y + z; }

#define T half
#include "real.inc"
#define T float
#include "real.inc"
#define T double
#include "real.inc"

#define T float
#include "math.inc"
#define T double
#include "math.inc"

#include "convert.inc"
#include "geometric.inc"
#include "gpu.inc"
#include "native.inc"
#include "script.inc"

#ifdef HAS_LIBCLC
#include "libclc_double.inc"
#include "libclc_float.inc"
#endif
