"""Exact math, and the common, relational and geometric builtins, of each real type. accuracy.py has the other math."""

import itertools
import math
import random
from fractions import Fraction

from kerfdev.vulkan.expressions import REALS, Case, Group, check, represent

EXPONENT_RANGE = {"half": 13, "float": 120, "double": 1000}


def wide(ty):
    """Wide vectors of long functions run in a loop over the lanes."""
    case = Case(f"sin(({ty}16)(({ty}8)y, ({ty}4)y, y, x, y, y)).sd", ty, lambda x, y: math.sin(x), 5)
    return Group([ty] * 2, [(random.uniform(-9, 9), random.uniform(-9, 9)) for _ in range(64)], [case])


def extreme_powers():
    """Results far beyond the range of doubles."""
    bases = [sign * x for x in (1e-300, 0.5, 1 - 2**-20, 1 + 2**-20, 2, 1e300) for sign in (1, -1)]
    rows = list(itertools.product(bases, [2**31 - 1, 2 - 2**31, 2**40 + 1, -(2**40) - 0.5, 1e300]))

    def power(x, y):
        if x < 0 and y % 1:
            return math.nan
        return math.copysign(math.inf if (abs(x) > 1) == (y > 0) else 0, x if y % 2 else 1)

    cases = [
        Case("pow(x, y)", "double", power),
        Case("powr(x, y)", "double", lambda x, y: power(x, y) if x > 0 else math.nan),
    ]
    cases += [Case("pown(x, (int)y)", "double", lambda x, y: power(x, y) if abs(y) < 2**31 else None)]
    return Group(["double"] * 2, rows, cases)


def extreme_quotients(ty):
    """Vulkan bounds the error only while the divisor's reciprocal is a normal number."""
    top = 2.0 ** {"half": 15, "float": 127, "double": 1023}[ty]
    rows = list(itertools.product([1.1 * top, -1.9 * top, 0.3 * top, 5], repeat=2))
    cases = [Case("x / y", ty, lambda x, y: x / y, 3), Case("sqrt(fabs(x))", ty, lambda x, y: math.sqrt(abs(x)), 3)]
    return Group([ty] * 2, rows, cases)


def whole(rounding):
    return lambda x, y: math.copysign(rounding(x), x) if math.isfinite(x) else x


def without_nan(choose):
    return lambda x, y: y if math.isnan(x) else x if math.isnan(y) else choose(x, y)


def exact(ty):
    """These have one right answer, special values included."""
    mask = {"half": "short", "float": "int", "double": "long"}[ty]
    below_one = 1 - 2.0 ** -{"half": 11, "float": 24, "double": 53}[ty]
    reals = {
        "floor(x)": whole(math.floor),
        "ceil(x)": whole(math.ceil),
        "trunc(x)": whole(math.trunc),
        "rint(x)": whole(round),
        "round(x)": whole(lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2))),
        "fmin(x, y)": without_nan(min),
        f"fmax(({ty}4)(y, y, x, y), y).z": without_nan(max),
        "maxmag(x, y)": without_nan(lambda x, y: max(x, y, key=lambda v: (abs(v), v))),
        "fdim(x, y)": lambda x, y: 0 if x <= y else x - y,
        "copysign(x, y)": lambda x, y: None if math.isnan(y) else math.copysign(x, y),
        "sign(x)": lambda x, y: (x > 0) - (x < 0),
        "step(x, y)": lambda x, y: not y < x,
        "ldexp(x, -7)": lambda x, y: x / 128,
        "ldexp(x, INT_MAX)": lambda x, y: x and x * math.inf,
        f"({{ {ty} w; fract(x, &w); }})": lambda x, y: 0 if math.isinf(x) else min(x % 1, below_one),
        f"({{ {ty}3 w; modf(({ty}3)(y, y, x), &w); w.z; }})": lambda x, y: math.modf(x)[1],
        "({ int e; frexp(x, &e); })": lambda x, y: math.frexp(x)[0],
    }
    integers = {
        f"({{ int2 e; frexp(({ty}2)(y, x), &e); e.y; }})": lambda x, y: math.frexp(x)[1],
        "isless(x, y)": lambda x, y: x < y,
        f"isless(({ty}2)(y, x), ({ty}2)y).y": lambda x, y: -(x < y),
        f"signbit(({ty}2)(y, x)).y": lambda x, y: None if math.isnan(x) else -(math.copysign(1, x) < 0),
        "isnan(x)": lambda x, y: math.isnan(x),
        "isinf(x)": lambda x, y: math.isinf(x),
        "isunordered(x, y)": lambda x, y: math.isnan(x) or math.isnan(y),
        "islessgreater(x, y)": lambda x, y: x < y or x > y,
    }
    cases = [Case(expression, ty, reference) for expression, reference in reals.items()]
    cases += [Case(expression, mask, reference) for expression, reference in integers.items()]
    values = [0.0, 2.0**-13, below_one / 2, 0.5, 1.0, 1.5, 2.5, 1023.5, 2.0 ** EXPONENT_RANGE[ty], math.inf]
    return Group([ty] * 2, list(itertools.product([*values, *(-v for v in values), math.nan], repeat=2)), cases)


def geometric(ty):
    """The squares of these coordinates may overflow or underflow."""
    v = f"({ty}3)(x, y, z)"
    cases = [
        Case(f"length({v})", ty, math.hypot, 4),
        Case(f"distance({v}, ({ty}3)(x, 0, 0))", ty, lambda x, y, z: math.hypot(y, z), 4),
        Case(f"normalize({v}).y", ty, lambda x, y, z: y and y / math.hypot(x, y, z), 5),
        Case(f"normalize(({ty}2)(x, -INFINITY)).y", ty, lambda x, y, z: -1),
        Case(f"dot(({ty}4)(x, y, z, x), ({ty}4)(0, 0, 2, 0))", ty, lambda x, y, z: 2 * z),
        Case(f"cross({v}, ({ty}3)(0, 0, 1)).y", ty, lambda x, y, z: -x),
    ]
    scales = [0, 1, 2.0 ** (EXPONENT_RANGE[ty] - 2), 2.0 ** (2 - EXPONENT_RANGE[ty])]
    rows = [[represent(random.uniform(1, 4) * scale, ty) for _ in "xyz"] for scale in scales for _ in range(16)]
    return Group([ty] * 3, rows, cases)


def fast():
    """`half_` functions have a bound of 8192 ulp. `native_` ones have none, but meet it away from their zeros."""
    functions = {
        name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "sqrt")
    }
    functions |= {"exp10": lambda x: 10**x, "recip": lambda x: 1 / x, "rsqrt": lambda x: x**-0.5}
    cases = []
    for prefix in ("half", "native"):
        cases += [Case(f"{prefix}_{name}(x)", "float", lambda x, y, f=f: f(x), 8192) for name, f in functions.items()]
        cases += [Case(f"{prefix}_powr(x, y)", "float", math.pow, 8192)]
        cases += [Case(f"{prefix}_divide(x, y)", "float", lambda x, y: x / y, 8192)]
    return Group(["float"] * 2, [(random.uniform(0.2, 0.8), random.uniform(1, 9)) for _ in range(256)], cases)


random.seed(1)
check([group(ty) for ty in REALS for group in (wide, exact, geometric, extreme_quotients)] + [extreme_powers(), fast()])
