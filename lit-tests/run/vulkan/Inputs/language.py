"""Launches the kernels of language.cl, and checks what they write.

usage: language.py SOURCE FOLDER TRIPLE CLANG_FLAGS [KERF_VULKAN_OPTION...]
"""

import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

from kerfdev import layout, vulkan
from kerfdev.vulkan import Buffer, Local, Same


def pack(code, values):
    values = list(values)
    return struct.pack(f"<{len(values)}{code}", *values)


def zeros(size):
    return Buffer(bytes(size))


@dataclass
class Launch:
    kernel: str
    items: int
    arguments: list
    expected: list  # The first bytes of each buffer, or a function that tests them.
    options: dict = field(default_factory=dict)


def arguments():
    values = [struct.pack(code, value) for code, value in [("b", -3), ("H", 60000), ("e", 1.5), ("d", 2.0**40)]]
    values += [pack("f", [1, 2, 30, 4]), struct.pack("bq3h2x", -1, 2**50, 7, 8, 9)]
    total = -3 + 60000 + 6 + 2**40 + 30 - 1 + 2**50 + 7
    yield Launch("small_arguments", 3, [zeros(24), *values], [pack("q", [total + 100, total, total])])
    values = [pack("i", range(50)), pack("q", range(0, 1600, 100))]
    yield Launch("large_arguments", 50, [zeros(200), *values], [pack("i", range(1549, 1499, -1))])


def memory():
    def has_triples(data):
        return all(data[4 * i : 4 * i + 3] == bytes([i, 1, 2]) for i in range(64))

    buffers = [Buffer(b"\xf0" * 64), Buffer(pack("H", range(64))), zeros(256)]
    expected = [bytes(0xF0 ^ i for i in range(64)), pack("H", range(0x101, 0x141)), has_triples]
    yield Launch("narrow_stores", 64, buffers, expected)

    before = b"".join(struct.pack("<BIQ", i, 0xFFFFFF00 + i, 2**40 + 0x100) for i in range(8))
    after = b"".join(struct.pack("<BIQ", i, i, 2**40 + 2**32 + i) for i in range(8))
    yield Launch("unaligned", 8, [Buffer(before)], [after])

    rows = (bytes(255 if j // 2 == i % 8 else 16 * (i % 4) + j for j in range(16)) for i in range(64))
    yield Launch("casts", 64, [zeros(1024)], [b"".join(rows)])
    yield Launch("same_buffer_views", 4, [zeros(64)], [pack("f", [-1, 8, 1, 1] * 4)])

    data = pack("i", [0, 0, 1, 2, 4, 5, 6, 7, 9, 10, 11, 11, 12, 13, 14, 15]) + bytes([16, 7, 7, 7])
    buffers = [Buffer(pack("i", range(17))), Buffer(b"\xff" * 200), pack("i", [3])]
    yield Launch("copies", 1, buffers, [data, pack("i", [0, 0, 0, 5] + [0] * 46)])
    expected = ((i % 3 + 1) * (10**10 + 1) + letter for i, letter in enumerate(b"kerf!\0"))
    yield Launch("tables", 6, [zeros(48)], [pack("q", expected)])
    yield Launch("pointer_tables", 9, [zeros(9)], [b"akrbefcr!"])


def pointers():
    expected = [pack("i", ((i + rounds) % 64 + rounds for i in range(64))) for rounds in (2, 3)]
    yield Launch("ping_pong", 64, [Buffer(pack("i", range(64))), zeros(256), pack("i", [3])], expected)
    yield Launch("generic_pointers", 8, [Buffer(pack("i", [30] * 8))], [pack("i", [11031, 21031, 31030, -970] * 2)])

    planes = [[0] * 16 for _ in range(3)]
    for i in range(6):
        planes[i % 3][i + 8 * (i % 2 == i % 3)] = i % 3 + 1
    yield Launch("pointer_arrays", 6, [zeros(64)] * 3, [pack("i", plane) for plane in planes])

    expected = (10000 * sum(range(i + 1)) + 101 * ((i + 3) // 4 * 4) for i in range(8))
    yield Launch("pointer_arithmetic", 8, [zeros(32), Buffer(pack("i", range(12)))], [pack("i", expected)])

    expected = pack("i", (sum((i + 1) * (start + 2 * (i // 2) + 3 - i % 2) for i in range(40)) for start in range(4)))
    yield Launch("pointer_walk", 4, [zeros(16), Buffer(bytes(range(48))), pack("i", [-1])], [expected])

    expected = bytes([0] * 4 + [2] * 4 + [0] * 9 + [1] * 3 + [0] * 4 + [2] * 4 + [0] * 4)
    yield Launch("align_by_steps", 2, [zeros(32)], [expected])
    yield Launch("bound_twice", 4, [zeros(64), Same(0), Same(0)], [pack("i", [0x108, 0x107, 0x108, 0] * 4)])

    buffers = [zeros(8), Buffer(pack("i", [1, 2])), None, None]
    yield Launch("null_buffers", 2, buffers, [pack("i", [101, 1102])])


def groups():
    for size in (4, 64):
        expected = pack("q", (1000 * sum(range(start, start + size)) + size for start in range(0, 128, size)))
        yield Launch("reduce", 128, [zeros(256), Local(8 * size), Local(size)], [expected], {"local_size": [size]})
    expected = pack("i", (value for i in range(10) for value in (100 + i, 4 if i < 8 else 2, i // 4, 3 + 1)))
    yield Launch("ranges", 10, [zeros(160)], [expected], {"local_size": [4], "global_offset": [100]})

    expected = [struct.pack("iif", -63, -1, 64), pack("Q", [63 << 58, 2**39 + 0x0101010101010101])]
    yield Launch("old_atomics", 64, [zeros(12), zeros(16)], expected)
    expected = [pack("i", [128, -63, 192, -1]), pack("i", [1]), pack("f", [2.5])]
    yield Launch("new_atomics", 64, [zeros(16), zeros(4), zeros(4)], expected)
    expected = pack("i", (sum(i for i in range(80) if item > i * 37 % 80) for item in range(96)))
    yield Launch("crowded_branches", 96, [zeros(384)], [expected])
    yield Launch("endless", 4, [zeros(16), pack("i", [0])], [pack("i", [1] * 4)])


def is_right(host, path, launch):
    options = {"local_size": [launch.items]} | launch.options
    buffers = host.launch(path, launch.kernel, launch.arguments, [launch.items], **options).buffers.values()
    pairs = zip(buffers, launch.expected, strict=False)
    return all(expected(data) if callable(expected) else data.startswith(expected) for data, expected in pairs)


def any_wrong(path, launches):
    """Runs the launches, which must cover every kernel, and names those that fail."""
    kernels = {kernel["name"] for kernel in layout.load(path)["kernels"]}
    assert kernels == {launch.kernel for launch in launches}
    with vulkan.Host() as host:
        wrong = [launch.kernel for launch in launches if not is_right(host, path, launch)]
    print(f"{len(kernels)} kernels, {len(wrong)} wrong", *wrong)
    return bool(wrong)


def main(source, folder, triple, flags, *options):
    flags, options = ["-cl-std=CL2.0", *flags.split()], ["global-offset", "non-uniform", *options]
    path = vulkan.build(Path(source), Path(folder), flags, options, triple)
    launches = [*arguments(), *memory(), *pointers(), *groups()]
    return any_wrong(path, launches)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
