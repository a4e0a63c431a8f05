"""What kerf's passes cost: on ten times the input, and on real kernels beside `opt -O2`."""

import argparse
import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from kerfdev import corpus, toolchain
from kerfdev.corpus import gegl_chain
from kerfdev.robustness import shapes
from kerfdev.robustness.stress import AMDGPU, NVPTX, SPIR

from benchmarks.compile_time import MOST_GROWTH, Cost, best, measure
from benchmarks.report import Row, print_table

SMALL_SIZES = {
    "kernels": 100,
    "plans": 100,
    "stages": 100,
    "instructions": 1000,
    "branches": 100,
    "GEP chain": 1000,
    "pointer walk": 1000,
    "expression": 1000,
    "call chain": 300,
}
# Below this, a ratio says more about the clock and the caches than about the pass.
LEAST_SECONDS = 0.010
MOST_PERCENT_OF_O2 = 10
# These write code that -O2 would never see without them, so its time is no bound on theirs.
GENERATORS = ("kerf-fuse", "kerf-combiner", "kerf-expand", "kerf-entries", "kerf-vulkan")

_LAYOUT = "kerf-layout<apply;profile=unlimited>"
# Each pipeline, with what tells its rows from those of the same pass in another.
REAL_PASSES = {
    SPIR: {
        f"kerf-work-items,kerf-stateful,{_LAYOUT}": "",
        "kerf-stateful<buffer-offset>": "<buffer-offset>",
        "kerf-vulkan": " in kerf-vulkan",
    },
    NVPTX: {f"kerf-nvptx,{_LAYOUT}": ""},
    AMDGPU: {"kerf-amdgpu<small-buffers>": ""},
}
FRONT_END_ONLY = ["-O2", "-Xclang", "-disable-llvm-passes"]
_FOR_NVPTX = [f"--target={NVPTX}", "--cuda-feature=+ptx78", "-ffreestanding", "-nogpulib"]
ELEMENT_PROGRAMS = [
    ("examples/photo/main.c", ", elements on the CPU", ["-fopenmp"]),
    ("examples/photo/kernels.h", ", elements on NVPTX", _FOR_NVPTX),
    ("scripts/benchmarks/sources/elements.h", ", elements on NVPTX", _FOR_NVPTX),
]


def best_of(repeats: int, module: Path, passes: str, flags: Sequence[str] = ()) -> Cost:
    return best([measure(module, passes, flags) for _ in range(repeats)])


def cost_of(route: shapes.Route, shape: str, size: int, folder: Path, repeats: int) -> Cost:
    text, flags = route.module(shape, size)
    toolchain.run(toolchain.llvm_tool("llvm-as"), "-o", folder / "module.bc", stdin=text)
    return best_of(repeats, folder / "module.bc", route.passes, flags)


def growth(shape: str, folder: Path, repeats: int) -> None:
    rows, size = [], SMALL_SIZES[shape]
    for route in shapes.ROUTES:
        small, large = (cost_of(route, shape, each, folder, repeats) for each in (size, 10 * size))
        for name, after in large.pass_seconds.items():
            if after >= LEAST_SECONDS and (before := small.pass_seconds[name]):
                detail = f"{before * 1e3:.1f} to {after * 1e3:.1f} ms"
                rows.append(Row(f"{route}: {name}", after / before, at_most=MOST_GROWTH, detail=detail))
        detail = f"{small.mebibytes:.0f} to {large.mebibytes:.0f} MiB"
        rows.append(Row(f"{route}: memory", large.mebibytes / small.mebibytes, at_most=MOST_GROWTH, detail=detail))
    print_table(f"Growth, {shape}: {10 * size:,} against {size:,}", rows)


def llvm_seconds(cost: Cost) -> float:
    return sum(seconds for name, seconds in cost.pass_seconds.items() if not name.startswith("kerf-"))


def o2_seconds(program: corpus.Program, triple: str, repeats: int) -> float:
    return llvm_seconds(best_of(repeats, corpus.compile_ir(program, triple, FRONT_END_ONLY), "default<O2>"))


class Shares:
    """Sums the time of each of kerf's passes, and that of -O2 on the same programs."""

    def __init__(self) -> None:
        self.samples = defaultdict[str, list[tuple[float, float]]](list)

    def add(self, cost: Cost, o2: float, suffix: str) -> None:
        for name, seconds in cost.pass_seconds.items():
            if name.startswith("kerf-"):
                self.samples[name + suffix * ("vulkan" not in name)].append((seconds, o2))

    def print(self, subject: str) -> None:
        rows = []
        for name, samples in sorted(self.samples.items()):
            own, o2 = map(sum, zip(*samples, strict=True))
            detail = f"{own * 1e3:.1f} of {o2 * 1e3:.0f} ms, programs: {len(samples)}"
            bound = None if name.startswith(GENERATORS) else MOST_PERCENT_OF_O2
            rows.append(Row(name, 100 * own / o2, "%", at_most=bound, detail=detail))
        print_table(f"Share of opt -O2 on {subject}", rows)


def share_in_applications(triple: str, repeats: int) -> None:
    """-O2 gets what clang's front end makes, and kerf what -O2 makes of that. Only the time inside passes counts."""
    shares = Shares()
    for suite in corpus.APPLICATION_SUITES:
        for program, optimized in corpus.compiled(suite, triple):
            o2 = o2_seconds(program, triple, repeats)
            for passes, suffix in REAL_PASSES[triple].items():
                with contextlib.suppress(toolchain.ToolError):  # Such as images on Vulkan.
                    shares.add(best_of(repeats, optimized, passes), o2, suffix)
    shares.print(f"the applications' kernels, for {triple}")


def share_in_generators(folder: Path, repeats: int) -> None:
    """These passes write code that -O2 then works on, so one run measures both. A grid plan's stages count too."""
    shares, module = Shares(), folder / "module.bc"
    for source, suffix, target in ELEMENT_PROGRAMS:
        flags = [*target, *FRONT_END_ONLY, "-w", f"-I{toolchain.ROOT / 'include'}", "-c", "-emit-llvm", "-xc"]
        toolchain.run(toolchain.llvm_tool("clang"), *flags, toolchain.ROOT / source, "-o", module)
        cost = best_of(repeats, module, "default<O2>")
        shares.add(cost, llvm_seconds(cost), suffix)
    first, requests = gegl_chain.request(NVPTX, ["-O2"])
    cost = best_of(repeats, first, "default<O2>", requests)
    stages = sum(o2_seconds(program, NVPTX, repeats) for program in gegl_chain.programs())
    shares.add(cost, llvm_seconds(cost) + stages, ", GEGL's chain")
    shares.print("element kernels and grid plans")


def main(argv: list[str]) -> None:
    parts = [*SMALL_SIZES, *REAL_PASSES, "generators"]
    parser = argparse.ArgumentParser(prog="scripts/bench scaling", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the tables to print")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these counts")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.only:
            if part in SMALL_SIZES:
                growth(part, Path(folder), arguments.repeats)
            elif part in REAL_PASSES:
                share_in_applications(part, arguments.repeats)
            else:
                share_in_generators(Path(folder), arguments.repeats)
