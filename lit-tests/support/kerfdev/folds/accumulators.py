"""Random accumulators in C: folds in many spellings, and near misses that are none.

Float amounts are small whole numbers or halves, so that a sum has the same bits in any order.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

INTEGERS = ["uint8_t", "int16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
UNSIGNED = ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]
FLOATS = ["float", "double"]
INPUT_TYPES = ["uint8_t", "int16_t", "int32_t", "uint64_t", "float", "float", "double"]


@dataclass
class Accumulator:
    name: str
    inputs: list[str]
    is_fold: bool = True
    members: list[str] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    comparisons: list[str] = field(default_factory=list)

    def source(self) -> str:
        """The reduction, and for a CPU the functions `plain_NAME`, `launch_NAME` and `same_NAME`."""
        name, data, body = self.name, f"{self.name}_data", "\n  ".join(self.statements)
        specials = [("k->", "const limits *k", "KERF_PARAMS(limits)", "k")]
        specials += [(f"at_{axis}", f"uint32_t at_{axis}", f"KERF_{axis.upper()}", axis) for axis in "xy"]
        used = [each[1:] for each in specials if each[0] in body]
        inputs = [(f"{ty} v{i}", ty, f"(({ty} *)in[{i}])[y * w + x]") for i, ty in enumerate(self.inputs)]
        params, marks, arguments = (", ".join(column) for column in zip(*inputs, *used, strict=True))
        arrays = ", ".join(f"({ty} *)in[{i}]" for i, ty in enumerate(self.inputs))
        launch = f"kerf_reduce_with({name}, k" if "k->" in body else f"kerf_reduce({name}"
        initializer = f", KERF_INITIALIZER(start_{name})" if self.starts else ""
        return f"""
typedef struct {{ {" ".join(self.members)} }} {data};
static void start_{name}({data} *s) {{ {" ".join(self.starts)} }}
static void add_{name}({data} *s, {params}) {{
  {body}
}}
KERF_REDUCTION({data}, {name}, KERF_ACCUMULATOR(add_{name}, {marks}){initializer});
#if !KERF_ON_GPU_
void plain_{name}({data} *s, size_t w, size_t h, void **in, const limits *k) {{
  __builtin_memset(s, 0, sizeof *s);
  start_{name}(s);
  for (size_t y = 0; y < h; ++y)
    for (size_t x = 0; x < w; ++x)
      add_{name}(s, {arguments});
}}
void launch_{name}({data} *s, size_t w, size_t h, void **in, const limits *k) {{
  {launch}, kerf_2d(w, h), s, {arrays});
}}
int same_{name}({data} *s, {data} *t) {{ {" ".join(self.comparisons)} return 1; }}
#endif
"""


PRELUDE = """#include <kerf.h>
#include <stdbool.h>
typedef struct { int low, high; } limits;
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define EQUAL(a, b) ((a) == (b) || ((a) != (a) && (b) != (b)))
#define SIGN(a) !!__builtin_signbit((double)(a))
#define IDENTICAL(a, b) (EQUAL(a, b) && ((a) != 0 || SIGN(a) == SIGN(b)))
"""


class Writer:
    """Adds fields to one accumulator, each with the statement that updates it."""

    def __init__(self, name: str, rng: random.Random) -> None:
        self.rng = rng
        self.made = Accumulator(name, [rng.choice(INPUT_TYPES) for _ in range(rng.choice([1, 1, 2, 3]))])
        self.entries = 0  # Of the table that the next fields are in, or 0 for lone fields.
        self.index = ""

    def whole(self) -> str:
        """An int from -255 to 255."""
        number = self.rng.randrange(len(self.made.inputs))
        v = f"v{number}"
        if self.made.inputs[number] in FLOATS:
            return self.rng.choice([f"({v} > 1)", f"({v} < 0 ? 3 : {v} > 2 ? -2 : 1)", f"(({v} > 0) + 2 * ({v} < 3))"])
        forms = [f"(int)({v} % 7)", f"(int)({v} & 255)", f"(int)({v} >> 3 & 15)", f"((int8_t){v} / 2)", f"({v} > 9)"]
        return self.rng.choice([*forms, "(int)(at_x % 5)", "(int)((at_x ^ at_y) & 3)"])

    def real(self) -> str:
        """A float from -8 to 8, an infinity or a NaN."""
        reals = [f"v{i}" for i, ty in enumerate(self.made.inputs) if ty in FLOATS]
        if not reals:
            return f"(float)({self.whole()} % 8)"
        v = self.rng.choice(reals)
        return self.rng.choice([v, v, v, f"-{v}", f"({v} * 0.5)", f"__builtin_fabs({v})", f"({v} - 1)"])

    def value(self, ty: str) -> str:
        return self.real() if ty in FLOATS else self.whole()

    def condition(self) -> str:
        v = f"v{self.rng.randrange(len(self.made.inputs))}"
        simple = [f"{v} > 2", f"{v} != 0", f"{v} < k->high", f"{self.whole()} & 1", "at_x % 3 == 1"]
        first, second = self.rng.sample(simple, 2)
        return self.rng.choice([first, first, first, f"({first}) && ({second})", f"({first}) || ({second})"])

    def add_field(self, ty: str, start: str | None, compare: str = "IDENTICAL") -> str:
        """Returns the field as the accumulator spells it."""
        name = f"f{len(self.made.members)}"
        self.made.members.append(f"{ty} {name}[{self.entries}];" if self.entries else f"{ty} {name};")
        each, one = (f"for (int i = 0; i < {self.entries}; ++i) ", f"{name}[i]") if self.entries else ("", name)
        if start is not None:
            self.made.starts.append(f"{each}s->{one} = {start};")
        self.made.comparisons.append(f"{each}if (!{compare}(s->{one}, t->{one})) return 0;")
        return f"s->{name}[{self.index}]" if self.entries else f"s->{name}"

    def sum(self) -> str:
        ty = self.rng.choice([*UNSIGNED, "int32_t", "int64_t", *FLOATS, *FLOATS])
        f, e, other = self.add_field(ty, self.rng.choice([None, None, "0", "5", "100"])), self.value(ty), self.value(ty)
        forms = [
            f"{f} += {e};",
            f"{f} -= {e};",
            f"{f} = {e} + {f};",
            f"++{f};",
            f"{f}--;",
            f"{f} = {f} + {e} - {other};",
        ]
        forms += [f"if ({self.condition()}) {f} += {e}; else {f} -= {other};", f"{f} += {self.condition()};"]
        forms += [f"{f} = {self.condition()} ? {f} + {e} : {f};", f"for (int i = {self.whole()} & 3; i; --i) {f} += i;"]
        square = f"{e} * {e}" if ty in FLOATS and "0.5" not in e else f"{e} * 3"
        return self.rng.choice([*forms, f"{f} += {square};"])

    def product(self) -> str:
        if self.rng.random() < 0.5:
            f = self.add_field(self.rng.choice(["uint32_t", "uint64_t", "uint8_t"]), self.rng.choice(["1", "3"]))
            return self.rng.choice([f"{f} *= {self.whole()} | 1;", f"{f} = (2 * {self.whole()} + 1) * {f};"])
        f = self.add_field(self.rng.choice(FLOATS), self.rng.choice(["1", "-3"]))
        return self.rng.choice([f"{f} *= {self.condition()} ? -1 : 1;", f"if ({self.condition()}) {f} = -{f};"])

    def bits(self) -> str:
        ty, operator = self.rng.choice(UNSIGNED), self.rng.choice("&|^")
        f = self.add_field(ty, "-1" if operator == "&" else self.rng.choice([None, "6"]))
        bit = f"(1u << ({self.whole()} & 31))"
        return f"{f} &= ~{bit};" if operator == "&" else f"{f} {operator}= {self.rng.choice([bit, self.whole()])};"

    def flag(self) -> str:
        ty, c, is_all = self.rng.choice(["bool", "int32_t"]), f"({self.condition()})", self.rng.random() < 0.4
        f = self.add_field(ty, "1" if is_all else None)
        if is_all:
            return self.rng.choice([f"{f} = {f} && {c};", f"{f} &= !!{c};", f"if (!{c}) {f} = 0;"])
        forms = [f"{f} = {f} || {c};", f"{f} = {c} || {f};", f"{f} |= !!{c};", f"if ({c}) {f} = 1;"]
        return self.rng.choice([*forms, f"if ({c}) {f} = !{f};"])

    def contest(self, compare: str = "IDENTICAL") -> tuple[str, str, str, str]:
        """A key field, a statement that declares the candidate `c`, the operator by which it wins, and the type."""
        ty, least = self.rng.choice([*INTEGERS, *FLOATS, *FLOATS, *FLOATS]), self.rng.random() < 0.5
        far = ("__builtin_inf()" if least else "-__builtin_inf()") if ty in FLOATS else "127" if least else "0"
        key = self.add_field(ty, self.rng.choice([far, far, "2", None]), compare)
        return key, f"{ty} c = {self.value(ty)};", "<" if least else ">", ty

    def extreme(self) -> str:
        if self.rng.random() < 0.15:
            ty, function = self.rng.choice(FLOATS), self.rng.choice(["fmin", "fmax"])
            f = self.add_field(ty, self.rng.choice([None, "3"]), "EQUAL")  # C leaves the sign of a zero open.
            return f"{f} = __builtin_{function}{'f' * (ty == 'float')}({f}, {self.real()});"
        f, declare, wins, _ = self.contest()
        macro, loses = ("MIN", ">") if wins == "<" else ("MAX", "<")
        forms = [f"if (c {wins} {f}) {f} = c;", f"if (c {wins}= {f}) {f} = c;", f"if ({f} {loses} c) {f} = c;"]
        forms += [f"{f} = {macro}({f}, c);", f"{f} = {macro}(c, {f});", f"if (!(c {loses}= {f})) {f} = c;"]
        forms += [f"if (c {wins} {f} && ({self.condition()})) {f} = c;"]
        forms += [f"{f} = {macro}(c, {f}); c = c + 1; {f} = {macro}(c, {f});"]
        return f"{{ {declare} {self.rng.choice(forms)} }}"

    def payloads(self) -> list[tuple[str, str]]:
        choices = [("uint32_t", "at_x"), ("uint64_t", "at_x"), ("int32_t", "at_y * 1000 + at_x"), ("uint32_t", "at_y")]
        choices += [("float", self.real()), ("int16_t", self.whole()), ("bool", "1")]
        chosen = self.rng.sample(choices, self.rng.choice([1, 1, 2]))
        return [(self.add_field(ty, self.rng.choice([None, "-1"])), value) for ty, value in chosen]

    def best(self) -> str:
        f, declare, wins, _ = self.contest()
        payloads = self.payloads()
        take = f"{{ {f} = c; {' '.join(f'{p} = {value};' for p, value in payloads)} }}"
        by_selects = " ".join(f"{p} = c {wins} {f} ? {value} : {p};" for p, value in payloads)
        strict = f"if (c {wins} {f}) {take}"
        forms = [strict, strict, strict, f"if (c {wins}= {f}) {take}", f"{by_selects} {f} = c {wins} {f} ? c : {f};"]
        forms += [
            f"if (({self.condition()}) && c {wins} {f}) {take}",
            f"if (c {wins} {f} && ({self.condition()})) {take}",
        ]
        forms += [
            f"if ({f} {wins}= c) {{}} else {take}",
            f"for (int i = {self.whole()} & 3; i; --i, c = c + 1) {strict}",
        ]
        if not self.entries:
            forms += [f"if ((at_x == 0 && at_y == 0) || c {wins} {f}) {take}", f"if (at_x == 7 || c {wins} {f}) {take}"]
        return f"{{ {declare} {self.rng.choice(forms)} }}"

    def last(self) -> str:
        ty = self.rng.choice([*INTEGERS, *FLOATS])
        return f"if ({self.condition()}) {self.add_field(ty, self.rng.choice([None, '9']))} = {self.value(ty)};"

    def near_miss(self) -> str:
        self.made.is_fold = False
        if self.rng.random() < 0.5:
            f, g, e = self.add_field("uint32_t", "1"), self.add_field("uint32_t", None), self.whole()
            forms = [
                f"{f} = {f} * 31 + {e};",
                f"{f} = {e} - {f};",
                f"{f} += {e}; {g} += {f};",
                f"{f} = ({f} + {e}) / 2;",
            ]
            forms += [f"if ({f} < 1000) {f} += {e} & 7;", f"if ({self.condition()}) {f} += {e}; else {f} ^= {e};"]
            forms += [f"{f} = ({f} + {e}) & 255 | 256;", f"if ({self.condition()}) {f} = 0; else ++{f};"]
            forms += [f"{f} += {f} + {e};", f"{f} = (uint8_t){f} + {e};", f"{g} = {f}; {f} = {e};"]
            return self.rng.choice(forms)
        f, declare, wins, ty = self.contest()
        g, loses = self.add_field("uint32_t", None), "<" if wins == ">" else ">"
        forms = [f"if (c {wins} {f}) {{ {f} = c; ++{g}; }}", f"if (c {wins} {f}) {f} = c + 1;"]
        forms += [
            f"if (c {loses} {f}) {g} = at_x; if (c {wins} {f}) {f} = c;",
            f"if (c != {f}) {{ {f} = c; {g} = at_x; }}",
        ]
        forms += [f"if (c {wins} {f}) {{ {f} = c; if ({self.condition()}) {g} = at_x; }}"]
        forms += [f"if (c {wins} {f}) {f} = c; else {g} = at_x;", f"if (c == {f}) ++{g}; if (c {wins} {f}) {f} = c;"]
        forms += [f"if ({self.condition()}) {f} = MIN({f}, c); else {f} = MAX({f}, c);"]
        if ty not in FLOATS:
            forms += [f"int wide = c * 200; if (wide {wins} {f}) {f} = (int8_t)wide;"]
        return f"{{ {declare} {self.rng.choice(forms)} }}"

    def add(self, kind: Callable[[], str]) -> None:
        self.entries, self.index, declare = 0, "", ""
        if self.rng.random() < 0.25:
            self.entries, self.index = self.rng.choice([3, 8, 20]), "bin"
            declare = f"{self.rng.choice(['int', 'size_t', 'uint8_t'])} bin = ({self.whole()} + 255) % {self.entries}; "
        guard = f"if ({self.condition()}) " if self.rng.random() < 0.3 else ""
        self.made.statements.append(f"{guard}{{ {declare}{kind()} }}")


def generate(seed: int) -> Accumulator:
    rng = random.Random(seed)
    writer = Writer(f"r{seed}", rng)
    folds = [writer.sum, writer.product, writer.bits, writer.flag, writer.extreme, writer.best, writer.last]
    kinds = rng.choices(folds, [6, 1, 2, 2, 4, 4, 1], k=rng.choice([1, 1, 2, 2, 3, 4]))
    if rng.random() < 0.2:
        kinds[rng.randrange(len(kinds))] = writer.near_miss
    for kind in kinds:
        writer.add(kind)
        if rng.random() < 0.05:
            writer.made.statements.append(f"if ({writer.condition()}) return;")
    return writer.made
