#define _GNU_SOURCE
#include "judge.h"
#include "functions.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define REFERENCE(name, arity, bound)                                                                                  \
  static long double exact_##name(long double x, long double y) { return name##l ARGUMENTS_##arity; }
EACH_FUNCTION(REFERENCE)

#define ROWS(name, arity, bound) {#name "f", bound, exact_##name}, {#name, bound, exact_##name},
static const struct {
  const char *name;
  double bound;
  long double (*exact)(long double, long double);
} functions[] = {EACH_FUNCTION(ROWS)};

int function_count(void) { return sizeof functions / sizeof *functions; }
const char *function_name(int which) { return functions[which].name; }

static double get(int which, const void *array, size_t i) {
  return which % 2 ? ((const double *)array)[i] : ((const float *)array)[i];
}

static void set(int which, void *array, size_t i, double value) {
  if (which % 2)
    ((double *)array)[i] = value;
  else
    ((float *)array)[i] = value;
}

static uint64_t state;

static double fraction(void) { return ((state = state * 6364136223846793005u + 1442695040888963407u) >> 11) * 0x1p-53; }
static int below(int limit) { return fraction() * limit; }

static double random_number(int is_double) {
  double sign = below(4) ? 1 : -1, digits = 1 + fraction();
  switch (below(8)) {
  case 0:
    return sign * ldexp(digits, is_double ? below(2098) - 1074 : below(277) - 149);
  case 1:
    return sign * (1 + ldexp(fraction() - 0.5, -below(is_double ? 52 : 23)));
  case 2:
    return sign * below(400) * (below(2) ? M_PI_2 : 0.5);
  case 3:
    return (2 * fraction() - 1) * (is_double ? 1100 : 160);
  case 4:
    return sign * fraction();
  default:
    return sign * ldexp(digits, below(12) - 7);
  }
}

void make_arguments(int which, size_t n, void *x, void *y) {
  int is_double = which % 2;
  const double special[] = {0,
                            0.5,
                            1,
                            2,
                            3,
                            2.5,
                            INFINITY,
                            NAN,
                            is_double ? DBL_TRUE_MIN : FLT_TRUE_MIN,
                            is_double ? DBL_MIN : FLT_MIN,
                            is_double ? DBL_MAX : FLT_MAX};
  const size_t count = 2 * sizeof special / sizeof *special;
  state = which + 1;
  for (size_t i = 0; i < n; ++i) {
    size_t left = i % count, right = i / count;
    set(which, x, i, right < count ? (left % 2 ? -1 : 1) * special[left / 2] : random_number(is_double));
    set(which, y, i, right < count ? (right % 2 ? -1 : 1) * special[right / 2] : random_number(is_double));
  }
}

static double error_in_ulp(int is_double, long double exact, double result) {
  double rounded = is_double ? (double)exact : (float)exact;
  if (isnan(rounded) || isnan(result))
    return isnan(rounded) && isnan(result) ? 0 : INFINITY;
  if (!signbit(rounded) != !signbit(result) || (exact == 0 && result != 0))
    return INFINITY;
  if (isinf(rounded) || isinf(result))
    return rounded == result ? 0 : INFINITY;
  int least = is_double ? DBL_MIN_EXP - 1 : FLT_MIN_EXP - 1, exponent = exact == 0 ? least : ilogbl(exact);
  return ldexpl(fabsl(result - exact), (is_double ? 52 : 23) - (exponent > least ? exponent : least));
}

int is_within_bound(int which, size_t n, const void *x, const void *y, const void *results) {
  double worst = 0;
  size_t at = 0;
  for (size_t i = 0; i < n; ++i) {
    long double exact = functions[which].exact(get(which, x, i), get(which, y, i));
    double error = error_in_ulp(which % 2, exact, get(which, results, i));
    if (error > worst)
      worst = error, at = i;
  }
  // The reference is itself rounded, to 11 more bits than a double has.
  int is_good = worst <= functions[which].bound * 1.002;
  printf("%s%s %.2f ulp at (%a, %a): %a\n", is_good ? "" : "WRONG ", functions[which].name, worst, get(which, x, at),
         get(which, y, at), get(which, results, at));
  fflush(stdout);
  return is_good;
}

int are_same(int which, size_t n, const void *one, const void *other) {
  for (size_t i = 0; i < n; ++i) {
    double a = get(which, one, i), b = get(which, other, i);
    if (memcmp(&a, &b, sizeof a) != 0 && !(isnan(a) && isnan(b)))
      return 0;
  }
  return 1;
}
