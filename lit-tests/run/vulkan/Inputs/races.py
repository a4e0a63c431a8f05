"""Launches the kernels of races.cl. Of several stores to one element, one must win whole."""

import struct
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.vulkan import Buffer

ITEMS = 4096
layout = vulkan.build(Path(sys.argv[1]), Path(sys.argv[2]), ["-O2", "-cl-std=CL2.0"])

with vulkan.Host() as host:

    def results(kernel, code, count):
        before = Buffer(b"\xf0" * struct.calcsize(code) * count)
        return set(memoryview(host.launch(layout, kernel, [before], [ITEMS], [64]).buffers[0]).cast(code))

    for kernel, code, unit in [("elect_bytes", "B", 1), ("elect_shorts", "H", 0x101), ("elect_local", "B", 1)]:
        winners = results(kernel, code, ITEMS // 8)
        assert winners <= {unit << bit for bit in range(8)}, (kernel, winners)
    assert results("short_and_byte", "H", ITEMS // 2) <= {0x0701, 0x0702}

    n = 100_000
    stripes = host.launch(layout, "stripes", [Buffer(bytes(n)), struct.pack("i", n)], [64], [16]).buffers[0]
    assert stripes == bytes(i % 251 for i in range(n))

    buffers = host.launch(layout, "sequential", [Buffer(struct.pack("2i", 0, -9)), Buffer(bytes(20))], [1]).buffers
    assert struct.unpack("2i", buffers[0]) == (7, -9) and struct.unpack("5i", buffers[1]) == (5, 0, 5, 1, -9)
