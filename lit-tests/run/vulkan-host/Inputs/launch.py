import itertools
import struct
import sys
from pathlib import Path

from kerfdev import vulkan

source, out = map(Path, sys.argv[1:])
flags = ["-O2", "-cl-std=CL2.0"]
general = vulkan.build(source, out / "general", flags, ["global-offset", "non-uniform"])
uniform = vulkan.build(source, out / "uniform", flags)


def check_positions(size, group, offset):
    dimensions, expected = len(size), []
    axes = [*zip(size, group, offset, strict=True), *[(1, 1, 0)] * (3 - dimensions)]
    for ids in itertools.product(*(range(n) for n, _, _ in reversed(axes))):
        for i, (n, g, start) in zip(reversed(ids), axes, strict=True):
            expected += [start + i, i // g, min(g, n - i // g * g), -(-n // g), g]
        expected.append(dimensions)
    result = host.launch(general, "positions", [vulkan.Buffer(bytes(4 * len(expected)))], size, group, offset)
    assert list(memoryview(result.buffers[0]).cast("I")) == expected, (size, group, offset)


def refused(*launch):
    try:
        host.launch(uniform, *launch)
    except vulkan.LaunchError as error:
        print(error)


with vulkan.Host() as host:
    check_positions([8], [4], [0])
    check_positions([3, 4], [4, 2], [0, 9])
    check_positions([7, 5, 3], [4, 2, 2], [100, 20, 3])

    data, local = vulkan.Buffer(b"abcde"), vulkan.Local(5)
    result = host.launch(uniform, "mirror", [data, local, b"\1"], [5], [5], repeat=3)
    assert result.buffers[0] == b"hgfed" and len(result.seconds) == 3, result

    table = [vulkan.Buffer(bytes(8)), struct.pack("i", 90), struct.pack("100i", *range(0, 200, 2))]
    assert host.launch(general, "look_up", table, [2], global_offset=[8]).buffers[0] == struct.pack("2i", 196, 198)

    refused("mirror", [data], [5])
    refused("mirror", [data, data, b"\1"], [5])
    refused("mirror", [data, local, b"\1\2"], [5])
    refused("mirror", [data, vulkan.Local(1 << 30), b"\1"], [5])
    refused("mirror", [data, local, b"\1"], [1 << 20], [1 << 20])
    refused("mirror", [data, local, b"\1"], [5], [4])
    refused("mirror", [data, local, b"\1"], [5], [5], [1])
    refused("look_up", table, [2], [1])
    refused("absent", [], [1])
    refused("mirror", [data, local, b"\1"], [0])
