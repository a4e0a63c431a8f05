"""Stencils and graphs beside Halide, and reductions of rows and columns beside `omp simd` loops.

usage: scripts/bench stencils [CASE]
"""

import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kerfdev import toolchain

from benchmarks import compile_time, cpu, everyday
from benchmarks.report import Row, print_table

SOURCES = Path(__file__).parent / "sources" / "stencils"


def build(threads: int) -> Path:
    from benchmarks import halide_stencils  # Only this part needs Halide.

    folder = toolchain.TARGET / "bench" / f"stencils-{threads}"
    folder.mkdir(parents=True, exist_ok=True)
    sources = [SOURCES / "images.c", *halide_stencils.compile_all(folder, threads)]
    toolchain.run(
        *toolchain.clang(), *everyday.FLAGS, f"-I{folder}", "-fopenmp", *sources, "-lm", "-o", folder / "images"
    )
    return folder / "images"


def image_rows(best: dict[str, float], threads: int) -> Iterator[Row]:
    ratios = []
    for case in [label.removesuffix("/kerf") for label in best if label.endswith("/kerf")]:
        ours, hand, auto = (1e3 * best[f"{case}/{contender}"] for contender in ("kerf", "hand", "auto"))
        ratios.append(min(hand, auto) / ours)
        detail = f"{ours:.3f} ms against {hand:.3f} by hand and {auto:.3f} autoscheduled"
        yield Row(f"{case.replace('/', ', ')} rows", ratios[-1], at_least=0.9, detail=detail)
    yield Row("geometric mean", statistics.geometric_mean(ratios), at_least=1.1)
    yield Row("memory beyond inputs and outputs, per thread", best["extra-bytes"] / threads / 2**20, " MiB", at_most=1)


def line_rows() -> Iterator[Row]:
    """Without a vector library, the peer's `expf` is scalar."""
    for label, flags in [("", []), (", peer with libmvec", ["-fveclib=libmvec", "-fno-math-errno"])]:
        cases = ["softmax_of_64", "softmax_of_1024"] if flags else []
        for name, times in everyday.measure([SOURCES / "lines.c"], ["-fopenmp-simd", *flags], cases).items():
            detail = f"{times['kerf'] * 1e6:.1f} us against {times['plain'] * 1e6:.1f}"
            yield Row(name.replace("_", " ") + label, times["plain"] / times["kerf"], at_least=1.0, detail=detail)


def graph_of(steps: int) -> str:
    """Every third step has a window, and every third joins two values."""
    kernels = """#include <kerf.h>
static float blur(const float w[3][3]) { return w[0][1] + w[1][0] + w[1][2] + w[2][1]; }
static float scale(float v) { return v * 0.25f; }
static float mix(float a, float b) { return a + b; }
KERF_KERNEL(float, blur, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(float, scale, float);
KERF_KERNEL(float, mix, float, float);
"""
    uses = [
        ["blur", "scale", "mix"][at % 3] + f", v{at}" + (f", v{at - 2}" if at % 3 == 2 else "") for at in range(steps)
    ]
    listed = "".join(f"KERF_STEP(v{at + 1}, {use}), " for at, use in enumerate(uses))
    launch = "void run(float *out, const float *in, int w, int h) { kerf_map(g, kerf_2d(w, h), out, in); }\n"
    return f"{kernels}KERF_GRAPH(g, KERF_INPUT(float, v0), {listed}KERF_OUTPUT(v{steps}));\n{launch}"


def growth_row() -> Row:
    def seconds(steps: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            before = os.times().children_user
            toolchain.run(
                *toolchain.clang(), *everyday.FLAGS, "-xc", "-c", "-", "-o", f"{folder}/g.o", stdin=graph_of(steps)
            )
            return os.times().children_user - before

    small, large = (min(seconds(steps) for _ in range(3)) for steps in (6, 60))
    return Row(
        "60 steps against 6", large / small, at_most=compile_time.MOST_GROWTH, detail=f"{small:.2f} to {large:.2f} s"
    )


def main(argv: list[str]) -> None:
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        title = f"Stencils, {threads} thread{'s' * (threads > 1)}: kerf's speed over the best Halide schedule's"
        print_table(title, list(image_rows(cpu.measure(build(threads), argv, threads), threads)))
    if not argv:
        print_table("Rows and columns, one thread: kerf's speed over that of `omp simd` loops", list(line_rows()))
        print_table("Growth of a graph's whole compile time", [growth_row()])
