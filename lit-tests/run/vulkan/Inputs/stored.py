"""Emits stored IR over its stored layout, and launches the shader from the new layout and from the old."""

import shutil
import struct
import sys
from pathlib import Path

from kerfdev import layout, vulkan

stored, folder = map(Path, sys.argv[1:])
new = vulkan.lower(stored / "lowered.ll", folder)
old = Path(shutil.copy(stored / "layout.json", folder / "old.json"))
with vulkan.Host() as host:
    for path in (new, old):
        assert len(layout.load(path)["kernels"]) == 1
        result = host.launch(path, "mirror", [vulkan.Buffer(bytes([1, 2, 3, 9])), struct.pack("f", 5)], [4], [4])
        assert result.buffers[0] == bytes([5, 3, 2, 1]), path
