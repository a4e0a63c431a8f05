"""kerf.hpp beside kerf.h on the CPU, and what including it adds to a compile."""

import tempfile
import time
from pathlib import Path

from kerfdev.toolchain import ROOT, clang, run

from benchmarks.report import Row, print_table

SOURCE = Path(__file__).parent / "sources" / "lambdas.cpp"


def compile_seconds(text: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        run(*clang(), "-I", ROOT / "include", "-O2", "-c", "-x", "c++", "-", "-o", "/dev/null", stdin=text)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main(_: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "lambdas"
        run(*clang(), "-I", ROOT / "include", "-O2", "-march=native", "-fopenmp", SOURCE, "-lstdc++", "-o", program)
        timings = [line.split() for line in run(program).splitlines()]
    rows = [Row(case, float(marks) / float(lambdas), at_least=0.97) for case, marks, lambdas in timings]
    rows.append(Row("including it", compile_seconds("#include <kerf.hpp>") - compile_seconds(""), " s", at_most=0.5))
    print_table("The speed of kerf.hpp, to kerf.h", rows)
