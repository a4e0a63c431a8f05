// The GPU benchmark's kernels.
#include "elements.h"

#include <kerf/math.h>

#include "everyday/black_scholes.h"

KERF_KERNEL(float, call_price, float, float, float);
