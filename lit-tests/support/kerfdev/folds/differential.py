"""Runs random accumulators with no combiner against the plain loop: on one thread, on two, and on an emulated GPU.

Results must have the same bits, on data with many ties, both zeros, infinities and NaNs.
"""

import ctypes
import functools
import math
import random
import re
import struct
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from kerfdev import campaign, cuda, emulator, toolchain
from kerfdev.entries.launch import TARGETS, bind, compile_for, launches
from kerfdev.folds.accumulators import FLOATS, PRELUDE, Accumulator, generate

BATCH = 25
LIMITS = struct.pack("ii", -2, 3)
FORMATS = {"uint8_t": "B", "int16_t": "h", "int32_t": "i", "uint64_t": "Q", "float": "f", "double": "d"}

# The largest are cut into two and three parts.
CPU_SIZES = [(0, 1), (1, 1), (37, 1), (1000, 1), (150, 9), (700, 200), (200_001, 1)]
GPU_SIZES = [((0, 1), 1), ((150, 9), 2), ((9001, 1), 2)]
MOST_ELEMENTS = max(map(math.prod, CPU_SIZES))


@dataclass
class Tally:
    folds: int = 0
    launches: int = 0
    missed: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)


@functools.cache
def data(ty: str, position: int, has_specials: bool) -> cuda.Buffer:
    rng = random.Random(f"{ty} {position} {has_specials}")
    values: list[float]
    if ty in FLOATS:
        values, weights = [*range(-7, 8), -0.0], [1.0] * 16
        if has_specials:
            # With no negative numbers, the zeros are what a minimum has to choose between.
            values, weights = [0.0, -0.0, 1, 2, 5, math.nan, math.inf], [1, 1, 3, 3, 3, 0.02, 0.01]
    else:
        bits = 8 * struct.calcsize(FORMATS[ty])
        ends = (0, 2**bits - 1) if ty.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        values = [*ends, 0, 1] if has_specials else [*(rng.randint(*ends) for _ in range(200)), *range(12)]
        weights = [1.0] * len(values)
    packed = struct.pack(f"{MOST_ELEMENTS}{FORMATS[ty]}", *rng.choices(values, weights, k=MOST_ELEMENTS))
    return emulator.upload(packed)


def compile_for_cpu(source: Path, level: str) -> tuple[ctypes.CDLL, dict[str, str]]:
    """The library, and why each reduction that runs in order does."""
    library = source.with_suffix(".so")
    flags = [level, "-fopenmp", "-shared", "-fPIC", "-lm", "-Wno-everything", "-Rpass-missed=kerf"]
    command = [*toolchain.clang(), *flags, f"-I{toolchain.ROOT}/include", source, "-o", library]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise toolchain.ToolError(done.stderr)
    return ctypes.CDLL(str(library)), dict(re.findall(r"'(\w+)' runs in order on one thread: (.*?);", done.stderr))


def compile_for_gpu(wanted: list[Accumulator], unproved: dict[str, str], beside: Path, target: str, level: str) -> Path:
    """Leaves out the unproved, which a GPU refuses, and adds to them any that only this target cannot prove."""
    source, module = (beside.with_name(f"{beside.stem}-{target}{suffix}") for suffix in (".c", ".ll"))
    while True:
        source.write_text(PRELUDE + "".join(each.source() for each in wanted if each.name not in unproved))
        try:
            compile_for(target, source, module, level, "-emit-llvm", "-Wno-everything")
            return module
        except toolchain.ToolError as error:
            if not (refusal := re.search(r"cannot derive a combiner for reduction '(\w+)': (.*?);", str(error))):
                raise
            unproved[refusal[1]] = f"on {target}, {refusal[2]}"


def check_batch(folder: Path, seeds: range) -> Tally:
    accumulators, number = [generate(seed) for seed in seeds], seeds.start // BATCH
    source = folder / f"{seeds.start}.c"
    source.write_text(PRELUDE + "".join(each.source() for each in accumulators))
    level = ["-O2", "-O3", "-O1", "-O2", "-O0"][number % 5]
    cpu, unproved = compile_for_cpu(source, level)

    module = compile_for_gpu(accumulators, unproved, source, list(TARGETS)[number % 2], level)
    gpu, entries = emulator.Module(module.read_text(), module.with_suffix(".so")), launches(module)
    scratch = emulator.allocate(max(launch["scratch_bytes"] for launch in entries.values()))
    expected, found = emulator.allocate(1 << 16), emulator.allocate(1 << 16)
    tally = Tally(sum(each.is_fold for each in accumulators))

    def on_cpu(function: str, each: Accumulator, result: cuda.Buffer, size: tuple[int, int], inputs: list[int]) -> None:
        addresses = (ctypes.c_void_p * len(inputs))(*inputs)
        cpu[f"{function}_{each.name}"](ctypes.c_void_p(result.address), *map(ctypes.c_size_t, size), addresses, LIMITS)

    def compare(each: Accumulator, where: str) -> None:
        tally.launches += 1
        if not cpu[f"same_{each.name}"](ctypes.c_void_p(expected.address), ctypes.c_void_p(found.address)):
            tally.wrong.append(f"{source}: '{each.name}' is wrong {where}")
        found.fill(0x5A)

    for each in accumulators:
        if each.is_fold and each.name in unproved:
            tally.missed.append(f"{source}: '{each.name}' is not proved: {unproved[each.name]}")
        scratch.fill(0)
        for has_specials in (False, True):
            inputs = [data(ty, position, has_specials) for position, ty in enumerate(each.inputs)]
            addresses = [buffer.address for buffer in inputs]
            for size in CPU_SIZES:
                on_cpu("plain", each, expected, size, addresses)
                for threads in (1, 2):
                    cpu.omp_set_num_threads(threads)
                    on_cpu("launch", each, found, size, addresses)
                    compare(each, f"on {threads} threads, for {size}, {has_specials=}")
            for size, blocks in GPU_SIZES if each.name in entries else []:
                on_cpu("plain", each, expected, size, addresses)
                extras = {"scratch": scratch, "parameters": LIMITS, "blocks": blocks}
                bind(gpu.kernel(each.name), entries[each.name], [found, *inputs], size, **extras)()  # type: ignore[arg-type]
                compare(each, f"on the GPU, for {size}, {has_specials=}")
    return tally


def main() -> None:
    arguments = campaign.parse("folds", __doc__, 2000)
    tallies = list(campaign.run(arguments, BATCH, check_batch))

    missed = [line for tally in tallies for line in tally.missed]
    wrong = [line for tally in tallies for line in tally.wrong]
    folds = sum(tally.folds for tally in tallies)
    print(*missed, *wrong, sep="\n")
    print(f"{arguments.count} accumulators, {sum(tally.launches for tally in tallies)} launches, {len(wrong)} wrong")
    print(f"{folds - len(missed)} of {folds} folds run in parallel ({1 - len(missed) / folds:.1%})")
    sys.exit(bool(wrong) or len(missed) > 0.05 * folds)


if __name__ == "__main__":
    main()
