"""What kerf's passes cost: on ten times the input, and on real kernels beside `opt -O2`."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from kerfdev import corpus, toolchain
from kerfdev.bench.compile_time import MOST_GROWTH, Cost, best, measure
from kerfdev.bench.report import Row, print_table
from kerfdev.robustness import shapes
from kerfdev.robustness.stress import AMDGPU, NVPTX, SPIR

SMALL_SIZES = {
    "kernels": 100,
    "plans": 30,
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

REAL_PASSES = {
    SPIR: ["kerf-work-items,kerf-stateful<buffer-offset>,kerf-layout<apply;profile=unlimited>", "kerf-vulkan"],
    NVPTX: ["kerf-nvptx,kerf-layout<apply;profile=unlimited>"],
    AMDGPU: ["kerf-amdgpu<small-buffers>"],
}


def cost_of(route: shapes.Route, shape: str, size: int, folder: Path, repeats: int) -> Cost:
    text, flags = route.module(shape, size)
    toolchain.run(toolchain.llvm_tool("llvm-as"), "-o", folder / "module.bc", stdin=text)
    return best([measure(folder / "module.bc", route.passes, flags) for _ in range(repeats)])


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


def share_of_o2(triple: str, repeats: int) -> None:
    """-O2 gets what clang's front end makes, and kerf what -O2 makes of that. Only the time inside passes counts."""
    own, o2, counts = defaultdict[str, float](float), defaultdict[str, float](float), defaultdict[str, int](int)
    for suite in corpus.APPLICATION_SUITES:
        for program, optimized in corpus.compiled(suite, triple):
            raw = corpus.compile_ir(program, triple, ["-O2", "-Xclang", "-disable-llvm-passes"])
            baseline = sum(best([measure(raw, "default<O2>") for _ in range(repeats)]).pass_seconds.values())
            for passes in REAL_PASSES[triple]:
                try:
                    cost = best([measure(optimized, passes) for _ in range(repeats)])
                except toolchain.ToolError:  # Such as images on Vulkan.
                    continue
                for name, seconds in (it for it in cost.pass_seconds.items() if it[0].startswith("kerf-")):
                    name += " in kerf-vulkan" * (passes == "kerf-vulkan" and "vulkan" not in name)
                    own[name], o2[name], counts[name] = own[name] + seconds, o2[name] + baseline, counts[name] + 1
    rows = []
    for name in sorted(own):
        detail = f"{own[name] * 1e3:.0f} of {o2[name] * 1e3:.0f} ms, {counts[name]} programs"
        rows.append(Row(name, 100 * own[name] / o2[name], "%", at_most=MOST_PERCENT_OF_O2, detail=detail))
    print_table(f"Share of opt -O2 on the applications' kernels, for {triple}", rows)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench scaling", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*SMALL_SIZES, *REAL_PASSES], help="shapes and triples")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these counts")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.only or [*SMALL_SIZES, *REAL_PASSES]:
            if part in SMALL_SIZES:
                growth(part, Path(folder), arguments.repeats)
            else:
                share_of_o2(part, arguments.repeats)
