"""Checks collectives.cl: collectives.py SOURCE FOLDER LEVEL [DEVICE]. With a device, the folder is compiled already."""

import array
import functools
import math
import operator
import random
import struct
import sys
from collections import defaultdict
from pathlib import Path

from kerfdev import vulkan

source, folder, level, *device = sys.argv[1:]
layout = Path(folder, "layout.json") if device else vulkan.build(Path(source), Path(folder), [level, "-cl-std=CL3.0"])


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


# Each takes the values of a sub-group's or a work-group's items, and the place of one of them.
def uniform(all, at):
    odd = [v & 1 for v in all]
    sums = [sum(all), min(all), max(v % 2**32 for v in all), sum(all[: at + 1]), min(all[:at], default=127)]
    others = [sum(all[:at]), max(all), all[0], all[-1 - at], min(all) > -90, max(all) > 80]
    return [*sums, *others, sum(odd), sum(odd[:at]), odd[at], sum(odd[: at + 1]), sum(all[at & ~1 :][:2])]


def full(all, at):
    return [all[at ^ 1], all[(at + 3) % len(all)], [*all, 0][at + 1], [0, 0, *all][at]]


def divergent(all, at):
    own = all[at]
    rounds = sum(v & 3 > round for round in range(own & 3) for v in all)
    elected = all[:at] == [v for v in all[:at] if v <= 0] if own > 0 else 7
    alike = [sum(v for v in all if v & mask == own & mask) for mask in (1, 3)]
    return [*alike, rounds, elected, functools.reduce(operator.xor, all)]


def whole_group(all, at):
    return [sum(all), min(all), sum(all[: at + 1]), max(all[:at], default=-(2**63)) >> 32, all[-1], 99 in all]


def bits(all, at):
    v = all[at]
    a, b = (v * factor % 2**32 for factor in (0x9E3779B9, 0x85EBCA6B))

    def dot(left, right):
        return sum(
            map(operator.mul, *(struct.unpack(f"4{c}", struct.pack("I", w)) for c, w in [(left, a), (right, b)]))
        )

    count, field = v >> 4 & 15, ((1 << (v >> 3 & 7)) - 1) << (v & 7)
    dots = [dot("b", "b"), dot("B", "b"), dot("B", "B"), min(dot("b", "b") + 2**31 - 10, 2**31 - 1)]
    inserted = (b & ~field | a << (v & 7) & field) & 0xFFFF
    return [*dots, signed(a >> (v & 15), count) if count else 0, inserted, int(f"{a:032b}"[::-1], 2)]


def check(host, rule, group):
    volume, chance = math.prod(group), random.Random(str(group))
    values = [chance.randint(-99, 99) for _ in range(2 * volume)]
    arguments = [vulkan.Buffer(bytes(128 * len(values))), vulkan.Buffer(array.array("i", values).tobytes())]
    out = array.array("i", host.launch(layout, rule.__name__, arguments, [group[0], 2 * group[1]], group).buffers[0])
    rows, teams = [list(out[32 * item : 32 * item + 32]) for item in range(len(values))], defaultdict(list)
    for item, row in enumerate(rows):
        teams[item // volume, 0 if rule is whole_group else row[0]].append(item)
    for items in teams.values():
        for at, item in enumerate(items):
            assert rule is whole_group or rows[item][1:3] == [at, len(items)], (group, item, rows[item][:3], len(items))
            expected = [signed(int(it)) for it in rule([values[each] for each in items], at)]
            assert rows[item][3 : 3 + len(expected)] == expected, (rule.__name__, group, item, rows[item][3:], expected)


with vulkan.Host(*device) as host:
    for rule in (uniform, divergent, whole_group, bits):
        for group in ([1, 1], [64, 1], [37, 1], [32, 3], [5, 6], [600, 1]):
            check(host, rule, group)
    check(host, full, [128, 1])
    try:
        host.launch(layout, "too_wide", [vulkan.Buffer(bytes(128))] * 2, [1])
    except vulkan.LaunchError as error:
        assert "it requires sub-groups of 256" in str(error), error
        print("all right")
