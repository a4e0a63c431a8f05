"""Element kernels on an NVIDIA GPU, beside a device copy, CUB and torch.compile. It needs nvcc and PyTorch."""

import ctypes
import importlib
import importlib.util
import shutil
import statistics
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kerfdev import cuda, toolchain
from kerfdev.entries.launch import bind, compile_for, launches

from benchmarks import chart, staging
from benchmarks.report import Row, print_table

SOURCES = Path(__file__).parent / "sources"
COUNT = 1 << 28
OPTIONS = COUNT // 4
REDUCTIONS = ["sum", "argmax", "chain_sum", "chain_min_max", "byte_histogram"]

# What is compared, kerf's case, the peer's case, and the least ratio of their speeds, where one is expected.
COMPARISONS = [
    ("chain, to a device copy", "chain", "copy", 0.97),
    ("chain, to four plain kernels", "chain", "plain", None),
    ("chain, to torch.compile", "chain", "torch chain", None),
    ("chain on misaligned arrays, to a device copy", "misaligned", "copy", None),
    ("chain on rows with gaps, to a device copy", "pitched", "copy", None),
    ("Black-Scholes, to the same code under nvcc", "call_price", "nvcc call_price", 0.95),
    ("sum, to CUB", "sum", "cub sum", 0.97),
    ("argmax, to CUB", "argmax", "cub argmax", 0.97),
    ("chain then sum, to torch.compile", "chain_sum", "torch chain_sum", None),
    ("chain then sum, to CUB", "chain_sum", "cub chain_sum", 0.97),
    ("chain then min and max, to torch.compile", "chain_min_max", "torch chain_min_max", None),
    ("chain then min and max, to CUB", "chain_min_max", "cub chain_min_max", 0.97),
    ("256-bin byte histogram, to CUB", "byte_histogram", "cub byte_histogram", 0.8),
]

Cases = dict[str, Callable[[], object]]


def prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compile_for("nvptx", SOURCES / "gpu_elements.c", folder / "elements.ptx", "-O2")


def missing() -> str | None:
    has_peers = shutil.which("nvcc") and importlib.util.find_spec("torch")
    return cuda.missing() or (None if has_peers else "the peers need nvcc and PyTorch")


def own_cases(device: cuda.Device, folder: Path, source: cuda.Buffer, noise: cuda.Buffer, out: cuda.Buffer) -> Cases:
    module, described = device.load((folder / "elements.ptx").read_text()), launches(folder / "elements.ptx")

    def case(name: str, buffers: list[cuda.Buffer], size: tuple[int, ...] = (COUNT,), **extras: Any) -> Any:
        scratch = device.upload(bytes(described[name]["scratch_bytes"]))
        return bind(module.kernel(name), described[name], buffers, size, scratch=scratch, **extras)

    cases: Cases = {name: case(name, [out, noise if "byte" in name else source]) for name in ["chain", *REDUCTIONS]}
    thirds = [source.part(4 * OPTIONS * index) for index in range(3)]
    cases["call_price"] = case("call_price", [out, *thirds], (OPTIONS,))
    fewer = COUNT // described["chain"]["elements_per_block"] // 8  # As docs/entries.md advises for these.
    cases["misaligned"] = case("chain", [out.part(4), source.part(4)], blocks=fewer)
    cases["pitched"] = case(
        "chain", [out, source], (1 << 14, 1 << 14), pitches=[((4 << 14) + 256, 0)] * 2, blocks=fewer
    )
    return cases


def cub_cases(folder: Path, scratch: cuda.Buffer, source: cuda.Buffer, noise: cuda.Buffer, out: cuda.Buffer) -> Cases:
    library = folder.resolve() / "cub_peers.so"
    flags = ["-O3", "-arch=native", "--extended-lambda", "-w", "-shared", "-Xcompiler=-fPIC"]
    toolchain.run("nvcc", *flags, SOURCES / "cub_peers.cu", "-o", library)
    peers = ctypes.CDLL(str(library))

    def case(name: str, *words: int) -> Callable[[], None]:
        def run() -> None:
            if status := peers[name](*map(ctypes.c_uint64, words)):
                raise cuda.CudaError(f"the peer '{name}' failed", status)

        return run

    def words(data: cuda.Buffer) -> list[int]:
        return [scratch.address, scratch.size, data.address, out.address, COUNT]

    cases: Cases = {f"cub {name}": case(name, *words(noise if "byte" in name else source)) for name in REDUCTIONS}
    return cases | {"plain": case("plain_chain", *words(source)), "nvcc call_price": case("options", *words(source))}


def torch_cases(torch: Any, values: Any) -> Cases:
    def chain(v: Any) -> Any:
        return torch.clamp(torch.square(v * 1.5 + 0.25), max=2.0)

    def chain_sum(v: Any) -> Any:
        return chain(v).sum()

    def chain_min_max(v: Any) -> Any:
        # In two levels, since a reduction with indices over one long row gets a single block.
        rows = chain(v).view(1 << 14, -1)
        (lows, lows_at), (highs, highs_at) = rows.min(1), rows.max(1)
        return lows.min(0), lows_at, highs.max(0), highs_at

    def case(function: Any) -> Callable[[], object]:
        compiled = torch.compile(function)
        return lambda: compiled(values)

    return {f"torch {function.__name__}": case(function) for function in (chain, chain_sum, chain_min_max)}


def check_agreement(cases: Cases, out: cuda.Buffer) -> None:
    """Like must be compared with like."""

    def result(case: str, form: str) -> list[float]:
        cases[case]()
        return sorted(struct.unpack(form, out.part(0, struct.calcsize(form)).read()))

    forms = [("sum", "f", "f"), ("argmax", "fI", "If"), ("chain_sum", "f", "f"), ("chain_min_max", "ffII", "ffII")]
    pairs = [(name, own, f"cub {name}", its) for name, own, its in [*forms, ("byte_histogram", "256I", "256I")]]
    for name, own, peer, its in [
        *pairs,
        ("chain", "999f", "plain", "999f"),
        ("call_price", "999f", "nvcc call_price", "999f"),
    ]:
        if any(abs(a - b) > 1e-5 * max(abs(a), 1) for a, b in zip(result(name, own), result(peer, its), strict=True)):
            raise SystemExit(f"'{name}' and '{peer}' disagree")


def measure(folder: Path) -> None:
    torch: Any = importlib.import_module("torch")
    values = torch.rand(COUNT + (1 << 21), device="cuda")
    random_bytes = torch.randint(256, (COUNT,), dtype=torch.uint8, device="cuda")
    source, noise = (cuda.Buffer(each.data_ptr(), each.nbytes) for each in (values, random_bytes))
    with cuda.Device() as device:
        out, scratch = device.allocate(source.size), device.allocate(4 * COUNT)
        cases = own_cases(device, folder, source, noise, out) | cub_cases(folder, scratch, source, noise, out)
        cases |= torch_cases(torch, values[:COUNT]) | {"copy": lambda: out.copy_from(source.part(0, 4 * COUNT))}
        check_agreement(cases, out)
        times: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(5):
            for name, work in cases.items():
                times[name] += device.time(work, repeat=20, warm_up=3)
        median = {name: 1000 * statistics.median(each) for name, each in times.items()}
        rows = [
            Row(
                case,
                median[peer] / median[own],
                at_least=least,
                detail=f"{median[own]:.4f} ms against {median[peer]:.4f}",
            )
            for case, own, peer, least in COMPARISONS
        ]
        print_table(f"Element kernels on {device.name}, 2^28 elements: kerf's speed over the peer's", rows)
        chart.update("gpu", (f"{device.name}, 2^28 elements", {row.case: row.value for row in rows}))


def main(argv: list[str]) -> None:
    arguments = staging.parse("gpu", __doc__, argv)
    folder = arguments.prepare or arguments.prepared or toolchain.TARGET / "bench" / "gpu"
    if not arguments.prepare and (reason := missing()):
        print(f"\nElement kernels on a GPU: skipped, {reason}")
        return
    if not arguments.prepared:
        prepare(folder)
    if not arguments.prepare:
        measure(folder)
