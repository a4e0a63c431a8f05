"""Checks lines.h on the CPU and in the emulator: lines.py FOLDER TARGET LEVEL"""

import array
import ctypes
import itertools
import math
import random
import struct
import sys
from pathlib import Path

from kerfdev import emulator, toolchain
from kerfdev.entries.launch import bind, compile_for, launches

SOURCE = Path(__file__).with_name("lines.h")
folder, target, level = Path(sys.argv[1]), *sys.argv[2:]
folder.mkdir(exist_ok=True)
compile_for(target, SOURCE, folder / "lines.ll", level, "-xc", "-emit-llvm")
flags = [level, "-xc", "-fopenmp", "-shared", "-fPIC", f"-I{toolchain.ROOT}/include"]
toolchain.run(*toolchain.clang(), *flags, SOURCE, "-o", folder / "cpu.so")
cpu, gpu = ctypes.CDLL(str(folder / "cpu.so")), emulator.Module((folder / "lines.ll").read_text(), folder / "gpu.so")

# Each takes the (value, x, y) of a line.
REDUCTIONS = {
    "total": lambda line: struct.pack("f", sum(v for v, _, _ in line)),
    "last_odd": lambda line: struct.pack("I", [0, *(v for v, _, _ in line if v % 2)][-1]),
    "levels": lambda line: struct.pack("40I", *(sum(it[0] % 40 == n for it in line) for n in range(40))),
    "summit": lambda line: struct.pack(
        "I", (lambda v, x, y: 1000 * y + x)(*max(line, key=lambda it: it[0], default=(0, 0, 0)))
    ),
}


def on_gpu(name, size, data, count):
    buffers = [emulator.upload(bytes(count)), *[emulator.upload(data)] * 3]
    bind(gpu.kernel(name), launches(folder / "lines.ll")[name], buffers, size, scratch=buffers[0])()
    return buffers[0].read()


def check(name, size, data, expected):
    out = ctypes.create_string_buffer(len(expected))
    cpu[f"cpu_{name}"](out, data.tobytes(), *map(ctypes.c_size_t, size))
    assert out.raw == expected, f"{name} on {size}, CPU"
    assert on_gpu(name, size, data, len(expected)) == expected, f"{name} on {size}, GPU"


random.seed(1)
for size in [(1, 1, 1), (0, 3, 1), (3, 0, 1), (3, 5, 2), (30, 9, 1), (63, 7, 2), (300, 2, 1), (8300, 2, 1)]:
    (w, h, d), data = size, array.array("i", (random.randrange(99) for _ in range(math.prod(size))))
    planes = [[[(data[(z * h + y) * w + x], x, y) for x in range(w)] for y in range(h)] for z in range(d)]
    rows = [row for plane in planes for row in plane]
    columns = [[row[x] for row in plane] for plane in planes for x in range(w)]
    for (name, reduce), (way, lines) in itertools.product(REDUCTIONS.items(), [("rows", rows), ("columns", columns)]):
        check(f"{name}_{way}", size, data, b"".join(map(reduce, lines)))
    shifted = [
        v + 100 * data[z * h + y] + 10000 * data[z * w + x] for z in range(d) for r in planes[z] for v, x, y in r
    ]
    check("offset", size, data, array.array("i", shifted).tobytes())

# The shortened division, on zeros, infinities, subnormal numbers and random bits that are no NaN.
bits = [0, 1 << 31, 0x7F800000, 0xFF800000, 0x7F7FFFFF, *range(1, 200)]
bits += [random.randrange(0x7F800000) | random.getrandbits(1) << 31 for _ in range(5000)]
values = array.array("f", array.array("I", bits).tobytes())
assert on_gpu("mean", (len(bits), 1, 1), values, 4 * len(bits)) == array.array("f", (v / 9 for v in values)).tobytes()
print("all right")
