"""Builds recompiled.cl several times into one folder, and launches each build twice: recompiled.py SOURCE FOLDER."""

import struct
import sys
from pathlib import Path

from kerfdev import vulkan

source, folder = map(Path, sys.argv[1:])

with vulkan.Host() as host:
    for start, size in [(10, 1), (10, 1), (50, 1), (50, 4)]:
        layout = vulkan.build(source, folder, ["-O2", "-cl-std=CL3.0", f"-DSTART={start}", f"-DSIZE={size}"])
        results = [host.launch(layout, "count", [vulkan.Buffer(bytes(4))], [1]).buffers[0] for _ in range(2)]
        print(f"{start} in {size}:", *struct.unpack("2i", b"".join(results)))
