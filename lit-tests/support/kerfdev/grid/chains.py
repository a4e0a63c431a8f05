"""Random chains of kernels, and an oracle that finds out by simulation whether fusing one is safe.

An index is one expression in both C and Python. It may use the element `i`, or `x` and `y`; the local id `l`, the group
`g`, the group size `S` and the global size `N`; the arguments `n`, `m` and `k`; and a table `d` of the input's values.
"""

import functools
import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import CodeType
from typing import Any

WORDS = 1024
UNITS = {"ushort": 1, "uint": 2, "uint2": 4, "uint4": 8}  # The oracle counts memory in pairs of bytes.
LANES = {"uint2": "xy", "uint4": "xyzw"}
TABLE = random.Random(0).choices(range(64), k=WORDS)

Point = tuple[int, int]
Touch = tuple[Point, Point, str, int, str]  # Work-item, group, buffer, unit, and how it is accessed.


@dataclass(frozen=True)
class Pattern:
    indices: tuple[str, ...]
    type: str = "uint"
    only_if: str = ""
    repeats: str = ""  # The bound of an inner loop over j.


def pattern(*indices: str, **rest: str) -> Pattern:
    return Pattern(indices, **rest)


# A family's patterns suit each other, give or take a barrier. With each family, how often a buffer has it.
FAMILIES_1D = [
    (10, [pattern("i")]),
    (3, [pattern("2 * i", "2 * i + 1"), pattern("i", type="uint2"), pattern("2 * i + j", repeats="2")]),
    (2, [pattern("i", type="uint4"), pattern("4 * i + j", repeats="4"), pattern("2 * i", "2 * i + 1", type="uint2")]),
    (1, [pattern("3 * i", "3 * i + 1", "3 * i + 2"), pattern("3 * i + 2 - j", repeats="3")]),
    (1, [pattern("i"), pattern("2 * i", "2 * i + 1", type="ushort")]),
    (1, [pattern("i + 1")]),
    (1, [pattern("i + k")]),
    (1, [pattern("n - 1 - i", only_if="i < n")]),
    (1, [pattern("i", "n + i", only_if="i < n")]),
    (1, [pattern("k * i + j", repeats="k")]),
    (1, [pattern("i / 6 * 8 + i % 6")]),
    (3, [pattern("i"), pattern("g * S + (S - 1 - l)"), pattern("g * S + (l + 1) % S")]),
    (2, [pattern("i"), pattern("i / k * k + i % k"), pattern("(i / (2 * k) * 2 + i / k % 2) * k + i % k")]),
    (2, [pattern("i"), pattern("g * 8 + l")]),
    (2, [pattern("i", "n + i")]),
    (1, [pattern("g", only_if="l == 0"), pattern("g"), pattern("i / S")]),
]
FAMILIES_2D = [
    (8, [pattern("y * n + x"), pattern("x + n * y")]),
    (2, [pattern("y * n + x", type="uint2"), pattern("2 * (y * n + x)", "2 * (y * n + x) + 1")]),
    (2, [pattern("x * m + y")]),
    (2, [pattern("y * N + x")]),
    (2, [pattern("y * (n + k) + x")]),
    (1, [pattern("(m - 1 - y) * n + x", only_if="y < m")]),
    (1, [pattern("(y + 1) * (n + 2) + x + 1")]),
]
STRAYS_1D = [
    *(pattern(index) for index in ["i / 2", "i ^ 1", "d[i]", "0", "l", "i + S", "i % 16", "2 * i", "i + d[i] % 2"]),
    *(pattern(index) for index in ["g * S + l + 1", "g * S + (l + 1) % 16", "i + N", "(i * 7) % 64", "i * k"]),
    pattern("i / k * 2 + i % k"),
    pattern("(i / (2 * k) * 2 + i / k % 3) * k + i % k"),
    pattern("i - 1", only_if="i > 0"),
    pattern("i", only_if="i % 2 == 0"),
    pattern("i", only_if="i < m"),
    pattern("i", only_if="d[i] > 20"),
    pattern("i", type="ushort"),
    pattern("k * i + j", repeats="k + 1"),
]
STRAYS_2D = [pattern(index) for index in ["x", "y", "y * n + x + 1", "(y + 1) * n + x", "y * m + x", "x + y"]]


@dataclass(frozen=True)
class Launch:
    size: tuple[int, int]
    groups: tuple[int, int]
    n: int
    m: int
    k: int


# The bounds lie below, at and beyond the range. The groups in x are a multiple of every coarsening factor used.
LAUNCHES = {
    1: [
        Launch((8, 1), (4, 1), 29, 18, 3),
        Launch((3, 1), (4, 1), 31, 40, 1),
        Launch((6, 1), (4, 1), 24, 7, 2),
        Launch((12, 1), (4, 1), 13, 22, 2),
    ],
    2: [Launch((4, 2), (4, 2), 13, 3, 3), Launch((1, 3), (4, 1), 19, 5, 1), Launch((2, 2), (4, 3), 3, 5, 2)],
}


# What a plan may say of its launches, how often it does, and how to make a launch keep that.
FACTS: dict[str, tuple[float, Callable[[Launch], Launch]]] = {
    "assume global_size(0) <= n": (0.2, lambda it: replace(it, n=max(it.n, it.size[0] * it.groups[0]))),
    "assume n <= global_size(0)": (0.15, lambda it: replace(it, n=min(it.n, it.size[0] * it.groups[0]))),
    "assume m <= n": (0.2, lambda it: replace(it, m=min(it.m, it.n))),
    "assume 1 <= k": (0.9, lambda it: it),
}


class Long(int):
    """An argument of 64 bits."""


@dataclass(frozen=True)
class Access:
    buffer: str
    pattern: Pattern
    form: str = "plain"  # Or, of a write: "either" branch, "sometimes" by the data, "atomic".


@dataclass(frozen=True)
class Stage:
    name: str
    dimensions: int
    walk: str  # "all", "if", "return" or "loop".
    bound: str
    type: str
    spelled_out: bool
    exchanges: bool  # Passes its value round the work-group through local memory.
    sums: bool  # Carries a sum through its loop, and stores it afterwards.
    reads: tuple[Access, ...]
    writes: tuple[Access, ...]
    salt: int
    requires_size: bool
    count_type: str  # Of n.

    @property
    def buffers(self) -> list[str]:
        return sorted({access.buffer for access in self.reads + self.writes} | ({"sums"} if self.sums else set()))

    def source(self) -> str:
        """The kernel, in the macros of dialects.h."""
        names, bounds = ("i", [self.bound]) if self.dimensions == 1 else ("xy", ["n", "m"])
        spell = "GROUP_ID({0}) * LOCAL_SIZE({0}) + LOCAL_ID({0})" if self.spelled_out else "GLOBAL_ID({0})"
        stride = "LOCAL_SIZE({0}) * NUM_GROUPS({0})" if self.spelled_out else "GLOBAL_SIZE({0})"
        size = LAUNCHES[self.dimensions][0].size
        attribute = f"REQUIRE{size} " if self.requires_size else ""
        parameters = [f"GLOBAL uint *{buffer}" for buffer in [*self.buffers, "d"]] + [
            f"{self.count_type} n",
            "int m",
            "int k",
        ]
        inside = " && ".join(f"{name} < {bound}" for name, bound in zip(names, bounds, strict=True))
        lines = [
            f"{attribute}KERNEL void {self.name}({', '.join(parameters)}) {{",
            "LOCAL uint ring[12];" * self.exchanges,
        ]
        lines.append(f"{self.type} l = LOCAL_ID(0), g = GROUP_ID(0), S = LOCAL_SIZE(0), N = {stride.format(0)};")
        lines.append(f"uint v = {self.salt}, sum = 0;")
        reads, writes = [read_text(each) for each in self.reads], [write_text(each) for each in self.writes]
        if self.walk == "loop":
            for d, (name, bound) in reversed(list(enumerate(zip(names, bounds, strict=True)))):
                lines.append(
                    f"for ({self.type} {name} = {spell.format(d)}; {name} < {bound}; {name} += {stride.format(d)})"
                )
            lines += ["{", f"v = {self.salt};", *reads, *writes, "sum += v;", "}"]
            lines.append(f"sums[{spell.format(0)}] = sum;" * self.sums)
            return "\n".join([*lines, "}"])
        lines += [f"{self.type} {name} = {spell.format(d)};" for d, name in enumerate(names)]
        guard = f"if ({inside})" if self.walk == "if" else ""
        lines += [f"if (!({inside})) return;" * (self.walk == "return"), guard, "{", *reads]
        if self.exchanges:
            lines += ["}", "ring[l] = v;", "BARRIER();", "v += 3 * ring[(l + 1) % S];", guard, "{"]
        return "\n".join([*lines, *writes, "}", "}"])

    def elements(self, launch: Launch, x: int, y: int) -> list[dict[str, int]]:
        """The values of i, or of x and y, that a work-item handles."""
        bounds = [getattr(launch, self.bound)] if self.dimensions == 1 else [launch.n, launch.m]
        axes = []
        for start, bound, size, groups in zip([x, y], bounds, launch.size, launch.groups, strict=False):
            last = {"all": start + 1, "loop": bound}.get(self.walk, min(start + 1, bound))
            axes.append(range(start, last, size * groups))
        return [
            dict(zip("i" if self.dimensions == 1 else "xy", each, strict=True)) for each in itertools.product(*axes)
        ]

    def trace(self, launch: Launch) -> Iterator[Touch]:
        """In each work-item's own order."""
        (width, height), (columns, rows) = launch.size, launch.groups
        for x, y in itertools.product(range(width * columns), range(height * rows)):
            who = (x, y), (x // width, y // height)
            names: dict[str, Any] = dict(
                l=x % width, g=x // width, S=width, N=width * columns, d=TABLE, n=launch.n, m=launch.m, k=launch.k
            )
            for element in self.elements(launch, x, y):
                for access in self.reads + self.writes:
                    what = "read" if any(access is read for read in self.reads) else access.form
                    yield from ((*who, access.buffer, unit, what) for unit in units(access.pattern, names | element))
            if self.sums:
                yield (*who, "sums", 2 * x, "plain")


@functools.cache
def compiled(expression: str) -> CodeType:
    return compile(expression.replace("/", "//"), "index", "eval")


def units(pattern: Pattern, names: dict[str, Any]) -> Iterator[int]:
    if pattern.only_if and not eval(compiled(pattern.only_if), names):
        return
    size = UNITS[pattern.type]
    for j in range(eval(compiled(pattern.repeats or "1"), names)):
        names["j"] = j
        for index in pattern.indices:
            start = size * eval(compiled(index), names)
            assert 0 <= start <= 2 * WORDS - size
            yield from range(start, start + size)


def statement(access: Access, for_place: Callable[[str], str]) -> str:
    pattern = access.pattern
    body = " ".join(for_place(f"((GLOBAL {pattern.type} *){access.buffer})[{index}]") for index in pattern.indices)
    loop = f"for (int j = 0; j < {pattern.repeats}; ++j)" if pattern.repeats else ""
    return f"{f'if ({pattern.only_if})' if pattern.only_if else ''} {loop} {{ {body} }}"


def read_text(access: Access) -> str:
    type = access.pattern.type
    parts = [f"e.{lane}" for lane in LANES.get(type, "")] or ["e"]
    return statement(access, lambda place: f"{{ {type} e = {place}; {' '.join(f'v = 31 * v + {p};' for p in parts)} }}")


def write_text(access: Access) -> str:
    type = access.pattern.type
    parts = [f"e.{lane}" for lane in LANES.get(type, "")] or ["e"]

    def assign(factor: int) -> str:
        fill = " ".join(f"{part} = v = {factor} * v + 1;" for part in parts)
        return statement(access, lambda place: f"{{ {type} e; {fill} {place} = e; }}")

    if access.form == "atomic":
        return statement(access, lambda place: f"ATOMIC_ADD(&{place}, v);")
    branches = {
        "either": f"if (v & 4) {{ {assign(5)} }} else {{ {assign(9)} }}",
        "sometimes": f"if (v & 4) {{ {assign(5)} }}",
    }
    return branches.get(access.form, assign(5))


@dataclass(frozen=True)
class Chain:
    name: str
    stages: tuple[Stage, ...]
    temps: tuple[str, ...]
    coarsening: int
    has_block: bool
    facts: tuple[str, ...]

    @property
    def launches(self) -> list[Launch]:
        launches = LAUNCHES[self.stages[0].dimensions]
        if self.has_block or any(stage.requires_size for stage in self.stages):
            launches = [replace(each, size=launches[0].size) for each in launches]
        for fact in self.facts:
            launches = [FACTS[fact][1](each) for each in launches]
        return launches

    @staticmethod
    def arguments(stage: Stage) -> list[str]:
        return [*stage.buffers, "d", "n", "m", "k"]

    @property
    def parameters(self) -> list[str]:
        names = dict.fromkeys(name for stage in self.stages for name in self.arguments(stage))
        return [name for name in names if name not in self.temps]

    def plan(self) -> str:
        items = [f"{stage.name}({', '.join(self.arguments(stage))})" for stage in self.stages]
        items += [f"temp {temp}" for temp in self.temps] + list(self.facts)
        items += ["block {}, {}".format(*self.launches[0].size)] * self.has_block
        return f"{self.name} = {'; '.join(items)}; coarsen {self.coarsening}"

    def verdict(self) -> str:
        """ "safe", "unsafe", or "racy" if a stage races with itself."""
        verdicts = {self.judge(launch) for launch in self.launches}
        return next(verdict for verdict in ["racy", "unsafe", "safe"] if verdict in verdicts)

    def judge(self, launch: Launch) -> str:
        """Safe means that data passes between stages only within a work-group, and through a temporary only within a
        work-item, which has surely written it before."""
        history: dict[tuple[str, int], list[tuple[int, Point, Point, str]]] = defaultdict(list)
        verdict = "safe"
        for number, stage in enumerate(self.stages):
            for item, group, buffer, unit, what in stage.trace(launch):
                earlier = history[buffer, unit]
                for other_number, other_item, other_group, other in earlier:
                    if other_item == item or what == other == "read":
                        continue
                    if other_number == number and not what == other == "atomic":
                        return "racy"
                    if buffer in self.temps or (other_number != number and other_group != group):
                        verdict = "unsafe"
                is_written = any(other in ("plain", "either") for *_, other in earlier)
                if buffer in self.temps and what in ("read", "atomic") and not is_written:
                    verdict = "unsafe"
                earlier.append((number, item, group, what))
        return verdict


def draw(name: str, rng: random.Random) -> Chain:
    dimensions = rng.choice([1, 1, 1, 2])
    weighted, strays = (FAMILIES_1D, STRAYS_1D) if dimensions == 1 else (FAMILIES_2D, STRAYS_2D)
    weights, families = zip(*weighted, strict=True)
    homes: dict[str, list[Pattern]] = defaultdict(lambda: rng.choices(families, weights)[0])

    def access(buffer: str, form: str = "plain") -> Access:
        choices = rng.choice([strays, rng.choice(families)]) if rng.random() < 0.1 else homes[buffer]
        chosen = rng.choice(choices)
        return Access(buffer, chosen, "plain" if form == "atomic" and chosen.type != "uint" else form)

    walks = {"all": ["all"], "guarded": ["if", "return"], "loop": ["loop"]}[
        rng.choice(["all", "guarded", "guarded", "loop"])
    ]
    stages, requires_size = [], rng.random() < 0.15
    for number in range(rng.choice([2, 2, 3, 3, 4])):
        walk = rng.choice(["all", "if", "return", "loop"] if rng.random() < 0.08 else walks)
        sources = [number] + [rng.randrange(number + 2)] * (rng.random() < 0.3)
        targets = [number + 1] + [rng.randrange(number + 1)] * (rng.random() < 0.15)
        form = rng.choices(["plain", "either", "sometimes", "atomic"], [40, 6, 3, 1])[0]
        if form == "sometimes" and len(set(sources)) < len(sources):
            form = "either"  # Two reads of one element decide the branch. kerf sees that, and the oracle does not.
        stage = Stage(
            name=f"{name}_{number}",
            dimensions=dimensions,
            walk=walk,
            bound="m" if rng.random() < 0.07 else "n",
            type=rng.choice(["int", "int", "uint", "size_t"]),
            spelled_out=rng.random() < 0.4,
            exchanges=dimensions == 1 and walk in ("all", "if") and rng.random() < 0.15,
            sums=dimensions == 1 and walk == "loop" and rng.random() < 0.2,
            reads=tuple(access(f"b{source}") for source in sources),
            writes=tuple(access(f"b{target}", form) for target in targets),
            salt=rng.randrange(1000),
            requires_size=requires_size and rng.random() < 0.7,
            count_type="long" if rng.random() < 0.1 else "int",
        )
        stages.append(stage)
    temps = tuple(f"b{number}" for number in range(1, len(stages)) if rng.random() < 0.5)
    facts = tuple(fact for fact, (share, _) in FACTS.items() if rng.random() < share)
    return Chain(name, tuple(stages), temps, rng.choice([1, 1, 2, 4]), rng.random() < 0.3, facts)


def chain(seed: int) -> tuple[Chain, bool]:
    """The chain with this number, and whether it is safe. Its stages do not race with themselves."""
    rng = random.Random(seed)
    while True:
        candidate = draw(f"chain{seed}", rng)
        if (verdict := candidate.verdict()) != "racy":
            return candidate, verdict == "safe"
