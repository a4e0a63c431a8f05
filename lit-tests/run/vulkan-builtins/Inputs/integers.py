"""Every integer builtin at every width, on all triples of some edge values and on random ones."""

import itertools
import random

from kerfdev.vulkan.expressions import INTEGERS, Case, Group, check, limits, width


def group(ty):
    bits, (low, high) = width(ty), limits(ty)
    mask, unsigned = (1 << bits) - 1, "u" + ty.removeprefix("u")

    def saturate(value):
        return min(max(value, low), high)

    references = {
        "min(x, y)": lambda x, y, z: min(x, y),
        "max(x, y)": lambda x, y, z: max(x, y),
        "clamp(x, y, z)": lambda x, y, z: min(max(x, y), z) if y <= z else None,
        "abs(x)": lambda x, y, z: abs(x),
        "abs_diff(x, y)": lambda x, y, z: abs(x - y),
        "hadd(x, y)": lambda x, y, z: (x + y) >> 1,
        "rhadd(x, y)": lambda x, y, z: (x + y + 1) >> 1,
        "clz(x)": lambda x, y, z: bits - (x & mask).bit_length(),
        "ctz(x)": lambda x, y, z: (x & -x).bit_length() - 1 if x else bits,
        "popcount(x)": lambda x, y, z: (x & mask).bit_count(),
        "add_sat(x, y)": lambda x, y, z: saturate(x + y),
        "sub_sat(x, y)": lambda x, y, z: saturate(x - y),
        "mad_sat(x, y, z)": lambda x, y, z: saturate(x * y + z),
        "mul_hi(x, y)": lambda x, y, z: x * y >> bits,
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "rotate(x, y)": lambda x, y, z: (x & mask) << y % bits | (x & mask) >> bits - y % bits,
        "bitselect(x, y, z)": lambda x, y, z: x & ~z | y & z,
        "select(x, y, z)": lambda x, y, z: y if z else x,
        f"select(({ty}2)x, ({ty}2)y, ({unsigned}2)(0, z)).y": lambda x, y, z: y if z >> bits - 1 & 1 else x,
        f"max(({ty}3)(z, z, x), y).z": lambda x, y, z: max(x, y),
    }
    if low < 0:
        references[f"any(({ty}3)(x, y, z))"] = lambda x, y, z: min(x, y, z) < 0
        references[f"all(({ty}3)(x, y, z))"] = lambda x, y, z: max(x, y, z) < 0
    cases = [Case(expression, ty, reference) for expression, reference in references.items()]
    if bits < 64:
        cases.append(Case(f"upsample(x, ({unsigned})y)", "long", lambda x, y, z: x << bits | y & mask))
    edges = [low, low + 1, -1, 0, 1, 2, 1 << bits // 2, high // 2 + 1, high - 1, high]
    draws = [[random.getrandbits(bits) >> random.choice([0, 0, bits // 2]) for _ in "xyz"] for _ in range(280)]
    return Group([ty] * 3, [*itertools.product(edges, repeat=3), *draws], cases)


random.seed(1)
check([group(ty) for ty in INTEGERS])
