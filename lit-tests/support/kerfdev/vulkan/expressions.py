"""Evaluates OpenCL C expressions on the device for many inputs, and compares them with Python's results."""

import array
import contextlib
import math
import re
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerfdev import emulator, vulkan
from kerfdev.ranges import Range
from kerfdev.toolchain import clang, run

INTEGERS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
REALS = {"half": "e", "float": "f", "double": "d"}
FORMATS = INTEGERS | REALS
SMALLEST_NORMAL = {"half": 2.0**-14, "float": 2.0**-126, "double": 2.0**-1022}
PRECISION = {"half": 11, "float": 24, "double": 53}
FLAGS = ["-O1", "-cl-std=CL2.0"]


def width(ty: str) -> int:
    return 8 * struct.calcsize(FORMATS[ty])


def limits(ty: str) -> tuple[int, int]:
    low = 0 if ty.startswith("u") else -(1 << width(ty) - 1)
    return low, low + (1 << width(ty)) - 1


def represent(value: float, ty: str) -> float:
    """Wraps an integer, or rounds a real to the nearest."""
    if ty in INTEGERS:
        low, _ = limits(ty)
        return (int(value) - low) % (1 << width(ty)) + low
    try:
        return float(struct.unpack(f"<{REALS[ty]}", struct.pack(f"<{REALS[ty]}", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def rank(value: float, ty: str) -> int:
    """The position of a real among those of its type."""
    magnitude = int.from_bytes(struct.pack(f"<{REALS[ty]}", abs(value)), "little")
    return -magnitude if value < 0 else magnitude


def spacing(value: float, ty: str) -> float:
    """The unit in the last place."""
    return math.ldexp(1, math.frexp(max(abs(value), SMALLEST_NORMAL[ty]))[1] - PRECISION[ty])


def largest(ty: str) -> float:
    return (2 - spacing(1, ty)) * (2 / SMALLEST_NORMAL[ty])


def is_subnormal(value: float, ty: str) -> bool:
    return 0 < abs(value) < SMALLEST_NORMAL[ty]


@dataclass
class Case:
    expression: str  # In x, y and z.
    ty: str
    reference: Callable[..., Any]  # Called with a row. It returns None where OpenCL leaves the result open.
    ulps: int = 0
    may_flush: bool = True

    def accepts(self, result: float, expected: float) -> bool:
        expected = represent(expected, self.ty)
        if self.ty in INTEGERS:
            return result == expected
        if math.isnan(result) or math.isnan(expected):
            return math.isnan(result) and math.isnan(expected)
        if self.may_flush and result == 0 and is_subnormal(expected, self.ty):
            return True
        return abs(rank(result, self.ty) - rank(expected, self.ty)) <= self.ulps


@dataclass
class Group:
    """One kernel: its cases all see the same rows of inputs."""

    types: list[str]
    rows: list[tuple[Any, ...]]
    cases: list[Case]

    def source(self, name: str) -> str:
        inputs = list(zip(self.types, "xyz", strict=False))
        lines = [f"kernel void {name}(global ulong *out, {', '.join(f'global {ty} *{v}s' for ty, v in inputs)}) {{"]
        lines += [f"  {ty} {v} = {v}s[get_global_id(0)];" for ty, v in inputs]
        lines += [f"  out += get_global_id(0) * {len(self.cases)};"]
        lines += [f"  *(global {case.ty} *)out++ = {case.expression};" for case in self.cases]
        return "\n".join([*lines, "}\n"])

    def failures(self, host: "vulkan.Host | Processor", layout: Path, name: str) -> Iterator[str]:
        rows = [tuple(map(represent, row, self.types)) for row in self.rows]
        columns = zip(self.types, zip(*rows, strict=True), strict=True)
        inputs = [vulkan.Buffer(struct.pack(f"<{len(rows)}{FORMATS[ty]}", *column)) for ty, column in columns]
        out = vulkan.Buffer(bytes(8 * len(rows) * len(self.cases)))
        results = host.launch(layout, name, [out, *inputs], [len(rows)]).buffers[0]
        for column, case in enumerate(self.cases):
            judged = [
                (index, expected) for index, row in enumerate(rows) if (expected := case.reference(*row)) is not None
            ]
            assert judged, f"{case.expression} has no defined result"
            for index, expected in judged:
                (result,) = struct.unpack_from(f"<{FORMATS[case.ty]}", results, 8 * (index * len(self.cases) + column))
                if not case.accepts(result, expected):
                    yield f"{case.expression} of {self.types} {rows[index]} is {result!r}, not {expected!r}"
                    break


class Processor:
    """Runs a kernel, with kerf's bodies for the builtins, on the CPU. Unlike lavapipe it keeps subnormals."""

    def __init__(self, source: Path, out: Path) -> None:
        prepare = ["-mllvm", "-kerf-passes=kerf-vulkan-prepare"]
        ir = run(*clang(), *prepare, "-target", "spir64", *FLAGS, "-S", "-emit-llvm", source, "-o-")
        # A GPU contracts these. LLVM's parser supplies any declaration of `fma` that is missing.
        ir = re.sub(r"(call [^@\n]*@llvm\.)fmuladd", r"\1fma", ir)
        self.module = emulator.Module(ir, out / "cpu.so", opencl=True)

    def launch(self, layout: Path, name: str, arguments: Sequence[vulkan.Buffer], size: Sequence[int]) -> vulkan.Result:
        buffers = [array.array("B", argument.data) for argument in arguments]
        self.module.launch(name, Range.of(size, [math.gcd(*size, 1024)]), buffers)
        return vulkan.Result({0: bytes(buffers[0])}, [])


def check(groups: Iterable[Group]) -> None:
    """The command line has a folder to work in, and a triple for Vulkan or else `cpu`."""
    out, triple = Path(sys.argv[1]), sys.argv[2]
    out.mkdir(parents=True, exist_ok=True)
    kernels = {f"group{index}": group for index, group in enumerate(groups)}
    source = out / "cases.cl"
    source.write_text(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + "".join(g.source(n) for n, g in kernels.items())
    )
    is_cpu = triple == "cpu"
    layout = out if is_cpu else vulkan.build(source, out, FLAGS, triple=triple)
    with contextlib.nullcontext(Processor(source, out)) if is_cpu else vulkan.Host() as host:
        failures = [failure for name, group in kernels.items() for failure in group.failures(host, layout, name)]
    sys.exit("\n".join(failures) or None)
