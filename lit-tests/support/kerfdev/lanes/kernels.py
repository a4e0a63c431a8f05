"""Writes random kernels with early exits, nested loops, and operations that are safe only under their guard."""

import random

WORDS = ["a", "b", "c", "d"]
UNIFORM = ["p->count", "p->small", "p->zero", "y"]


class Kernel:
    """`uint32_t NAME(uint32_t, float, const parameters *, x, y)`, which always ends and has no undefined behaviour."""

    def __init__(self, seed: int) -> None:
        self.name, self.random = f"k{seed}", random.Random(seed)
        self.counters: list[str] = []
        self.loops = 0
        self.reads_output = self.random.random() < 0.15

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def leaf(self) -> str:
        return self.pick(*WORDS, *WORDS, *UNIFORM, *self.counters, "x", f"{self.random.randrange(40)}u")

    def index(self) -> str:
        """Often the same in all lanes, or consecutive, and often out of range."""
        counter = self.pick("1u", *self.counters)
        return self.pick(self.leaf(), f"x + {counter}", f"x - {counter}", f"2 * x + {counter}", "p->count - x", counter)

    def word(self, depth: int = 2) -> str:
        if depth == 0:
            return self.leaf()
        left, right, at = self.word(depth - 1), self.word(self.random.randrange(depth)), self.index()
        table = "p->output" if self.reads_output and self.random.random() < 0.5 else self.pick("p->table", "p->fixed")
        return self.pick(
            f"({left} {self.pick('+', '-', '*', '^', '&', '|')} {right})",
            f"({left} + {right})",
            f"({left} {self.pick('>>', '<<')} ({right} & 7))",
            f"({right} ? {left} {self.pick('/', '%')} {right} : 5)",
            f"((int32_t){right} > 0 ? (uint32_t)((int32_t){left} / (int32_t){right}) : 6)",
            f"({at} < p->count ? {table}[{at}] : {left})",
            f"((int32_t)({at}) >= 0 && (int32_t)({at}) < (int32_t)p->count ? {table}[(int32_t)({at})] : 7)",
            f"(p->nothing ? p->nothing[{at}] : {left})",
            f"({at} < p->count ? ((const uint8_t *)p->table)[{at}] : 8u)",
            f"({self.condition(0)} ? {left} : {right})",
            f"(uint32_t)(uint8_t){left}",
            "(uint32_t)(w >> 20)",
            "(f > 0 && f < 1e9f ? (uint32_t)f : 9)",
        )

    def condition(self, depth: int = 1) -> str:
        return self.pick(
            f"{self.word(depth)} % {self.random.randrange(2, 9)} == 1",
            f"{self.word(depth)} < {self.word(0)}",
            f"{self.word(depth)} & {1 << self.random.randrange(5)}",
            f"{self.pick(*UNIFORM, *self.counters)} > {self.random.randrange(4)}",
            f"f > {self.random.randrange(20)}",
        ).join("()")

    def loop(self, depth: int) -> str:
        number, self.loops = self.loops, self.loops + 1
        counter = f"i{number}"
        limit = self.pick("p->small", "p->zero", "3", f"{self.pick(*WORDS)} % 9", "x % 5", "p->small + y")
        extra = self.pick("", "", f" && {self.condition()}")
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        head = f"for (uint32_t {counter} = 0, n{number} = {limit}; {counter} < n{number}{extra}; ++{counter})"
        return f"{head} {{\n{body}}}\nafter_{counter}:;\n"

    def exit(self) -> str:
        inside = ["break;", "continue;", *(f"goto after_{it};" for it in self.counters)] if self.counters else []
        keeps_counter = f"d += {self.pick(*self.counters)}; " if self.counters else ""
        return f"if {self.condition()} {{ {keeps_counter}{self.pick(f'return {self.word(1)};', *inside, *inside)} }}\n"

    def statement(self, depth: int) -> str:
        match self.random.randrange(10 if depth else 5):
            case 0 | 1:
                return f"{self.pick(*WORDS)} {self.pick('=', '+=', '^=')} {self.word()};\n"
            case 2:
                return f"f = f * 0.75f + (float)({self.word(1)} & 15);\n"
            case 3:
                return f"w = w * 6364136223846793005u + {self.word(1)};\n"
            case 4:
                return self.exit()
            case 5:
                return f"if {self.condition()} {{\n{self.block(depth - 1)}}} else {{\n{self.block(depth - 1)}}}\n"
            case 6:
                first, second = self.block(depth - 1), self.block(0)
                return f"switch ({self.word(1)} % 5) {{\ncase 0: {first}case 3: {second}break;\ndefault: ++b;\n}}\n"
            case _:
                return self.loop(depth)

    def block(self, depth: int) -> str:
        return "".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def source(self) -> str:
        body = self.block(2) + self.loop(3) + self.block(1)
        return (
            f"static uint32_t {self.name}(uint32_t a, float f, const parameters *p, uint32_t x, uint32_t y) {{\n"
            "uint32_t b = a >> 3, c = 1, d = p->small;\nuint64_t w = a;\n"
            f"{body}return a + 3 * b + 5 * c + 7 * d + (uint32_t)(w >> 32) + (uint32_t)(f > 3);\n}}\n"
            f"CASE({self.name})\n"
        )
