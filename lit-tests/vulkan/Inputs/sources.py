"""Checks a layout against its schema, and prints each kernel with its source file."""

import sys
from pathlib import Path

from kerfdev import layout

path = Path(sys.argv[1])
kernels = layout.load(path)["kernels"]
assert all(path.with_name(kernel["vulkan"]["module"]).is_file() for kernel in kernels)
print(*(f"{kernel['source_file']}:{kernel['name']}" for kernel in kernels))
