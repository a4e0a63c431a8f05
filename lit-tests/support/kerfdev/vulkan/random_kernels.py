"""Random kernels that are both OpenCL C and C, free of undefined behaviour, and sure to end."""

import random
from collections.abc import Callable

ITEMS = 64  # Work-items in a launch.
WORDS = 8  # Of `in` and of `out` that each work-item owns.

PRELUDE = """
constant ushort table[8] = {3, 141, 5926, 53589, 7, 9323, 846, 26433};
static uint search(uint x, uint y) {
  for (uint i = 0; i < (y & 3); i++) {
    if ((x >> i & 3) == 1)
      return x + i;
    x = x * 5 + 1;
  }
  return x ^ y;
}
"""

VARIABLES = ["a", "b", "c", "d"]
# Each style has the statements of those before it.
STYLES = ["structured", "exits", "goto"]


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.style = seed % len(STYLES)
        self.labels = [f"label{n}" for n in range(self.random.randint(1, 3))] if STYLES[self.style] == "goto" else []
        self.unplaced = list(self.labels)
        self.loops = 0
        self.budget = self.random.randint(8, 28)

    def text(self) -> str:
        body = ""
        while self.budget > 0:
            body += self.statement(0, in_loop=False)
        counters = "".join(f"uint i{n} = 0;\n" for n in range(self.loops))
        return f"""
kernel void {self.name}(global uint *out, global const uint *in) {{
out += get_global_id(0) * {WORDS};
in += get_global_id(0) * {WORDS};
uint a = in[0], b = in[1], c = in[2], d = in[3], fuel = 12;
uint own[4] = {{in[4], in[5], in[6], in[7]}};
global uint *p = out + 4;
{counters}{body}{"".join(f"{label}:;" for label in self.unplaced)}
out[0] = a; out[1] = b; out[2] = c ^ own[a & 3]; out[3] = d + *p;
}}
"""

    def value(self, depth: int = 0) -> str:
        pick = self.random.choice
        if depth >= 2 or self.random.random() < 0.25:
            return pick([*VARIABLES, *VARIABLES, f"{self.random.getrandbits(pick([2, 8, 32]))}u"])
        x, y = self.value(depth + 1), self.value(depth + 1)
        forms = [f"({x} {operator} {y})" for operator in "+-*^&|+^"]
        forms += [f"({x} {shift} ({y} & 31))" for shift in ("<<", ">>")]
        forms += [f"(uint)((int){x} {pick('/%')} (int)(({y} & 255) + 1))", f"(uint)((ulong){x} * {y} >> 29)"]
        forms += [f"(uint)({pick(['uchar', 'signed char', 'short', 'ushort'])})({x} + {y})"]
        forms += [f"own[{x} & 3]", f"in[{x} & 7]", f"(uint)table[{x} & 7]", f"({x} < {y} ? {x} : {y} + 1)"]
        return pick(forms + [f"search({x}, {y})"] * (self.style > 0))

    def condition(self) -> str:
        pick = self.random.choice
        x, y = pick(VARIABLES), self.value(1)
        test = pick([f"({x} >> {self.random.randrange(8)} & 1)", f"({x} % 3 == 0)", f"((int){x} < (int){y})"])
        if self.style > 0 and self.random.random() < 0.25:
            return f"({test} {pick(['&&', '||'])} {self.condition()})"
        return test

    def assignment(self) -> str:
        x, index = self.value(), self.value(1)
        plain = [f"{name} {self.random.choice(['+=', '^=', '= ' + name + ' * 3 +'])} {x};" for name in VARIABLES]
        memory = [f"own[{index} & 3] = {x};", f"*p += {x};", f"p = out + 4 + ({index} & 3);"]
        return (
            self.random.choice([*plain, *plain, *memory, f"((global uchar *)out)[16 + ({index} & 15)] = {x};"]) + "\n"
        )

    def block(self, depth: int, in_loop: bool) -> str:
        return "{\n" + "".join(self.statement(depth + 1, in_loop) for _ in range(self.random.randint(1, 3))) + "}\n"

    def statement(self, depth: int, in_loop: bool) -> str:
        self.budget -= 1
        label = f"{self.unplaced.pop()}:;\n" if self.unplaced and self.random.random() < 0.2 else ""
        kinds: list[Callable[[], str]] = [self.assignment] * 2
        if self.style > 0:
            kinds += [lambda: self.jump(in_loop)] * 2
        if depth < 4 and self.budget > 0:
            kinds += [lambda: self.branch(depth, in_loop), lambda: self.loop(depth)] * 2
            kinds += [lambda: self.switch(depth, in_loop)] * (self.style > 0)
        return label + self.random.choice(kinds)()

    def jump(self, in_loop: bool) -> str:
        jumps = [f"{{ out[0] = {self.value(1)}; return; }}", *["break;", "continue;"] * (2 * in_loop)]
        jumps += [f"if (fuel) {{ fuel--; goto {label}; }}" for label in self.labels * 2]
        return f"if {self.condition()} {{ {self.random.choice(jumps)} }}\n"

    def branch(self, depth: int, in_loop: bool) -> str:
        text = f"if {self.condition()} {self.block(depth, in_loop)}"
        return text + (f"else {self.block(depth, in_loop)}" if self.random.random() < 0.5 else "")

    def loop(self, depth: int) -> str:
        i, limit = f"i{self.loops}", f"({self.random.choice(VARIABLES)} & 3)"
        self.loops += 1
        body = self.block(depth, in_loop=True)
        forms = [f"for ({i} = 0; {i} < {limit}; {i}++) {body}", f"{i} = 0; do {body} while (++{i} < {limit});\n"]
        return self.random.choice([*forms, f"{i} = 0; while ({i}++ <= {limit}) {body}"])

    def switch(self, depth: int, in_loop: bool) -> str:
        labels = [f"case {n}" for n in self.random.sample(range(6), self.random.randint(2, 4))]
        labels.insert(self.random.randint(0, len(labels)), "default")
        ends = ["break;\n", "break;\n", ""]
        cases = "".join(f"{label}: {self.statement(depth + 1, in_loop)}{self.random.choice(ends)}" for label in labels)
        return f"switch ({self.value(1)} % 6) {{\n{cases}}}\n"
