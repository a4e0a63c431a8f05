"""Runs random kernels on Vulkan and as host C, and compares all that they write."""

import argparse
import array
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from kerfdev import emulator, vulkan
from kerfdev.ranges import Range
from kerfdev.toolchain import TARGET, llvm_tool, run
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


def on_host(module: emulator.Module, name: str, data: bytes) -> bytes:
    out = array.array("B", bytes(len(data)))
    module.launch(name, Range.of([ITEMS], [ITEMS]), [out, array.array("B", data)], emulator.Order.SHUFFLED)
    return bytes(out)


def wrong_kernels(host: vulkan.Host, folder: Path, generator: ModuleType, seeds: range) -> Iterator[str]:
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check vulkan", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=TARGET / "check" / "vulkan")
    parser.add_argument("kind", nargs="?", choices=GENERATORS, default="control")
    parser.add_argument("first_seed", nargs="?", type=int, default=0)
    parser.add_argument("count", nargs="?", type=int, default=1000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    wrong: list[str] = []
    with vulkan.Host() as host:
        for start in seeds[::BATCH]:
            batch = range(start, min(start + BATCH, seeds.stop))
            wrong += wrong_kernels(host, arguments.folder.resolve() / str(start), GENERATORS[arguments.kind], batch)
    print(f"{len(seeds)} kernels, {len(wrong)} wrong")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
