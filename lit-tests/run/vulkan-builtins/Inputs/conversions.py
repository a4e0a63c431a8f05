"""Every scalar conversion in every rounding mode, against exact rational arithmetic."""

import math
import random
from fractions import Fraction

from kerfdev.vulkan.expressions import FORMATS, INTEGERS, REALS, SMALLEST_NORMAL, Case, Group, check, limits, represent

ROUNDINGS = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}
PRECISION = {"half": 11, "float": 24, "double": 53}
LARGEST = {"half": 65504.0, "float": float.fromhex("0x1.fffffep127"), "double": float.fromhex("0x1.fffffffffffffp1023")}


def to_integer(ty, rounding, saturate):
    low, high = limits(ty)

    def reference(x):
        if isinstance(x, int):
            return min(max(x, low), high) if saturate else x
        whole = ROUNDINGS[rounding or "_rtz"](x) if math.isfinite(x) else x
        if low <= whole <= high:
            return whole
        return None if not saturate else 0 if math.isnan(x) else low if whole < low else high

    return Case(f"convert_{ty}{'_sat' * saturate}{rounding}(x)", ty, reference)


def to_real(ty, rounding):
    def reference(x):
        if x == 0 or not math.isfinite(x):
            return x
        exponent = abs(x).bit_length() if isinstance(x, int) else math.frexp(max(abs(x), SMALLEST_NORMAL[ty]))[1]
        ulp = Fraction(2) ** (exponent - PRECISION[ty])
        rounded = ROUNDINGS[rounding or "_rte"](Fraction(x) / ulp) * ulp
        if abs(rounded) <= LARGEST[ty]:
            return float(rounded)
        toward_zero = rounding in ("_rtz", "_rtn" if x > 0 else "_rtp")
        return math.copysign(LARGEST[ty] if toward_zero else math.inf, x)

    return Case(f"convert_{ty}{rounding}(x)", ty, reference, may_flush=ty != "half")


def inputs(ty):
    """Powers of two, their neighbours, and the ties of each narrower type."""
    if ty in INTEGERS:
        near = [
            (1 << n) + (k << n >> p) + d for n in range(65) for p in (11, 24, 53) for k in (0, 1, 3) for d in (-1, 0, 1)
        ]
    else:
        exponents = [*range(-27, 18), 24, 31, 32, 63, 64, 127, 128]
        steps = [0, 2**-11, 3 * 2**-11, 2**-24, -(2**-12), -(2**-24), 0.25, 0.5, 0.75, random.random()]
        near = [2.0**n * (1 + step + d) for n in exponents for step in steps for d in (0, 2**-40)] + [0, math.inf]
    values = sorted({represent(sign * value, ty) for value in near for sign in (1, -1)})
    return [[value] for value in values + [math.nan] * (ty in REALS)]


def group(source):
    modes = ["", *ROUNDINGS]
    integer_modes = modes if source in REALS else ["", "_rtp"]
    cases = [to_integer(ty, mode, saturate) for ty in INTEGERS for mode in integer_modes for saturate in (False, True)]
    cases += [to_real(ty, mode) for ty in REALS for mode in modes]
    vector = to_integer("uchar", "_rte", True)
    cases += [Case(f"convert_uchar8_sat_rte(({source}8)(({source}4)0, ({source}4)x)).s5", "uchar", vector.reference)]
    return Group([source], inputs(source), cases)


random.seed(1)
check([group(source) for source in FORMATS])
