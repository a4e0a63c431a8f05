import struct
import sys
from pathlib import Path

from kerfdev import vulkan

source, out, triple, *flags = sys.argv[1:]
layout = vulkan.build(Path(source), Path(out), flags, triple=triple)


def expect(kernel, code, given, expected, size, *more):
    """Runs one work-group. The output starts as zeros, and has two more elements, which must stay so."""
    expected = [*expected, 0, 0]
    result = struct.Struct(f"{len(expected)}{code}")
    buffers = [vulkan.Buffer(bytes(result.size)), vulkan.Buffer(struct.pack(f"{len(given)}{code}", *given))]
    found = list(result.unpack(host.launch(layout, kernel, [*buffers, *more], size, size).buffers[0]))
    assert found == expected, f"{kernel} gives {found}, not {expected}"


with vulkan.Host() as host:
    expect("triples", "h", range(7), [3, 2, 1, 6, 5, 4], [2])
    expect("halves", "e", [1, -1, 0, 2**-24, 65504, 4], [1 + 2**-10, -1, 0, 0, 2**-23, float("inf"), 4 + 2**-8], [2])
    mask = [7, 0, 13, 2, 0xFFFFFFFC, 5, 3, 3]
    expect("shuffled", "i", range(8), [m % 4 for m in mask] + [m % 8 for m in mask], [1], struct.pack("8I", *mask))
    scattered = [value for i in reversed(range(10)) for value in (6 * i, 6 * i + 1, 0, 0)]
    expect("strided", "f", range(60), scattered, [2, 2, 2])
    expect("whole_vectors", "B", range(1, 25), range(1, 21), [3], vulkan.Local(20))
