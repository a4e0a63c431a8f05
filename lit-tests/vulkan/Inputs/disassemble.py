"""Compiles and validates an OpenCL C file, and prints each kernel's SPIR-V."""

import json
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import run
from kerfdev.vulkan import tools

layout = vulkan.build(Path(sys.argv[1]), Path(sys.argv[2]), options=sys.argv[3:])
for kernel in json.loads(layout.read_text())["kernels"]:
    print(run(tools.validator().with_name("spirv-dis"), layout.parent / kernel["vulkan"]["module"]))
