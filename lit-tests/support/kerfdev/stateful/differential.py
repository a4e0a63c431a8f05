"""Runs random kernels on the host before and after promotion, in every mode, and compares the memory."""

import argparse
import array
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

from kerfdev import emulator
from kerfdev.ranges import Range
from kerfdev.stateful import descriptors, random_kernels
from kerfdev.stateful.random_kernels import FAR, REACH, Kernel
from kerfdev.toolchain import llvm_tool, opt, run

SPIR = ("-target", "spir64")
AMDGPU = ("-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib")
# One list for each mode. Successive modules take successive options from each list.
VARIANTS = {
    SPIR: [
        [
            "mode=bindful;atomics",
            "mode=bindful;buffer-offset;atomics",
            "mode=bindful;buffer-offset=optional;max-buffers=2",
        ],
        ["mode=bindless;buffer-offset=optional;atomics"] * 2 + ["mode=bindless;buffer-offset;positive-offsets"],
    ],
    AMDGPU: [
        ["mode=offset32;positive-offsets;atomics"] * 2 + ["mode=offset32;atomics"],
        ["mode=amdgpu", "mode=amdgpu;positive-offsets", "mode=amdgpu"],
    ],
}
LEVELS = ("-O2", "-O0", "-O2", "-O1")
BUFFERS, WORK_ITEMS, WINDOW = 4, 3, 2 * REACH
# Some kernels do reach below their arguments. If that went unnoticed, so would a false proof.
CONTROL = "runs that went wrong, as they should, under a false promise"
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
    module: emulator.Module
    # The layout report's `stateful` member, by kernel.
    promotions: dict[str, Any]

    def run(self, kernel: Kernel, memory: Memory) -> list[bytes]:
        """Acts as a host that knows only what the layout report says."""
        pointers = [start + (REACH if kernel.is_centred else 0) for start in memory.allocations]
        pointers[2] += 1  # The `uchar *` is misaligned.
        arguments = dict(enumerate([*pointers, *random_kernels.scalar_arguments(random.Random(kernel.name))]))
        bases = array.array("Q", [0] * 64)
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
        self.module.set("bases", bytes(bases))
        whole = Range.of([WORK_ITEMS], [WORK_ITEMS])
        self.module.launch(kernel.name, whole, [arguments[index] for index in range(len(arguments))])
        return memory.read()


def compile_ir(source: Path, target: tuple[str, ...], level: str) -> str:
    """clang keeps a second copy of each kernel for other kernels to call, which is dropped before it costs time."""
    flags = [level, "-cl-std=CL2.0", "-fno-strict-aliasing", "-fno-unroll-loops", "-Xclang", "-disable-llvm-passes"]
    ir = run(llvm_tool("clang"), *target, *flags, "-w", "-S", "-emit-llvm", source, "-o", "-")
    passes = f"-passes=internalize,default<{level[1:]}>,globaldce"
    return run(llvm_tool("opt"), passes, "-internalize-public-api-list=k*", "-S", stdin=ir)


def promote(ir: str, options: str, library: Path) -> Build:
    report = library.with_suffix(".json")
    promoted = run(*opt(), f"-passes=kerf-stateful<{options}>,kerf-layout<json={report}>", "-S", stdin=ir)
    kernels = json.loads(report.read_text())["kernels"]
    promotions = {kernel["name"]: kernel["stateful"] for kernel in kernels if "stateful" in kernel}
    return Build(emulator.Module(descriptors.resolve(promoted), library, opencl=True), promotions)


def check_batch(seeds: range, number: int, folder: Path, memory: Memory, tally: Counter[str]) -> list[str]:
    """Returns the mismatches, and counts in `tally` the kernels that ran with something promoted."""
    kernels = [random_kernels.generate(seed) for seed in seeds]
    source = folder / f"{seeds.start}.cl"
    source.write_text(random_kernels.PRELUDE + "".join(kernel.source for kernel in kernels))
    level, mismatches = LEVELS[number % len(LEVELS)], []
    for target, modes in VARIANTS.items():
        ir, variants = compile_ir(source, target, level), [choices[number % len(choices)] for choices in modes]
        stem = f"{seeds.start}-{target[1]}"
        before = Build(emulator.Module(ir, folder / f"{stem}.so", opencl=True), {})
        builds = {options: promote(ir, options, folder / f"{stem}-{n}.so") for n, options in enumerate(variants)}
        for kernel in kernels:
            expected = before.run(kernel, memory)
            for options, after in builds.items():
                if kernel.name not in after.promotions:
                    continue
                differs = after.run(kernel, memory) != expected
                if kernel.is_centred and "positive-offsets" in options:
                    tally[CONTROL] += differs
                else:
                    tally[f"promoted and compared for {target[1]}, {options}"] += 1
                    mismatches += [f"{target[1]} {level} {options}:\n{kernel.source}"] * differs
    return mismatches


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check stateful", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=160)
    parser.add_argument("--batch", type=int, default=20, help="kernels in one module")
    parser.add_argument("--keep", type=Path, help="leave the sources and libraries in this folder")
    arguments = parser.parse_args()
    memory, tally, mismatches = Memory(), Counter[str](), []
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    for number, start in enumerate(range(0, len(seeds), arguments.batch)):
        with tempfile.TemporaryDirectory() as folder:
            batch = seeds[start : start + arguments.batch]
            mismatches += check_batch(batch, number, arguments.keep or Path(folder), memory, tally)
        print(f"up to seed {batch[-1]}: {len(mismatches)} mismatches", file=sys.stderr, flush=True)
    print(*mismatches, sep="\n", end="")
    for what, count in sorted(tally.items()):
        print(f"{count:6} {what}")
    print(f"{len(seeds)} kernels, {len(mismatches)} mismatches")
    # A variant that promotes next to nothing would pass without testing anything.
    variants = {options for modes in VARIANTS.values() for choices in modes for options in choices}
    is_thorough = len(tally) == len(variants) + 1 and min(tally.values()) >= len(seeds) / 25
    sys.exit(0 if is_thorough and not mismatches else 1)


if __name__ == "__main__":
    main()
