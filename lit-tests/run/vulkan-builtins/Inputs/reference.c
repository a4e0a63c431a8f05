// The functions that OpenCL adds to C's, in `long double`.
#define _GNU_SOURCE
#include <math.h>

typedef long double real;

real cl_sinpi(real x) {
  real nearest = rintl(x);
  return (fmodl(nearest, 2) ? -1 : 1) * sinl(M_PIl * (x - nearest));
}
real cl_cospi(real x) { return cl_sinpi(0.5L - fmodl(fabsl(x), 2)); }
real cl_tanpi(real x) { return cl_cospi(x) ? cl_sinpi(x) / cl_cospi(x) : NAN; }
real cl_acospi(real x) { return acosl(x) / M_PIl; }
real cl_asinpi(real x) { return asinl(x) / M_PIl; }
real cl_atanpi(real x) { return atanl(x) / M_PIl; }
real cl_atan2pi(real y, real x) { return atan2l(y, x) / M_PIl; }
real cl_degrees(real x) { return x * 180 / M_PIl; }
real cl_radians(real x) { return x * M_PIl / 180; }
real cl_rsqrt(real x) { return 1 / sqrtl(x); }
real cl_powr(real x, real y) { return x < 0 ? NAN : powl(x, y); }

// The second operand of these is converted as by convert_int_sat.
static int to_int(real y) { return fmaxl(fminl(y, 0x1p31L - 1), -0x1p31L); }
real cl_ldexp(real x, real y) { return ldexpl(x, to_int(y)); }
real cl_pown(real x, real y) { return powl(x, to_int(y)); }
real cl_rootn(real x, real y) {
  int n = to_int(y);
  return n == 0 || (x < 0 && n % 2 == 0) ? NAN : copysignl(powl(fabsl(x), 1.0L / n), x);
}
