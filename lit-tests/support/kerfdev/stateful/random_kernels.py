"""Random OpenCL C kernels that stay inside their buffers, however they move their pointers."""

import random
from dataclasses import dataclass

# No access is further than this many bytes from the middle of a window.
REACH = 32768
# Each allocation has a second window this far after the first, where a signed 32-bit offset does not reach.
FAR = 3 << 30

PRELUDE = """
typedef struct { uint x; uchar y[4]; ushort z[2]; uint w; } item;
typedef struct { global uint *first, *second; } pair;
typedef struct { global uint *first; uint own[4]; global uint *second; } context;
#define AT(p, bytes) ((global uint *)((global uchar *)(p) + (bytes)))
__attribute__((noinline)) static uint peek(const uint *p, int i) { return p[i]; }
__attribute__((noinline)) static void poke(global uint *p, int i, uint v) { p[i] ^= v; }
__attribute__((noinline)) static global uint *pick(const pair *of, uint v) { return v & 1 ? of->first : of->second; }
__attribute__((noinline)) static uint mix_in(context *of, uint v) { return of->own[v & 3] += *of->first ^ *of->second; }
"""
PARAMETERS = (
    "global uint *a, global uint *b, global uchar *c, constant uint *t, int s, uint u, ulong far, ulong huge, uint wide"
)


def scalar_arguments(rng: random.Random) -> tuple[int, int, int, int, int]:
    """s, u, far, huge and wide. Four times `huge` wraps to a small negative number."""
    return rng.randint(-8, 8), rng.randint(0, 8), FAR, (1 << 62) - rng.randint(1, 8), (1 << 30) + rng.randint(0, 8)


@dataclass(frozen=True)
class Kernel:
    name: str
    source: str
    # If so, the arguments point to the middle of a window. Otherwise to its start, and no access is below them.
    is_centred: bool


class _Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.is_centred = rng.random() < 0.6
        # Sign proofs succeed only where most indices are plainly not negative.
        self.signed_share = rng.choice([0.0, 0.1, 0.5])
        self.counters: list[str] = []

    def one_of(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def index(self) -> str:
        """Between -8 and 16."""
        if self.rng.random() < self.signed_share:
            negated = [f"-{counter}" for counter in self.counters]
            return self.one_of("s", "-3", "((int)(v & 15) - 8)", "((int)id - 2)", "(s + 3)", "(long)s", *negated)
        plain = ["0", "1", "5", "u", "id", "(id + 1)", "(id + 2)", "(v & 7)", "(u + 1)", "(s < 0 ? 0 : s)"]
        return self.one_of(*plain, *self.counters * 3)

    def variable(self) -> str:
        return self.one_of("p", "q", "r")

    def pointer(self) -> str:
        p = self.variable()
        return self.one_of(p, p, f"({p} + {self.index()})", f"({self.condition()} ? {p} : {self.variable()} + 1)")

    def place(self) -> str:
        p, i = self.pointer(), self.index()
        usual = [f"{p}[{i}]", f"{p}[{i}]", f"*{p}", f"((global item *){p})[{i}].{self.one_of('x', 'w', 'z[1]')}"]
        usual += [f"((global item *){p})[{i}].y[v & 3]", f"bytes[{i}]", f"{self.one_of('a', 'b')}[(long)s + 8]"]
        traps = [
            f"AT({p}, far)[{i}]",
            f"{p}[far / 4 + u]",
            f"*AT({p}, (huge & 0x7fffffffffffffff) * 4)",
            f"{p}[(long)wide - 0x40000004]",
            f"*AT({p}, (int)(wide * 4 - 16))",
            f"{p}[(int)(0x7ffffffeu + u) >> 28]",
        ]
        return self.rng.choice(traps if self.rng.random() < 0.15 else usual)

    def condition(self) -> str:
        return self.one_of("v & 2", "v & 64", "s > 0", "s >= 0", "u > 3", "id & 1", "p == q")

    def simple(self) -> str:
        p, q, i = self.pointer(), self.pointer(), self.index()
        if self.rng.random() < 0.5:
            return self.one_of(f"v = v * 33 + {self.place()};", f"{self.place()} = v++;", f"{self.place()} += v;")
        first, second = self.rng.sample("pqr", 2)
        return self.one_of(
            f"{first} += {i};",
            f"{first} = {q};",
            f"{{ global uint *o = {first}; {first} = {second}; {second} = o; }}",
            f"v += {p}[{i}] - 3 * {p}[(long){i} + 1] + 5 * {p}[(long){i} + 2];",
            f"if (s >= 0) v ^= {p}[s]; else v ^= {q}[s];",
            f"if (s > 0) {p}[s - 1] = v;",
            f"__builtin_assume(s >= -8); v += {p}[s + 8] + {p}[s];",
            f"v += table[{i}];",
            f"{{ item o = ((global item *){p})[{i}]; o.x += v; *(global item *){q} = o; }}",
            f"__builtin_memmove({p}, {q}, {self.one_of('u * 5', '23', '300')});",
            f"__builtin_memcpy(bytes + {i}, {p}, {self.one_of('u * 5', '7', '261')});",
            f"__builtin_memset({p}, v, {self.one_of('u * 5', '32', '270')});",
            f"v += peek({p}, {i});",
            f"poke({p}, {i}, v);",
            f"{{ pair both = {{{p}, {q}}}; {first} = pick(&both, v); }}",
            f"{{ uint own = v, *any = v & 4 ? (uint *){p} : &own; v += *any; }}",
            f"{{ global uint *o[] = {{{p}, q, r}}; o[u % 3] += 1; {first} = o[v % 3]; }}",
            f"{{ context o = {{{p}, {{1}}, r}}; v += mix_in(&o, v); if (v & 8) o.first = {q}; v += mix_in(&o, v); }}",
            f"v += __sync_fetch_and_add({p}, v);",
            f"v += atomic_add({p}, v);",
            f"{{ uint4 o = vload4({self.one_of('0', 'u', 'id')}, {p}); v += o.x + o.w * 3; }}",
        )

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.rng.randint(1, 2)))

    def statement(self, depth: int) -> str:
        kind = self.rng.random()
        if depth == 2 or kind < 0.65:
            return self.simple()
        if kind < 0.8:
            return f"if ({self.condition()}) {{ {self.block(depth + 1)} }} else {{ {self.block(depth + 1)} }}"
        i, p, step = f"i{depth}", self.variable(), self.index()
        self.counters.append(i)
        body = self.block(depth + 1)
        self.counters.pop()
        wrapping = f"uint n = 0x7ffffffe; for (int {i} = 0; {i} < (u & 3); {i}++, n++)"
        return self.one_of(
            f"for (int {i} = 0; {i} < (u & 3); {i}++) {{ {body} }}",
            f"for (int {i} = u & 3; {i} > 0; {i}--, {p} += {step}) {{ {body} v += *{p}; }}",
            f"{{ {wrapping} {{ {body} v += {p}[(int)n >> 28]; }} }}",
            f"for (global uint *o = {p}, *end = o + u; o != end; o++) *o += v;",
        )

    def kernel(self, name: str) -> Kernel:
        start = 0 if self.is_centred else REACH
        lines = [
            f"global uint *p = AT(a, {start}), *q = AT(b, {start}), *r = {self.one_of('p', 'q')};",
            f"global uchar *bytes = c + {start}; constant uint *table = t + {start // 4};",
            "size_t id = get_global_id(0); uint v = id * 77 + u;",
            *(self.statement(0) for _ in range(self.rng.randint(3, 6))),
            "p[id] ^= v;",
        ]
        return Kernel(name, f"kernel void {name}({PARAMETERS}) {{\n  " + "\n  ".join(lines) + "\n}\n", self.is_centred)


def generate(seed: int) -> Kernel:
    return _Writer(random.Random(seed)).kernel(f"k{seed}")
