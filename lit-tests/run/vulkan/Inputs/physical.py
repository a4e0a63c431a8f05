"""Checks physical.cl: physical.py SOURCE FOLDER"""

import array
import struct
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.vulkan import Buffer, Same

source, folder = Path(sys.argv[1]), Path(sys.argv[2])
modules = [
    *(vulkan.build(source, folder / it, [it, "-cl-std=CL2.0"], ["physical-addresses"]) for it in ("-O0", "-O2")),
    vulkan.clspv(source, "-cl-std=CL2.0", "-arch=spir64", "-physical-storage-buffers", out=folder / "module.spv"),
]
some = Buffer(bytes(64))


def integer(value):
    return struct.pack("i", value)


CASES = [
    ("list", [some, some, integer(5)], 1, [54321]),
    ("compare", [some, some], 1, [0, 0, 1, 1]),
    ("compare", [some, Same(1)], 1, [1, 0, 0, 1]),
    ("compare", [None, None], 1, [1, 1, 0, 0]),
    ("relay", [some, integer(97)], 4, [0, 4, 8]),
    ("choose", [Buffer(b"abc"), integer(0)], 1, [0, ord("b")]),
    ("choose", [None, integer(1)], 1, [0, 5 + ord("2")]),
    ("spilled", [struct.pack("80i", *range(80)), Buffer(struct.pack("2h", 1, -9))], 1, [70]),
]

with vulkan.Host() as host:
    for module in modules:
        for kernel, others, size, expected in CASES:
            result = host.launch(module, kernel, [Buffer(bytes(4 * len(expected))), *others], [size], [size])
            found = list(array.array("i", result.buffers[0]))
            assert found == expected, f"{kernel} of {module} gives {found}, not {expected}"
