"""Checks clvk.cl: clvk.py SOURCE FOLDER"""

import array
import math
import struct
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.vulkan import Buffer, Local

source, folder = sys.argv[1], Path(sys.argv[2])
module = vulkan.clspv(source, "-printf-buffer-size=44", out=folder / "module.spv")


def integer(value):
    return struct.pack("i", value)


def words(kernel, count, others, *ranges, module=module):
    result = host.launch(module, kernel, [Buffer(bytes(4 * count)), *others], *ranges)
    return list(array.array("i", result.buffers[0]))


def expect(found, expected):
    assert found == expected, f"{found} is not {expected}"


with vulkan.Host() as host:
    expect(words("widen", 7, [Buffer(bytes(range(1, 8))), integer(7)], [1]), list(range(1, 8)))
    expect(words("last_byte", 1, [Local(7), integer(7)], [1]), [3])
    expect(words("ids", 5, [], [5], [3], [7]), [317, 318, 319, 1210, 1211])
    # More groups than one dispatch can have.
    expect(words("ids", 70000, [], [70000], [1])[-1], 69999119)
    expect(words("large", 1, [struct.pack("100i", *range(100)), b"\xff"], [1]), [98])

    floats = Buffer(struct.pack("5f", 1, math.nan, math.inf, -math.inf, -0.0))
    result = host.launch(module, "specials", [floats, Buffer(bytes(20))], [5])
    expect(list(array.array("i", result.buffers[1])), [4, 25, 18, 22, 4])
    expect(result.buffers[0][16:], bytes(4))

    expect(host.launch(module, "greet", [], [1]).printed, "hello\nall 100%\n")
    result = host.launch(module, "count", [Buffer(bytes(20))], [5])
    expect((result.printed, result.printed_all), ("7\n" * 3, False))
    expect(sorted(array.array("i", result.buffers[0])), [-1, -1, 0, 0, 0])

    (folder / "bytes.cl").write_text("kernel void bytes" + Path(source).read_text().split("kernel void bytes")[1])
    plain = vulkan.clspv(folder / "bytes.cl", "-int8=0", "-hack-image1d-buffer-bgra", out=folder / "plain.spv")
    expect(words("bytes", 6, [integer(6)], [6], [6], module=plain), [15, 12, 9, 6, 3, 0])
    # lavapipe reorders the channels itself, so the workaround undoes that.
    for which, order, red in [(module, "BGRA", 0), (plain, "BGRA", 1), (plain, "RGBA", 1)]:
        image = vulkan.Image(bytes([255, 0, 0, 0]), "1d_buffer", [1], order, "UNORM_INT8")
        expect(struct.unpack("4f", host.launch(which, "texel", [image, Buffer(bytes(16))], [1]).buffers[1])[0], red)
