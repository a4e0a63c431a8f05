"""Draws chains of CUDA kernels that do floating-point arithmetic, each with its plan. A seed decides all of a chain."""

import random
from dataclasses import dataclass, replace

HEADER = """\
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <kerf.h>
typedef float floatx4 __attribute__((ext_vector_type(4)));
typedef _Float16 halfx4 __attribute__((ext_vector_type(4)));
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
"""

LIBDEVICE = [
    "exp{f}(fmin{f}({0}, 2))",
    "exp2{f}(fmin{f}({0}, 3))",
    "log{f}(fabs{f}({0}) + 1)",
    "pow{f}({0}, 2)",
    "pow{f}(fabs{f}({0}), 0.7{f})",
    "sqrt{f}(fabs{f}({0}))",
    "rsqrt{f}(fabs{f}({0}) + 1)",
    *(f"{name}{{f}}({{0}})" for name in ("sin", "cos", "tanh", "atan", "erf", "cbrt")),
]
FAST_FLOAT = ["__expf(fminf({0}, 2))", "__logf(fabsf({0}) + 1)", "__sinf({0})"]
HALF = ["hsin({0})", "htanh({0})", "hsqrt(__habs({0}))", "hexp(-__habs({0}))"]
HALF2 = ["h2cos({0})", "h2sqrt(__habs2({0}))", "h2exp(-__habs2({0}))"]


@dataclass(frozen=True)
class Element:
    """The type of a buffer's elements."""

    name: str
    scalar: str
    """How a lane is encoded: half, bfloat16, float or double."""
    lanes: int
    functions: list[str]
    from_float: str = "({name})({0})"
    """Makes what the arithmetic works on."""
    by_member: bool = False
    """Whether it is a struct without operators."""
    is_assembly: bool = False
    """Whether CUDA's headers compute with it in assembly, which cannot be coarsened."""

    def convert(self, value: str) -> str:
        return self.from_float.format(value, name=self.scalar if self.by_member else self.name)


ELEMENTS = [
    Element("float", "float", 1, LIBDEVICE + FAST_FLOAT),
    Element("double", "double", 1, LIBDEVICE),
    Element("__half", "half", 1, HALF, is_assembly=True),
    Element("__nv_bfloat16", "bfloat16", 1, HALF, is_assembly=True),
    Element("_Float16", "half", 1, []),
    Element("__half2", "half", 2, HALF2, "__float2half2_rn({0})", is_assembly=True),
    Element("__nv_bfloat162", "bfloat16", 2, HALF2, "__float2bfloat162_rn({0})", is_assembly=True),
    Element("float4", "float", 4, LIBDEVICE, by_member=True),
    Element("double2", "double", 2, LIBDEVICE, by_member=True),
    Element("floatx4", "float", 4, []),
    Element("halfx4", "half", 4, [], "(halfx4)(_Float16)({0})"),
]
SCALARS = [element for element in ELEMENTS if element.lanes == 1]

NAMED = {"a": 1.3, "b": -0.6}
"""The values of a plan's scalar names."""
CONSTANTS = ["2.0", "1.0", "-1.0", "0.5", "0.3", "1.7"]


@dataclass
class Chain:
    name: str
    source: str
    stages: dict[str, list[str]]
    """The arguments of each kernel: buffers, `n`, names of scalars and constants."""
    buffers: dict[str, Element]
    temporaries: list[str]
    coarsening: int


def expression(draw: random.Random, element: Element, leaves: list[str], depth: int) -> str:
    if depth == 0:
        return draw.choice(leaves)
    left, right = (expression(draw, element, leaves, draw.randrange(depth)) for _ in range(2))
    forms = ["({0} * {1})", "({0} * {1})", "({0} + {1})", "({0} - {1})", "(-{0})", "({0} / ({1} * {1} + one))"]
    forms += draw.sample(element.functions, min(3, len(element.functions)))
    return draw.choice(forms).format(left, right, f="f" if element.scalar == "float" else "")


def kernel(draw: random.Random, name: str, types: tuple[Element, Element, Element], loops: bool) -> str:
    """A stage reads the last one's result `t` and the chain's inputs `x` and `z`, and has the scalars `k` and `m`."""
    previous, inputs, own = types
    leaves = ["t", "t", "x", "x", "z", "k", "m", own.convert("0.37f")]
    first, second, third = (expression(draw, own, leaves, draw.randrange(3)) for _ in range(3))
    # Contraction across stages needs a stage that ends in a product, and one that starts with a sum.
    forms = ["(t + {0}) * {1}", "-(({0} - t) * {1})", "t * k + {0} * m", "t + {0} * {1} - {2}", "t + {0}"]
    result = draw.choice(forms).format(first, second, third)
    if own.functions and draw.random() < 0.3:
        result = draw.choice(own.functions).format(f"({result})", f="f" if own.scalar == "float" else "")

    def read(buffer: str, element: Element, member: str) -> str:
        return f"{buffer}[i]{member}" if element == own else own.convert(f"(float){buffer}[i]")

    body = ""
    for member in [f".{letter}" for letter in "xyzw"[: own.lanes]] if own.by_member else [""]:
        t, x, z = read("ts", previous, member), read("xs", inputs, member), read("zs", inputs, member)
        body += f"    {{ auto t = {t}, x = {x}, z = {z}; result{member} = {result}; }}\n"
    guard = "for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)" if loops else "if (int i = INDEX; i < n)"
    return f"""\
extern "C" __global__ void {name}(const {previous.name} *ts, const {inputs.name} *xs, const {inputs.name} *zs,
    {own.name} *out, float k_in, float m_in, int n) {{
  auto k = {own.convert("k_in")}, m = {own.convert("m_in")}, one = {own.convert("1.0f")};
  {guard} {{
    {own.name} result;
{body}    out[i] = result;
  }}
}}
"""


def without_assembly(element: Element) -> Element:
    """Most of libdevice has some, and so cannot be coarsened."""
    return replace(element, functions=[each for each in element.functions if each.startswith(("exp", "sqrt", "__"))])


def chain(seed: int) -> Chain:
    draw, name = random.Random(seed), f"chain{seed}"
    inputs = ELEMENTS[seed % len(ELEMENTS)]
    loops, previous = draw.random() < 0.15, "x"
    coarsening = 1 if loops or inputs.is_assembly else draw.choice([1, 1, 1, 2, 4])
    scalar_types = [each for each in SCALARS if coarsening == 1 or not each.is_assembly]
    if coarsening > 1:
        inputs, *scalar_types = map(without_assembly, [inputs, *scalar_types])
    buffers, stages, source = {"x": inputs, "z": inputs}, {}, ""
    for index in range(draw.randint(2, 5)):
        stage, output = f"{name}_{index}", f"t{index}"
        buffers[output] = draw.choice(scalar_types) if inputs.lanes == 1 and draw.random() < 0.25 else inputs
        source += kernel(draw, stage, (buffers[previous], inputs, buffers[output]), loops)
        scalars = [draw.choice(CONSTANTS if draw.random() < 0.4 else list(NAMED)) for _ in range(2)]
        stages[stage], previous = [previous, "x", "z", output, *scalars, "n"], output
    temporaries = [buffer for buffer in list(buffers)[2:-1] if draw.random() < 0.7]
    items = [f"{stage}({', '.join(arguments)})" for stage, arguments in stages.items()]
    items += [f"temp {buffer}" for buffer in temporaries] + [f"coarsen {coarsening}"]
    source += f'KERF_PLAN("{name} = {"; ".join(items)}");\n'
    return Chain(name, source, stages, buffers, temporaries, coarsening)
