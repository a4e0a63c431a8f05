"""Random kernels that reach every kind of memory at every width, and pass data to each other across barriers.

A work-item owns 64 bytes each of `out`, a local array and a private one. It reads another's only between two barriers.
"""

import random
from collections.abc import Callable

from kerfdev.vulkan.random_kernels import ITEMS

WORDS = 48  # Of `in` and of `out` that each work-item owns.
SIZES = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8}
LANES = [1, 1, 1, 2, 4, 8, 16]
VARIABLES = ["a", "b", "c"]

PRELUDE = f"""
#define LOOSE(type, address) ((struct __attribute__((packed)) {{ type value; }} *)(address))->value
#define ALIGNED __attribute__((aligned(64)))
constant uchar table[64] ALIGNED = {{{", ".join(map(str, random.Random(0).randbytes(64)))}}};
"""


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.budget = self.random.randint(6, 16)
        # A narrow store narrows a whole array, so some kernels have none.
        self.narrowest = self.random.choice([1, 1, 2, 4, 8, 16])

    def text(self) -> str:
        body = ""
        while self.budget > 0:
            body += self.statement(0, is_uniform=True, may_jump=False)
        return f"""
kernel void {self.name}(global uchar *restrict out, global const ulong *in) {{
local uchar all[64 * {ITEMS}] ALIGNED;
uchar own[64] ALIGNED;
uint id = get_global_id(0), same = in[0];
in += id * {WORDS // 2};
ulong a = in[0], b = in[1], c = in[2];
uchar *mine = out + id * {4 * WORDS}, *shared = all + id * 64, *p = own, *q = mine;
*(ulong8 *)own = *(const ulong8 *)(in + 8);
*(ulong8 *)shared = *(const ulong8 *)(in + 16);
{body}
((ulong8 *)mine)[1] = *(ulong8 *)own * 3 + *(ulong8 *)shared;
((ulong4 *)mine)[4] = (ulong4){{a, b, c, p == q}};
}}
"""

    def type(self, narrowest: int = 1) -> tuple[str, int]:
        while True:
            scalar, lanes = self.random.choice(list(SIZES)), self.random.choice(LANES)
            if narrowest <= SIZES[scalar] * lanes <= 32:
                return scalar, lanes

    def offset(self, size: int, align: int) -> str:
        count = (64 - size) // align + 1
        index = self.random.choice([self.random.randrange(count), f"(uint){self.random.choice(VARIABLES)} % {count}"])
        return f"{index} * {align}"

    def writable(self) -> str:
        return self.random.choice(["mine", "shared", "own", "p", "q"])

    def place(self, base: str, scalar: str, lanes: int) -> str:
        name, size = spell(scalar, lanes), SIZES[scalar] * lanes
        if self.narrowest == 1 and base != "table" and size <= 8 and self.random.random() < 0.2:
            return f"LOOSE({name}, {base} + {self.offset(size, 1)})"
        space = "constant " if base == "table" else ""
        return f"(*({space}{name} *)({base} + {self.offset(size, size)}))"

    def load(self, scalar: str, lanes: int) -> str:
        base = self.random.choice([self.writable(), self.writable(), "(const uchar *)in", "table"])
        return self.place(base, scalar, lanes)

    def value(self, scalar: str, lanes: int, depth: int = 0) -> str:
        pick, name = self.random.choice, spell(scalar, lanes)
        if depth >= 2 or self.random.random() < 0.3:
            return pick([f"({name})({scalar}){pick(VARIABLES)}", self.load(scalar, lanes), self.load(scalar, lanes)])
        x, y = (self.value(scalar, lanes, depth + 1) for _ in range(2))
        other = pick([each for each in SIZES if SIZES[each] * lanes <= 32])
        converted = self.value(other, lanes, depth + 1)
        forms = [f"{x} {operator} {y}" for operator in "+-*^"] + [f"{x} >> ({y} & ({scalar})7)"]
        forms += [f"__builtin_convertvector({z}, {name})" if lanes > 1 else z for z in (converted, f"{x} < {y}")]
        if lanes > 1:
            forms += [f"({x}).s{''.join(f'{self.random.randrange(lanes):x}' for _ in range(lanes))}"]
        return f"({name})({pick(forms)})"

    def number(self) -> str:
        scalar, lanes = self.type()
        value = self.value(scalar, lanes)
        return f"({value})[{self.random.choice(VARIABLES)} % {lanes}]" if lanes > 1 else value

    def action(self) -> str:
        pick, size = self.random.choice, self.narrowest
        scalar, lanes = self.type(size)
        length = pick([size * self.random.randint(1, 32 // size), f"(c % {32 // size}) * {size}"])
        to, source = (f"({spell('uchar', size)} *)({self.writable()} + {self.offset(32, size)})" for _ in range(2))
        return pick(
            [f"{self.place(self.writable(), scalar, lanes)} = {self.value(scalar, lanes)};"] * 4
            + [f"{pick(VARIABLES)} += {self.number()};"] * 3
            + [f"{pick('pq')} = {self.condition(False)} ? (uchar *){self.writable()} : (uchar *){self.writable()};"] * 2
            + [f"__builtin_memmove({to}, {source}, {length});", f"__builtin_memset({to}, a, {length});"]
        )

    def exchange(self) -> str:
        scalar, lanes = self.type()
        neighbour = f"(id + {self.random.randrange(1, ITEMS)}) % {ITEMS}"
        base, flags = self.random.choice(
            [(f"(uchar *)all + {neighbour} * 64", "LOCAL"), (f"(uchar *)out + {neighbour} * {4 * WORDS}", "GLOBAL")]
        )
        barrier = f"barrier(CLK_{flags}_MEM_FENCE);"
        return f"{barrier} b += {self.place(base, scalar, lanes)}{'.s1' * (lanes > 1)}; {barrier}"

    def condition(self, is_uniform: bool) -> str:
        return f"({'same' if is_uniform else self.random.choice(VARIABLES)} >> {self.random.randrange(8)} & 1)"

    def block(self, depth: int, is_uniform: bool, may_jump: bool) -> str:
        return (
            "{\n" + "".join(self.statement(depth, is_uniform, may_jump) for _ in range(self.random.randint(1, 3))) + "}"
        )

    def statement(self, depth: int, is_uniform: bool, may_jump: bool) -> str:
        """Barriers stand only where all work-items arrive, and only all of them together leave a loop that has one."""
        self.budget -= 1
        stays_uniform = is_uniform and self.random.random() < 0.6

        def branch() -> str:
            arms = (self.block(depth + 1, stays_uniform, may_jump and stays_uniform == is_uniform) for _ in range(2))
            return f"if {self.condition(stays_uniform)} {' else '.join(arms)}"

        def loop() -> str:
            i, step = f"i{depth}", ", same = same * 5 + 3" * stays_uniform
            head = f"uint {i} = ({'same' if stays_uniform else 'a'} & 3) + 1; {i} > 0; {i}--{step}"
            return f"for ({head}) {self.block(depth + 1, stays_uniform, True)}"

        def jump() -> str:
            return f"if {self.condition(is_uniform)} {self.random.choice(['break', 'continue'])};"

        kinds: list[Callable[[], str]] = [self.action] * 4 + [self.exchange] * is_uniform + [jump] * may_jump
        return self.random.choice(kinds + [branch, loop] * (depth < 3 and self.budget > 0))() + "\n"


def spell(scalar: str, lanes: int) -> str:
    return f"{scalar}{lanes}" if lanes > 1 else scalar
