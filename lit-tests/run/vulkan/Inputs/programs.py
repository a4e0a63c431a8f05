"""Checks programs.cl: programs.py SOURCE FOLDER LEVEL [DEVICE]. With a device, the folder is compiled already."""

import array
import struct
import sys
from pathlib import Path

from kerfdev import vulkan

source, folder, level, *device = sys.argv[1:]
layout = Path(folder, "layout.json") if device else vulkan.build(Path(source), Path(folder), [level, "-cl-std=CL3.0"])

PRINTED = """plain
-3|    3|30  |-3|3298534883328|d|%
2.50|2.500000e+00|0.5|0.83333333333333337
2.500000,1.000000,2.000000,3.000000|1,2,3|0x3,0xff|2.5,2.0
one "many  " é
"""


def first(code, count, kernel, others, *ranges, **options):
    result = host.launch(layout, kernel, [vulkan.Buffer(bytes(4 * count)), *others], *ranges, **options)
    return list(array.array(code, result.buffers[0])), result


def expect(found, expected):
    assert found == expected, f"{found} is not {expected}"


with vulkan.Host(*device) as host:
    expect(host.launch(layout, "formats", [struct.pack("i", 3), struct.pack("f", 2.5)], [1]).printed, PRINTED)
    status, result = first("i", 100, "chatter", [], [100])
    expect(
        (status, sorted(map(int, result.printed[:-1].split(","))), result.printed_all), ([0] * 100, [*range(100)], True)
    )
    status, result = first("i", 100, "chatter", [], [100], printf_bytes=84)
    expect(sorted(map(int, result.printed[:-1].split(","))), [item for item in range(100) if status[item] == 0])
    expect((status.count(-1), result.printed_all), (90, False))

    expect(first("f", 6, "recall", [], [1])[0], [1.5, 0, 0, 0, 10, ord("k")])
    for value in (20, 30):
        host.launch(layout, "record", [struct.pack("f", value)], [1])
    expect(first("f", 6, "recall", [], [1])[0], [31, 0, 0, 20, 12, ord("k")])

    expect(first("i", 4, "spaces", [], [4])[0], [2001, 1014, 100, 0])
    expect(first("f", 2, "accumulate", [], [512], [64])[0], [-sum(range(512)), 511])

    volume = vulkan.Image(bytes(192), "3d", [2, 3, 4], "RG", "FLOAT")
    layers = vulkan.Image(bytes(840), "2d_array", [5, 6, 7], "RGBA", "UNORM_INT8")
    line = vulkan.Image(bytes(18), "1d_buffer", [9], "R", "SIGNED_INT16")
    expect(first("i", 10, "describe", [volume, layers, line], [1])[0], [2, 3, 4, 0, 5, 6, 7, 9, 1, 1])
    rows = vulkan.Image(struct.pack("6e", 1, 2, 3, 4, 5, 6), "1d_array", [2, 3], "R", "HALF_FLOAT")
    expect(first("f", 12, "edges", [rows], [1])[0], [0, 0, 0, 1, 4, 0, 0, 1, 5, 0, 0, 1])
    pixel = vulkan.Image(b"abcd", "1d", [1], "RGBA", "UNORM_INT8")
    expect(host.launch(layout, "blank", [pixel, struct.pack("f", float("nan"))], [1]).buffers[0], b"\0\xff\0\0")
    counted = vulkan.Image(array.array("I", [*range(64)] + [0] * 128).tobytes(), "2d", [64, 3], "R", "UNSIGNED_INT32")
    expect(
        list(array.array("I", host.launch(layout, "mirror", [counted], [64], [64]).buffers[0])[128:]),
        [*range(64, 0, -1)],
    )

    # A prime, so each group has one work-item, and there are more groups than some devices take at once.
    assert first("I", 65537, "number", [], [65537])[0] == [item + 2 * 65537 for item in range(65537)]
print("all right")
