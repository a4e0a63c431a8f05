"""Ordinary kernels on one thread, each beside its plain loop, and math beside vector libraries called by hand.

usage: scripts/bench everyday [CASE...]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kerfdev import toolchain

from benchmarks.report import Row, print_table

SOURCES = Path(__file__).parent / "sources" / "everyday"
FLAGS = ["-O3", "-march=native", f"-I{toolchain.ROOT / 'include'}"]

# The least speed over the plain loop, where more is expected than keeping up with it.
LEAST_GAINS = {"mandelbrot": 5.0, "newton": 3.0}


def measure(sources: Sequence[Path], plain_flags: Sequence[str], cases: Sequence[str]) -> dict[str, dict[str, float]]:
    """The seconds that each contender of each case takes."""
    folder = toolchain.TARGET / "bench" / "everyday"
    folder.mkdir(parents=True, exist_ok=True)
    objects = []
    for source in sources:
        for contender, flags in (("plain", ["-DPLAIN", *plain_flags]), ("kerf", ["-fopenmp"])):
            objects.append(folder / f"{source.stem}.{contender}.o")
            toolchain.run(*toolchain.clang(), *FLAGS, *flags, "-c", source, "-o", objects[-1])
    program = folder / "everyday"
    toolchain.run(*toolchain.clang(), *FLAGS, "-fopenmp", SOURCES / "main.c", *objects, "-lsleef", "-lm", "-o", program)
    seconds: dict[str, dict[str, float]] = {}
    for line in toolchain.run("env", "OMP_NUM_THREADS=1", program, *cases).splitlines():
        label, figure = line.split()
        case, contender = label.split("/")
        seconds.setdefault(case, {})[contender] = float(figure)
    return seconds


def rows(seconds: dict[str, dict[str, float]]) -> Iterator[Row]:
    for name, times in seconds.items():
        case, ours = name.replace("_", " "), times.pop("kerf")
        plain = times.pop("plain")
        detail = f"{ours * 1e6:.1f} us against {plain * 1e6:.1f}"
        yield Row(case, plain / ours, at_least=LEAST_GAINS.get(name, 0.95), detail=detail)
        if times:
            detail = ", ".join(f"{library} {time * 1e6:.1f} us" for library, time in times.items())
            yield Row(f"{case}, to the better library", min(times.values()) / ours, at_least=0.9, detail=detail)


def main(argv: list[str]) -> None:
    seconds = measure(sorted(set(SOURCES.glob("*.c")) - {SOURCES / "main.c"}), [], argv)
    print_table("Everyday kernels, one thread: kerf's speed over the plain loop's", list(rows(seconds)))
