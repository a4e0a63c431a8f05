"""Runs random kernels on the host before and after promotion, in every mode, and compares the memory.

python -m kerfdev.stateful.differential [--seed FIRST] [--count N] [--keep FOLDER]
"""

import argparse
import ctypes
import json
import mmap
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerfdev.stateful import emulate, random_kernels
from kerfdev.stateful.random_kernels import FAR, REACH, Kernel
from kerfdev.toolchain import llvm_tool, opt, run

SPIR = ("-target", "spir64")
AMDGPU = ("-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib")
VARIANTS = {
    SPIR: [
        "mode=bindful;atomics",
        "mode=bindful;buffer-offset;atomics",
        "mode=bindful;buffer-offset=optional;max-buffers=2",
        "mode=bindless;buffer-offset=optional;atomics",
        "mode=bindless;buffer-offset;positive-offsets",
        "mode=offset32;atomics",
    ],
    AMDGPU: ["mode=offset32;positive-offsets;atomics", "mode=amdgpu", "mode=amdgpu;positive-offsets"],
}
LEVELS = ("-O2", "-O0", "-O2", "-O1")
BUFFERS, WORK_ITEMS, WINDOW = 4, 3, 2 * REACH
MAP_NORESERVE = 0x4000


class Memory:
    """The allocations, with 4 GiB of untouched pages around each, so that a wrapped offset is a wrong result."""

    def __init__(self) -> None:
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE
        self.pages = mmap.mmap(-1, (2 * BUFFERS + 1) << 32, flags=flags)
        origin = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))
        self.allocations = [origin + ((2 * index + 1) << 32) for index in range(BUFFERS)]
        self.windows = [start + shift for start in self.allocations for shift in (0, FAR)]
        self.contents = [random.Random(index).randbytes(WINDOW) for index in range(len(self.windows))]

    def reset(self) -> None:
        for window, contents in zip(self.windows, self.contents, strict=True):
            ctypes.memmove(window, contents, WINDOW)

    def read(self) -> list[bytes]:
        return [ctypes.string_at(window, WINDOW) for window in self.windows]


@dataclass
class Build:
    library: ctypes.CDLL
    # The layout report's `stateful` member, by kernel.
    promotions: dict[str, Any]

    def run(self, kernel: Kernel, memory: Memory) -> list[bytes]:
        """Acts as a host that knows only what the layout report says."""
        pointers = [start + (REACH if kernel.is_centred else 0) for start in memory.allocations]
        pointers[2] += 1  # The `uchar *` is misaligned.
        arguments = dict(enumerate([*pointers, *random_kernels.scalar_arguments(random.Random(kernel.name))]))
        bases = (ctypes.c_uint64 * 64).in_dll(self.library, "bases")
        bases[:] = [0] * len(bases)
        for buffer in self.promotions.get(kernel.name, {}).get("buffers", []):
            index = buffer["arg"]
            base = memory.allocations[index] if buffer["base"] == "allocation" else pointers[index]
            handle = 40 - index
            hidden = [(buffer["offset_arg"], pointers[index] - base), (buffer["handle_arg"], handle)]
            arguments |= {place: value for place, value in hidden if place is not None}
            if buffer["slot"] is not None or buffer["handle_arg"] is not None:
                bases[handle if buffer["slot"] is None else buffer["slot"]] = base & ~3  # As the hardware would.
                if buffer["addressing"] == "stateful":
                    arguments[index] = 0
        memory.reset()
        for work_item in range(WORK_ITEMS):
            ctypes.c_uint64.in_dll(self.library, "work_item").value = work_item
            self.library[kernel.name](*(ctypes.c_int64(arguments[index]) for index in range(len(arguments))))
        return memory.read()


def promote(ir: str, options: str, library: Path) -> Build:
    report = library.with_suffix(".json")
    promoted = run(*opt(), f"-passes=kerf-stateful<{options}>,kerf-layout<json={report}>", "-S", stdin=ir)
    kernels = json.loads(report.read_text())["kernels"]
    promotions = {kernel["name"]: kernel["stateful"] for kernel in kernels if "stateful" in kernel}
    return Build(emulate.load(promoted, library), promotions)


def check_batch(seeds: range, level: str, folder: Path, memory: Memory, tally: Counter[str]) -> list[str]:
    """Returns the mismatches, and counts in `tally` the kernels that ran with something promoted."""
    kernels = [random_kernels.generate(seed) for seed in seeds]
    source = folder / f"{seeds.start}.cl"
    source.write_text(random_kernels.PRELUDE + "".join(kernel.source for kernel in kernels))
    mismatches = []
    for target, variants in VARIANTS.items():
        flags = [level, "-cl-std=CL2.0", "-fno-strict-aliasing", "-fno-unroll-loops", "-w", "-S", "-emit-llvm"]
        ir = run(llvm_tool("clang"), *target, *flags, source, "-o", "-")
        # clang keeps a second copy of each kernel for other kernels to call.
        ir = run(llvm_tool("opt"), "-passes=internalize,globaldce", "-internalize-public-api-list=k*", "-S", stdin=ir)
        stem = f"{seeds.start}-{target[1]}"
        before = Build(emulate.load(ir, folder / f"{stem}.so"), {})
        builds = {options: promote(ir, options, folder / f"{stem}-{n}.so") for n, options in enumerate(variants)}
        for kernel in kernels:
            expected = before.run(kernel, memory)
            for options, after in builds.items():
                if not (kernel.is_centred and "positive-offsets" in options) and kernel.name in after.promotions:
                    tally[f"{target[1]} {options}"] += 1
                    if after.run(kernel, memory) != expected:
                        mismatches.append(f"{target[1]} {level} {options}:\n{kernel.source}")
    return mismatches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--batch", type=int, default=30, help="kernels in one module")
    parser.add_argument("--keep", type=Path, help="leave the sources and libraries in this folder")
    arguments = parser.parse_args()
    memory, tally, mismatches = Memory(), Counter[str](), []
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    for number, start in enumerate(range(0, len(seeds), arguments.batch)):
        with tempfile.TemporaryDirectory() as folder:
            batch, level = seeds[start : start + arguments.batch], LEVELS[number % len(LEVELS)]
            mismatches += check_batch(batch, level, arguments.keep or Path(folder), memory, tally)
    print(*mismatches, sep="\n", end="")
    for variant, promoted in tally.items():
        print(f"{variant}: {promoted} kernels promoted and run")
    print(f"{len(seeds)} kernels, {len(mismatches)} mismatches")
    # A variant that promotes next to nothing would pass without testing anything.
    is_thorough = len(tally) == sum(map(len, VARIANTS.values())) and min(tally.values()) >= len(seeds) / 5
    sys.exit(0 if is_thorough and not mismatches else 1)


if __name__ == "__main__":
    main()
