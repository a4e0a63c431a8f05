"""Compiles and validates an OpenCL C file, and prints each kernel's SPIR-V.

usage: disassemble.py SOURCE FOLDER [-CLANG_FLAG | KERF_VULKAN_OPTION]...
"""

import json
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import run
from kerfdev.vulkan import tools

flags = [word for word in sys.argv[3:] if word.startswith("-")]
options = [word for word in sys.argv[3:] if word not in flags]
layout = vulkan.build(Path(sys.argv[1]), Path(sys.argv[2]), ["-O2", *flags], options)
for kernel in json.loads(layout.read_text())["kernels"]:
    print(run(tools.validator().with_name("spirv-dis"), layout.parent / kernel["vulkan"]["module"]))
