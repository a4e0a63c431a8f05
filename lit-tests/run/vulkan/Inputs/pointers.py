"""Launches the kernels of pointers.cl, and checks what they write.

usage: pointers.py SOURCE FOLDER clang|opt TRIPLE LEVEL
"""

import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import llvm_tool, run
from kerfdev.vulkan import Buffer, Same
from language import Launch, any_wrong, pack, zeros


def ints(*values):
    return pack("i", values)


def overlapping():
    """Each gets one buffer twice, and then two buffers."""
    size, n = 128, 40
    start = bytes(range(size))

    def smear(source, target):
        for i in range(n):
            target[i + 2] = source[i] + 3

    def pack_bytes(source, target):
        for i in range(n):
            target[i + 8] = source[2 * i] + 1

    def smear_rounds(a, b):
        for source, target in [(a, b), (b, a), (a, b)]:
            for i in range(n):
                target[i + 1] = source[i] + 1

    def carry(sums, flags):
        sums, flags = memoryview(sums).cast("i"), memoryview(flags).cast("i")
        for i in range(20):
            sums[i + 1] = sums[i] + 5
            flags[i + 1] = i

    def backwards(source, target):
        source, target = memoryview(source).cast("H"), memoryview(target).cast("H")
        for i in reversed(range(n)):
            target[i] = source[i + 3] + 2

    def move(target, source):
        target[12:92] = source[:80]

    cases = [("smear", smear, [n]), ("pack", pack_bytes, [n]), ("smear_rounds", smear_rounds, [n, 3])]
    for kernel, model, values in [
        *cases,
        ("carry", carry, [20]),
        ("move", move, [3, 20]),
        ("backwards", backwards, [n]),
    ]:
        only, first, second = bytearray(start), bytearray(start), bytearray(size)
        model(only, only)
        model(first, second)
        yield Launch(kernel, 1, [Buffer(start), Same(0), *map(ints, values)], [bytes(only)])
        yield Launch(kernel, 1, [Buffer(start), zeros(size), *map(ints, values)], [bytes(first), bytes(second)])
    yield Launch("up_to", 1, [zeros(12), Same(0), ints(1), ints(11)], [bytes([0, *[2] * 10, 0])])
    yield Launch("up_to", 1, [zeros(12), zeros(12), ints(0), ints(11)], [bytes(12), bytes([*[2] * 11, 0])])
    yield Launch("apart", 1, [Buffer(ints(9)), zeros(4), ints(1)], [ints(0)])


def far_below(triple):
    # Steps of 4 bytes, of 64 MiB and, where pointers have room for them, of 1 and 4 GiB.
    for stride in [1, 2**24] + [2**28, 2**30] * triple.endswith("64"):
        above = 3 if stride == 1 else 1
        yield Launch("descend", 1, [zeros(12), ints(2), ints(stride)], [ints(above, above, 1)])


def in_structs():
    yield Launch("last_of_longer", 1, [zeros(12), zeros(12), ints(3)], [ints(0, 0, 7), ints(0, 0, 0)])
    yield Launch("last_of_longer", 1, [zeros(12), zeros(12), ints(1)], [ints(0, 0, 0), ints(0, 7, 0)])
    yield Launch("drain", 1, [zeros(16), zeros(12), ints(1)], [ints(1, 3, 5, 7), ints(2, 4, 6)])
    yield Launch("relay", 1, [Buffer(ints(10)), zeros(4), ints(3)], [ints(12), ints(13)])
    yield Launch("relay", 1, [zeros(4), zeros(4), ints(5)], [ints(2), ints(1)])
    lists = [Buffer(ints(1, 4, 5, 99)), Buffer(ints(2, 3, 6, 99))]
    yield Launch("merge", 1, [zeros(24), *lists, ints(6)], [ints(1, 2, 3, 4, 5, 6)])
    yield Launch("slice_table", 1, [zeros(16), zeros(16), ints(1)], [ints(0, 0, 0, 0), ints(0, 0, 7, 0)])
    yield Launch("slice_table", 1, [zeros(16), zeros(16), ints(2)], [ints(0, 0, 0, 7), ints(0, 0, 0, 0)])


def main(source, folder, tool, triple, level):
    if tool == "opt":
        run(llvm_tool("clang"), "-target", triple, level, "-c", "-emit-llvm", source, "-o", f"{folder}.bc")
        path = vulkan.lower(Path(f"{folder}.bc"), Path(folder))
    else:
        path = vulkan.build(Path(source), Path(folder), [level], triple=triple)
    launches = [*overlapping(), *far_below(triple), *in_structs()]
    return any_wrong(path, launches)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
