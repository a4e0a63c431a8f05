"""Evaluates OpenCL C expressions on the device for many inputs, and compares them with Python's results."""

import contextlib
import ctypes
import math
import re
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import clang, llvm_tool, run

INTEGERS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
REALS = {"half": "e", "float": "f", "double": "d"}
FORMATS = INTEGERS | REALS
SMALLEST_NORMAL = {"half": 2.0**-14, "float": 2.0**-126, "double": 2.0**-1022}
PRECISION = {"half": 11, "float": 24, "double": 53}
FLAGS = ["-O1", "-cl-std=CL2.0"]


def width(ty):
    return 8 * struct.calcsize(FORMATS[ty])


def limits(ty):
    low = 0 if ty.startswith("u") else -(1 << width(ty) - 1)
    return low, low + (1 << width(ty)) - 1


def represent(value, ty):
    """Wraps an integer, or rounds a real to the nearest."""
    if ty in INTEGERS:
        low, _ = limits(ty)
        return (int(value) - low) % (1 << width(ty)) + low
    try:
        return struct.unpack(f"<{REALS[ty]}", struct.pack(f"<{REALS[ty]}", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def rank(value, ty):
    """The position of a real among those of its type."""
    magnitude = int.from_bytes(struct.pack(f"<{REALS[ty]}", abs(value)), "little")
    return -magnitude if value < 0 else magnitude


def spacing(value, ty):
    """The unit in the last place."""
    return math.ldexp(1, math.frexp(max(abs(value), SMALLEST_NORMAL[ty]))[1] - PRECISION[ty])


def largest(ty):
    return (2 - spacing(1, ty)) * (2 / SMALLEST_NORMAL[ty])


def is_subnormal(value, ty):
    return 0 < abs(value) < SMALLEST_NORMAL[ty]


@dataclass
class Case:
    expression: str  # In x, y and z.
    ty: str
    reference: object  # Called with a row. It returns None where OpenCL leaves the result open.
    ulps: int = 0
    may_flush: bool = True

    def accepts(self, result, expected):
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

    types: list
    rows: list
    cases: list

    def source(self, name):
        inputs = list(zip(self.types, "xyz", strict=False))
        lines = [f"kernel void {name}(global ulong *out, {', '.join(f'global {ty} *{v}s' for ty, v in inputs)}) {{"]
        lines += [f"  {ty} {v} = {v}s[get_global_id(0)];" for ty, v in inputs]
        lines += [f"  out += get_global_id(0) * {len(self.cases)};"]
        lines += [f"  *(global {case.ty} *)out++ = {case.expression};" for case in self.cases]
        return "\n".join([*lines, "}\n"])

    def failures(self, host, layout, name):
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

    LAUNCH = """
    static unsigned long id;
    unsigned long _Z13get_global_idj(unsigned dimension) { return id; }
    void launch(void (*kernel)(void *, void *, void *, void *), void **buffers, unsigned count) {
      for (id = 0; id < count; ++id) kernel(buffers[0], buffers[1], buffers[2], buffers[3]);
    }
    """

    def __init__(self, source, out):
        prepare = ["-mllvm", "-kerf-passes=kerf-vulkan-prepare"]
        ir = run(*clang(), *prepare, "-target", "spir64", *FLAGS, "-S", "-emit-llvm", source, "-o-")
        ir = re.sub(r"^target .*|^declare .*@llvm\..*| addrspace\(\d+\)|\bspir_(func|kernel) ", "", ir, flags=re.M)
        (out / "cpu.ll").write_text(ir.replace("addrspacecast", "bitcast").replace("llvm.fmuladd", "llvm.fma"))
        self.library = shared_library(out / "cpu.so", out / "cpu.ll", "-xc", "-", stdin=self.LAUNCH)

    def launch(self, layout, name, arguments, size):
        buffers = [ctypes.create_string_buffer(argument.data) for argument in arguments]
        self.library.launch(self.library[name], (ctypes.c_void_p * 4)(*map(ctypes.addressof, buffers)), *size)
        return vulkan.Result({0: buffers[0].raw}, [])


def shared_library(path, *inputs, stdin=None):
    run(llvm_tool("clang"), "-w", "-shared", "-fPIC", *inputs, "-lm", "-o", path, stdin=stdin)
    return ctypes.CDLL(path)


def check(groups):
    """The command line has a folder to work in, and a triple for Vulkan or else `cpu`."""
    out, triple = Path(sys.argv[1]), sys.argv[2]
    out.mkdir(parents=True, exist_ok=True)
    kernels = {f"group{index}": group for index, group in enumerate(groups)}
    source = out / "cases.cl"
    source.write_text(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + "".join(g.source(n) for n, g in kernels.items())
    )
    layout = None if triple == "cpu" else vulkan.build(source, out, FLAGS, triple=triple)
    with vulkan.Host() if layout else contextlib.nullcontext(Processor(source, out)) as host:
        failures = [failure for name, group in kernels.items() for failure in group.failures(host, layout, name)]
    sys.exit("\n".join(failures) or None)
