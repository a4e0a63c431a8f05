"""Launches on a stream, beside entry points launched by hand, Thrust and a bare <<<>>>. It needs an NVIDIA GPU."""

import tempfile
from pathlib import Path

from kerfdev import cuda, toolchain
from kerfdev.entries.launch import compile_for, launches

from benchmarks import staging
from benchmarks.report import Row, print_table

SOURCES = Path(__file__).parent / "sources"
COUNT = 1 << 28

# What is compared, kerf's case, the peer's case, and the least ratio of their speeds.
COMPARISONS = [
    ("kerf_map_on, to the entry point", "map", "entry_map", 0.98),
    ("kerf::map, to the entry point", "lambda_map", "entry_map", 0.98),
    ("kerf_map_on, to Thrust", "map", "thrust_map", 1),
    ("kerf_reduce_on, to the entry point", "sum", "entry_sum", 0.98),
    ("kerf::reduce, to the entry point", "lambda_sum", "entry_sum", 0.98),
    ("kerf_reduce_on, to Thrust", "sum", "thrust_sum", 1),
    ("a map of 1,000, to <<<>>>", "small_map", "small_bare", 1 / 1.1),
    ("a sum of 1,000, to that map by <<<>>>", "small_sum", "small_bare", 1 / 1.1),
    ("KERF_FUSED with its checks, to without", "checked", "unchecked", 0.99),
]


def prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compile_for("nvptx", SOURCES / "elements.h", folder / "elements.ptx", "-O2", "-xc")
    flags = [*toolchain.cuda_flags(), "-O2", f"-I{toolchain.ROOT}/include", f"-L{toolchain.CUDA}/lib64"]
    libraries = ["-lcudart_static", "-lstdc++"]
    toolchain.run(*toolchain.clang(), *flags, SOURCES / "launches.cu", *libraries, "-o", folder / "launches")


def measure(folder: Path) -> None:
    chain, total = (launches(folder / "elements.ptx")[name] for name in ["chain", "chain_sum"])
    blocks = [min(COUNT // each["elements_per_block"], each["max_blocks"]) for each in [chain, total]]
    numbers = map(str, [*blocks, total["scratch_bytes"], total["block_size"]])
    lines = toolchain.run(folder / "launches", folder / "elements.ptx", *numbers).splitlines()
    seconds = {case: float(time) for case, time in map(str.split, lines)}
    rows = [
        Row(title, seconds[peer] / seconds[own], at_least=round(least, 2), detail=f"{seconds[own] * 1e6:.2f} us")
        for title, own, peer, least in COMPARISONS
    ]
    print_table("The speed of launches on a stream", rows)


def main(argv: list[str]) -> None:
    options = staging.parse("streams", __doc__, argv)
    if options.prepare:
        prepare(options.prepare)
    elif reason := cuda.missing():
        print(f"\nskipping launches on a stream: {reason}")
    elif options.prepared:
        measure(options.prepared)
    else:
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder))
            measure(Path(folder))
