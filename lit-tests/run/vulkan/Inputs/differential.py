"""Runs random kernels on Vulkan and as host C, and compares all that they write.

usage: differential.py FOLDER FIRST_SEED COUNT
"""

import ctypes
import random
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import llvm_tool, run
from random_kernels import ITEMS, PRELUDE, WORDS, Kernel

BATCH = 10  # Kernels in one file.
BUILDS = [("spir64", "-O2"), ("spirv32", "-O2"), ("spir", "-O0"), ("spirv64", "-O3")]


def on_host(library, name, data):
    out = ctypes.create_string_buffer(len(data))
    for item in range(ITEMS):
        ctypes.c_uint.in_dll(library, "item").value = item
        library[name](out, data)
    return out.raw


def wrong_kernels(host, folder, seeds):
    kernels = [Kernel(seed) for seed in seeds]
    folder.mkdir(parents=True, exist_ok=True)
    source, binary = folder / "kernels.cl", folder / "host.so"
    source.write_text(PRELUDE + "".join(kernel.text() for kernel in kernels))
    run(llvm_tool("clang"), "-x", "c", "-w", "-shared", "-fPIC", source, "-o", binary)
    library = ctypes.CDLL(str(binary))
    triple, level = BUILDS[seeds.start // BATCH % len(BUILDS)]
    layout = vulkan.build(source, folder, flags=("-w", level), triple=triple)
    for kernel in kernels:
        data = random.Random(kernel.name).randbytes(4 * WORDS * ITEMS)
        buffers = [vulkan.Buffer(bytes(len(data))), vulkan.Buffer(data)]
        if host.launch(layout, kernel.name, buffers, [ITEMS], [ITEMS]).buffers[0] != on_host(
            library, kernel.name, data
        ):
            print(f"{source}: {kernel.name} is wrong for {triple} {level}", flush=True)
            yield kernel.name


def main(folder, first, count):
    seeds = range(int(first), int(first) + int(count))
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    with vulkan.Host() as host:
        wrong = [
            name for batch in batches for name in wrong_kernels(host, Path(folder).resolve() / str(batch.start), batch)
        ]
    print(f"{len(seeds)} kernels, {len(wrong)} wrong")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
