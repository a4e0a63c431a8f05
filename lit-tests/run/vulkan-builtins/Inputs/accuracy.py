"""Each math builtin within OpenCL's bound on its error, over the whole range of each real type.

usage: accuracy.py FOLDER TRIPLE|cpu ROWS     On the CPU, subnormal operands and results count too.
"""

import ctypes
import math
import random
import sys
from fractions import Fraction
from pathlib import Path

from calls import expression, result_type
from kerfdev.toolchain import llvm_tool, run
from kerfdev.vulkan.expressions import (
    PRECISION,
    REALS,
    SMALLEST_NORMAL,
    Case,
    Group,
    check,
    is_subnormal,
    largest,
    represent,
    spacing,
)

OUT, KEEPS_SUBNORMALS, ROWS = Path(sys.argv[1]), sys.argv[2] == "cpu", int(sys.argv[3])

# The bounds in ulp, for float and double and then for half. OpenCL has none for lgamma, so it is tried apart.
BOUNDS = {
    "acos acosh asin asinh cos cosh cospi hypot sin sincos sincos.second sinh sinpi": (4, 2),
    "acospi asinpi atan atanh atanpi tan tanh": (5, 2),
    "atan2 atan2pi tanpi": (6, 2),
    "cbrt log1p degrees radians": (2, 2),
    "erf erfc pow pown powr rootn tgamma": (16, 4),
    "exp exp2 exp10 expm1 log log2 log10": (3, 2),
    "rsqrt": (2, 1),
    "sqrt": (3, 1.5),
    "ldexp fdim": (0.5, 0.5),
    "fmod remainder remquo remquo.second frexp frexp.second ilogb logb lgamma_r.second": (0, 0),
}
HALF_PREFIXED = ["exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sqrt"]


def quotient(x, y):
    """The sign and the low seven bits."""
    whole = round(Fraction(x) / Fraction(y))
    return abs(whole) % 128 * (1 if whole > 0 else -1)


IN_PYTHON = {
    "frexp": lambda x, y: math.frexp(x)[0],
    "frexp.second": lambda x, y: math.frexp(x)[1],
    "fdim": lambda x, y: max(x - y, 0),
    "ilogb": lambda x, y: math.frexp(x)[1] - 1,
    "remquo.second": quotient,
    "lgamma_r.second": lambda x, y: 1 if x > 0 else 0 if x.is_integer() else (-1) ** (math.floor(x) % 2),
}
OUT.mkdir(parents=True, exist_ok=True)
REFERENCE = Path(__file__).with_name("reference.c")
run(llvm_tool("clang"), "-w", "-shared", "-fPIC", REFERENCE, "-lm", "-o", OUT / "reference.so")
C_LIBRARY = ctypes.CDLL(OUT / "reference.so")


def reference(name):
    if name in IN_PYTHON:
        return IN_PYTHON[name]
    name = {"sincos": "sin", "sincos.second": "cos", "remquo": "remainder"}.get(name, name.removeprefix("half_"))
    function = getattr(C_LIBRARY, f"cl_{name}", None) or getattr(C_LIBRARY, f"{name}l")
    function.restype, function.argtypes = ctypes.c_longdouble, [ctypes.c_longdouble] * 2
    # The edge cases have the poles, where the sign matters.
    return lambda x, y: None if name == "tanpi" and x % 1 == 0.5 else function(x, y)


class Bounded(Case):
    """Measures the error from the unrounded result, as OpenCL does."""

    def accepts(self, result, expected):
        if self.ty == "int" or not math.isfinite(expected):
            return super().accepts(result, expected)
        if (
            self.may_flush
            and result == 0
            and abs(expected) < SMALLEST_NORMAL[self.ty] + self.ulps * spacing(0, self.ty)
        ):
            return True
        if math.isinf(result):
            return math.copysign(1, result) * expected >= largest(self.ty)
        return abs(result - expected) <= self.ulps * spacing(expected, self.ty)


def draw(ty):
    """Operands of every size, and those whose results are near a zero, a pole or an end of the range."""
    top, digits = math.log2(largest(ty)), PRECISION[ty]
    size = random.choice(
        [
            2 ** random.uniform(-top - digits, top - 0.01),
            2 ** random.uniform(-digits, digits),
            SMALLEST_NORMAL[ty] * 2 ** random.uniform(-digits, digits),
            largest(ty) / 2 ** random.uniform(0, 3),
            random.uniform(0, random.choice([1, 4, 12, 45, 190])),
            random.randint(1, random.choice([2, 50, 190])) / 2
            + random.uniform(-1, 1) * 2 ** -random.uniform(0, digits),
            random.uniform(top - 3, top + digits + 1) * random.choice([1, math.log(2), math.log10(2)]),
            math.sqrt(random.uniform(top - 6, top + digits) * math.log(2)),
            random.randint(1, 12),
        ]
    )
    value = represent(random.choice([size, -size]), ty)
    return value if value and (KEEPS_SUBNORMALS or not is_subnormal(value, ty)) else draw(ty)


def row(ty):
    """A quarter of the rows have a power anywhere in the range, and some just outside."""
    x, top = draw(ty), math.log2(largest(ty))
    if random.random() < 0.75 or abs(x) == 1:
        return x, draw(ty)
    exponent = random.choice([random.uniform(-top, top + 2), -top - random.uniform(-3, PRECISION[ty])])
    y = represent(random.choice([float, round])(exponent / math.log2(abs(x))), ty)
    return (x, y) if y and math.isfinite(y) else row(ty)


def group(ty):
    bounds = {name: pair[ty == "half"] for names, pair in BOUNDS.items() for name in names.split()}
    if ty == "float":
        bounds |= {f"half_{name}": 8192 for name in HALF_PREFIXED}
    cases = [
        Bounded(expression(name, ty), result_type(name, ty), reference(name), ulps, not KEEPS_SUBNORMALS)
        for name, ulps in bounds.items()
    ]
    # Near its zeros on the negative axis, lgamma has only absolute accuracy.
    lgamma = reference("lgamma")
    cases += [Bounded("lgamma(x)", ty, lambda x, y: lgamma(x, y) if x > -1 else None, 16)]
    return Group([ty] * 2, [row(ty) for _ in range(ROWS)], cases)


random.seed(1)
check([group(ty) for ty in REALS])
