"""Runs random kernels on Vulkan and as host C, and compares all that they write.

usage: differential.py FOLDER control|memory FIRST_SEED COUNT
"""

import array
import random
import sys
from pathlib import Path

from kerfdev import emulator, vulkan
from kerfdev.ranges import Range
from kerfdev.toolchain import llvm_tool, run
from kerfdev.vulkan import random_kernels, random_memory
from kerfdev.vulkan.random_kernels import ITEMS

GENERATORS = {"control": random_kernels, "memory": random_memory}
BATCH = 10  # Kernels in one file.
BUILDS = [
    ("spir64", "-O2", []),
    ("spirv32", "-O2", ["8bit-storage", "16bit-storage"]),
    ("spir", "-O0", []),
    ("spirv64", "-O3", ["16bit-storage"]),
]
FLAGS = ["-w", "-fwrapv", "-fno-strict-aliasing", "-include", str(Path(__file__).with_name("portable.h"))]


def on_host(module, name, data):
    out = array.array("B", bytes(len(data)))
    module.launch(name, Range.of([ITEMS], [ITEMS]), [out, array.array("B", data)], emulator.Order.SHUFFLED)
    return bytes(out)


def wrong_kernels(host, folder, generator, seeds):
    kernels = [generator.Kernel(seed) for seed in seeds]
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "kernels.cl"
    source.write_text(generator.PRELUDE + "".join(kernel.text() for kernel in kernels))
    # Python's buffers are not aligned for the widest vectors.
    ir = run(llvm_tool("clang"), "-x", "c", *FLAGS, "-fmax-type-align=8", "-S", "-emit-llvm", source, "-o", "-")
    module = emulator.Module(ir, folder / "host.so", opencl=True)
    triple, level, options = BUILDS[seeds.start // BATCH % len(BUILDS)]
    layout = vulkan.build(source, folder, ["-cl-std=CL2.0", *FLAGS, level], options, triple)
    for kernel in kernels:
        data = random.Random(kernel.name).randbytes(4 * generator.WORDS * ITEMS)
        buffers = [vulkan.Buffer(bytes(len(data))), vulkan.Buffer(data)]
        result = host.launch(layout, kernel.name, buffers, [ITEMS], [ITEMS]).buffers[0]
        if result != on_host(module, kernel.name, data):
            print(f"{source}: {kernel.name} is wrong for {triple} {level}", flush=True)
            yield kernel.name


def main(folder, kind, first, count):
    seeds, wrong = range(int(first), int(first) + int(count)), []
    with vulkan.Host() as host:
        for start in seeds[::BATCH]:
            batch = range(start, min(start + BATCH, seeds.stop))
            wrong += wrong_kernels(host, Path(folder).resolve() / str(start), GENERATORS[kind], batch)
    print(f"{len(seeds)} kernels, {len(wrong)} wrong")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
