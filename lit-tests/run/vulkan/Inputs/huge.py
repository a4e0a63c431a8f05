"""Checks huge.cl: huge.py SOURCE FOLDER."""

import array
import sys
from pathlib import Path

from kerfdev import vulkan

BOX = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2]


def scramble(item):
    state = [item, 1, 2]
    for step in range(3 * 256):
        other = state[(step + 1) % 3]
        total = (state[step % 3] + BOX[other & 15]) % 2**32
        state[step % 3] = (total << 7 | total >> 25) % 2**32 ^ int.from_bytes(other.to_bytes(4, "little"), "big")
    return state[item % 3]


source, folder = sys.argv[1:]
layout = vulkan.build(Path(source), Path(folder), ["-O2"])
assert Path(folder, "scramble.spv").stat().st_size > 8000 * 20, "the kernel is no longer huge"
with vulkan.Host() as host:
    words = array.array("I", host.launch(layout, "scramble", [vulkan.Buffer(bytes(32))], [8]).buffers[0])
assert list(words) == [scramble(item) for item in range(8)], words
print("all right")
