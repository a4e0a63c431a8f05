"""Times kernels through kerf-vulkan and through NVIDIA's OpenCL compiler, from one source on one GPU."""

import random
import statistics
import struct
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import ToolError
from kerfdev.vulkan import opencl

from benchmarks import staging
from benchmarks.report import Row, print_table

SOURCE = Path(__file__).parent / "sources" / "vulkan.cl"
VENDOR = "NVIDIA"
RUNS = 200


@dataclass(frozen=True)
class Workload:
    kernel: str
    size: str
    arguments: list[vulkan.Argument]  # The first is the output.
    global_size: list[int]
    local_size: list[int]
    at_least: float | None = 0.9


def floats(count: int) -> vulkan.Buffer:
    """Small whole numbers, whose sums are exact, so that both sides must give the same bytes."""
    period = 10007
    pattern = struct.pack(f"{period}f", *random.Random(count).choices(range(1, 8), k=period))
    return vulkan.Buffer((pattern * (count // period + 1))[: 4 * count])


def workloads() -> Iterator[Workload]:
    def integer(value: int) -> bytes:
        return struct.pack("i", value)

    n, side, order, groups = 1 << 26, 8192, 4096, 1 << 14
    data, matrix = floats(n), floats(order * order)
    yield Workload("saxpy", "2^26 floats", [data, data, struct.pack("f", 2), integer(n)], [n], [256])
    yield Workload("stencil", f"{side} x {side}", [data, data, integer(side), integer(side)], [side, side], [32, 8])
    yield Workload("matmul", f"order {order}", [matrix, matrix, matrix, integer(order)], [order, order], [16, 16])
    yield Workload(
        "reduce", "2^26 floats", [floats(groups), data, vulkan.Local(1024), integer(n)], [groups * 256], [256]
    )
    yield Workload("search", "2^24 floats", [matrix, matrix, integer(order * order)], [order * order], [256], None)


def compare(host: vulkan.Host, layout: Path, peer: opencl.Program, work: Workload) -> Row:
    ours = host.launch(layout, work.kernel, work.arguments, work.global_size, work.local_size, repeat=RUNS)
    theirs = peer.launch(work.kernel, work.arguments, work.global_size, work.local_size, RUNS)
    if ours.buffers[0] != theirs.buffers[0]:
        raise ToolError(f"{work.kernel}: Vulkan and OpenCL give different results")
    our_time, their_time = (statistics.median(result.seconds) * 1e3 for result in (ours, theirs))
    detail = f"{our_time:.3f} ms against {their_time:.3f} ms"
    return Row(f"{work.kernel}, {work.size}", their_time / our_time, at_least=work.at_least, detail=detail)


def main(argv: list[str]) -> None:
    arguments = staging.parse("vulkan", __doc__, argv)
    if arguments.prepare:
        vulkan.build(SOURCE, arguments.prepare)
        return
    try:
        peer = opencl.Program(VENDOR, SOURCE.read_text())
    except ToolError as error:
        print(f"\nvulkan: skipped, since it needs an NVIDIA GPU with OpenCL and Vulkan drivers: {error}")
        return
    with tempfile.TemporaryDirectory() as scratch, vulkan.Host(VENDOR) as host:
        layout = arguments.prepared / "layout.json" if arguments.prepared else vulkan.build(SOURCE, Path(scratch))
        rows = [compare(host, layout, peer, work) for work in workloads()]
        print_table(f"kerf-vulkan's speed over NVIDIA OpenCL's, on {host.device} (median of {RUNS})", rows)
