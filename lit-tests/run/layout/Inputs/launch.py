"""Runs each kernel of groups.cu as one group, and prints what it writes."""

import array
import struct
import sys
from pathlib import Path

from kerfdev import emulator
from kerfdev.ranges import Range

THREADS = 8

path = Path(sys.argv[1])
module = emulator.Module(path.read_text(), path.with_suffix(".so"))
module.set("bias", struct.pack("i", 1000))
for kernel in ["rotate", "weigh"]:
    out = array.array("i", [0] * THREADS)
    module.launch(kernel, Range.of([THREADS], [THREADS]), [out], emulator.Order.SHUFFLED)
    print(f"{kernel}:", *out)
