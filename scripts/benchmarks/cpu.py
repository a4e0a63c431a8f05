"""Element kernels on this machine's processor, beside hand-written C and Halide.

usage: scripts/bench cpu [PICTURE]
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from kerfdev import toolchain

from benchmarks import chart
from benchmarks.report import Row, print_table

SOURCES = Path(__file__).parent / "sources"

# What is compared, kerf's case, the peer's case, and the least ratio of their speeds.
COMPARISONS = [
    ("chain, 64 Ki, to fused C", "chain/small/kerf", "chain/small/c", 0.95),
    ("chain, 64 Ki, to unfused C", "chain/small/kerf", "chain/small/unfused", 3.5),
    ("chain, 256 MiB, to fused C", "chain/large/kerf", "chain/large/c", 1.3),
    ("chain, 256 MiB, to Halide", "chain/large/kerf", "chain/large/halide", 1.3),
    ("sum, 64 Ki, to the plain loop", "sum/small/kerf", "sum/small/c", 10),
    ("sum, 64 Ki, to Halide", "sum/small/kerf", "sum/small/halide", 1.0),
    ("min and max with indices, 64 Ki, to the plain loop", "min-max/small/kerf", "min-max/small/c", 5),
    ("sum, 256 MiB, to a vector read", "sum/large/kerf", "read/large/c", 0.9),
    ("min and max, 256 MiB, to a vector read", "min-max/large/kerf", "read/large/c", 0.9),
    ("chain then sum, 256 MiB, to a vector read", "chain-sum/large/kerf", "read/large/c", 0.9),
    ("RGBA8 colour chain on a photo, to Halide", "develop/photo/kerf", "develop/photo/halide", 1.0),
    ("256-bin histogram of a photo, to Halide", "histogram/photo/kerf", "histogram/photo/halide", 1.0),
]


def build() -> Path:
    from benchmarks import halide_peers  # Only this part needs Halide.

    folder = toolchain.TARGET / "bench" / "cpu"
    folder.mkdir(parents=True, exist_ok=True)
    includes = [f"-I{path}" for path in (folder, toolchain.ROOT / "include", toolchain.ROOT / "examples" / "photo")]
    sources = [SOURCES / "cpu.c", SOURCES / "cpu_peers.c", *halide_peers.compile_all(folder)]
    flags = ["-O3", "-march=native", "-fopenmp", "-lstb", "-lm"]
    toolchain.run(*toolchain.clang(), *includes, *sources, *flags, "-o", folder / "cpu")
    return folder / "cpu"


def measure(program: Path, arguments: list[str], threads: int) -> dict[str, float]:
    """The best figure of each case."""
    settings = [f"OMP_NUM_THREADS={threads}", f"HL_NUM_THREADS={threads}", "KMP_BLOCKTIME=1"]
    best: dict[str, float] = {}
    for line in toolchain.run("env", *settings, program, *arguments).splitlines():
        case, figure = line.split()
        best[case] = min(float(figure), best.get(case, float("inf")))
    return best


def rows(best: dict[str, float], threads: int) -> Iterator[Row]:
    for case, ours, theirs, least in COMPARISONS:
        detail = f"{best[ours] * 1e6:.1f} us against {best[theirs] * 1e6:.1f}"
        yield Row(case, best[theirs] / best[ours], at_least=least, detail=detail)
    yield Row("memory beyond inputs and outputs, per thread", best["extra-bytes"] / threads / 2**20, " MiB", at_most=1)


def processor() -> str:
    named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return named[1] if named else os.uname().machine


def main(argv: list[str]) -> None:
    program = build()
    picture = argv[0] if argv else str(toolchain.TOOLS / "photo.jpg")
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        title = f"Element kernels on the CPU, {threads} thread{'s' * (threads > 1)}: kerf's speed over the peer's"
        table = list(rows(measure(program, [picture], threads), threads))
        print_table(title, table)
        if threads == 1:
            chart.update("cpu", (f"{processor()}, one thread", {row.case: row.value for row in table if row.at_least}))
