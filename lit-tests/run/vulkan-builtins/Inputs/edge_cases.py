"""Every line of edge_cases.txt, to the bit, for each real type, as a scalar and as a lane of a vector."""

import itertools
import math
import sys
from collections import defaultdict
from pathlib import Path

from calls import expression, result_type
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

KEEPS_SUBNORMALS = sys.argv[2] == "cpu"
# OpenCL gives each of these the edge cases of the function without the prefix.
HALF_PREFIXED = ["cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"]

CLASSES = {
    "any": lambda v: True,
    "nan": math.isnan,
    "zero": lambda v: v == 0,
    "int": lambda v: v % 1 == 0 and abs(v) < 2**31,
    "below_one": lambda v: v < 1,
    # The rest have no negative member. A `-` before the name gives the negatives of their members.
    "positive": lambda v: v > 0,
    "finite": lambda v: math.isfinite(v) and math.copysign(1, v) > 0,
    "finite_nonzero": lambda v: 0 < v < math.inf,
    "tiny": lambda v: 0 < v <= 2**-54,
    "below_half": lambda v: 0 < v < 0.5,
    "fraction": lambda v: 0 < v < 1,
    "above_one": lambda v: v > 1,
    "whole": lambda v: v > 0 and v % 1 == 0,
    "fractional": lambda v: v > 0 and v % 1 > 0,
    "tie": lambda v: v > 0 and v % 1 == 0.5,
    "odd": lambda v: v > 0 and v % 2 == 1,
    "even": lambda v: v > 0 and v % 2 == 0,
    "not_odd": lambda v: v > 0 and v % 2 != 1,
    "odd_int": lambda v: 0 < v < 2**31 and v % 2 == 1,
    "even_int": lambda v: 0 < v < 2**31 and v % 2 == 0,
}


class Exact(Case):
    def accepts(self, result, expected):
        return repr(result) == repr(represent(expected, self.ty))


def values(ty):
    all_whole = 2.0 ** (PRECISION[ty] - 1)
    sizes = [
        0,
        SMALLEST_NORMAL[ty],
        2**-10,
        0.25,
        0.5,
        1 - spacing(0.5, ty),
        1,
        1 + spacing(1, ty),
        1.5,
        2,
        2.5,
        3,
        4,
        101,
    ]
    sizes += [
        all_whole - 1.5,
        all_whole - 0.5,
        all_whole + 1,
        2 * all_whole - 1,
        2 * all_whole + 2,
        largest(ty),
        math.inf,
    ]
    sizes += [spacing(0, ty), SMALLEST_NORMAL[ty] - spacing(0, ty)]
    sizes = [float(size) for size in sizes if KEEPS_SUBNORMALS or not is_subnormal(size, ty)]
    return [*sizes, *(-size for size in sizes), math.nan]


def members(operand, ty):
    """The `repr` of each of the values that an operand stands for, since that tells the zeros apart."""
    sign, name = -1 if operand.startswith("-") else 1, operand.lstrip("+-")
    if name in CLASSES:
        return [repr(value) for value in values(ty) if CLASSES[name](sign * value)]
    return [repr(sign * (largest(ty) if name == "largest" else float(name)))]


def prescribed(ty):
    """For each function, the result for each pair of operands that has one."""
    names = vars(math) | {"largest": largest(ty), "smallest": spacing(0, ty), "below_one": 1 - spacing(0.5, ty)}
    lines = [line for line in Path(__file__).with_suffix(".txt").read_text().splitlines() if line and line[0] != "#"]
    results = defaultdict(dict)
    for line in [line.replace("±", sign) for line in lines for sign in "+-"]:
        functions, operands, result = line.split(" : ")
        first, second, *_ = [*operands.split(", "), "2"]
        pairs = list(itertools.product(members(first, ty), members(second, ty)))
        assert pairs or (ty == "half" and "tiny" in line), f"no {ty} values for {line}"
        for x, y in pairs:
            value = eval(result, names | {"x": float(x), "y": float(y)})
            for function in functions.split():
                results[function][x, y] = value
    if ty == "float":
        return results | {f"half_{name}": results[name] for name in HALF_PREFIXED}
    return {name: table for name, table in results.items() if not name.startswith("half_")}


def group(ty, is_vector):
    cases = [
        Exact(expression(name, ty, is_vector), result_type(name, ty), lambda x, y, t=table: t.get((repr(x), repr(y))))
        for name, table in prescribed(ty).items()
        if not (is_vector and name == "normalize")
    ]
    return Group([ty] * 2, list(itertools.product(values(ty), repeat=2)), cases)


def constants(ty):
    """The optimiser works these out, and deletes the kernel if a step on the way is undefined."""
    literals = {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN", "2.0": "2"}
    cases = []
    for name, table in prescribed(ty).items():
        for x, y in [("inf", "2.0"), ("-inf", "2.0"), ("nan", "2.0"), ("2.0", "inf")]:
            if (x, y) in table:
                call = f"({{ {ty} x = {literals[x]}, y = {literals[y]}; {expression(name, ty)}; }})"
                cases += [Exact(call, result_type(name, ty), lambda _, result=table[x, y]: result)]
    return Group([ty], [[0]], cases)


def directions(ty):
    """`normalize` of vectors, whose lanes depend on each other."""

    def first_lane(x, y):
        if math.isnan(x) or math.isnan(y):
            return math.nan
        if x == 0 or (math.isinf(y) and not math.isinf(x)):
            return 0 * x
        return math.copysign(1, x) if math.isinf(x) and not math.isinf(y) else None

    vectors = [f"({ty}2)(x, y)", f"({ty}3)(x, 0, y)", f"({ty}4)(x, 0, y, 0)"]
    cases = [Exact(f"normalize({vector}).x", ty, first_lane) for vector in vectors]
    return Group([ty] * 2, list(itertools.product(values(ty), repeat=2)), cases)


groups = [each for ty in REALS for each in (group(ty, False), group(ty, True), directions(ty))]
check([*groups, constants("float"), constants("double")])
