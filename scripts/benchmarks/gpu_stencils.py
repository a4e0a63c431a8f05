"""Stencils on an NVIDIA GPU, beside a device copy of their bytes and torch.compile. It needs PyTorch."""

import importlib
import importlib.util
import statistics
from pathlib import Path
from typing import Any

from kerfdev import cuda, toolchain
from kerfdev.entries.launch import bind, compile_for, launches

from benchmarks import staging
from benchmarks.report import Row, print_table

SOURCE = Path(__file__).parent / "sources" / "stencils" / "kernels.h"
SIDE = 8192

# The inputs of each, and the least share of the byte limit.
CASES = {"blur": (1, 85), "harris": (3, 75)}


def torch_peers(torch: Any) -> dict[str, Any]:
    def window(image: Any) -> Any:
        padded = torch.nn.functional.pad(image[None], (1, 1, 1, 1), mode="replicate")[0]
        return [[padded[row : row + SIDE, column : column + SIDE] for column in range(3)] for row in range(3)]

    def blur(image: Any) -> Any:
        across = sum(window(image)[1]) / 3
        return sum(row[1] for row in window(across)) / 3

    def harris(r: Any, g: Any, b: Any) -> Any:
        w = window(0.299 * r + 0.587 * g + 0.114 * b)
        dx = (w[0][2] - w[0][0] + 2 * (w[1][2] - w[1][0]) + w[2][2] - w[2][0]) / 12
        dy = (w[2][0] - w[0][0] + 2 * (w[2][1] - w[0][1]) + w[2][2] - w[0][2]) / 12
        xx, yy, xy = (sum(map(sum, window(product))) for product in (dx * dx, dy * dy, dx * dy))
        return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)

    return {"blur": torch.compile(blur), "harris": torch.compile(harris)}


def measure(folder: Path) -> None:
    torch: Any = importlib.import_module("torch")
    images, peers, rows = [torch.rand(SIDE, SIDE, device="cuda") for _ in range(4)], torch_peers(torch), []
    buffers = [cuda.Buffer(image.data_ptr(), image.nbytes) for image in images]
    with cuda.Device() as device:
        module = device.load((folder / "stencils.ptx").read_text())

        def milliseconds(work: Any) -> float:
            return 1000 * statistics.median(device.time(work, repeat=50, warm_up=5))

        copy = milliseconds(lambda: buffers[0].copy_from(buffers[1]))
        for name, (inputs, least) in CASES.items():
            launch = launches(folder / "stencils.ptx")[name]
            ours = milliseconds(bind(module.kernel(name), launch, buffers, (SIDE, SIDE), scratch=buffers[0]))
            if not torch.allclose(images[0], peers[name](*images[1 : 1 + inputs]), atol=1e-5):
                raise SystemExit(f"'{name}' and its peer disagree")
            theirs = milliseconds(lambda peer=peers[name], arrays=images[1 : 1 + inputs]: peer(*arrays))
            limit = copy * (1 + inputs) / 2
            rows += [
                Row(
                    f"{name}, to the byte limit",
                    100 * limit / ours,
                    "%",
                    least,
                    None,
                    f"{ours:.4f} ms against {limit:.4f}",
                ),
                Row(f"{name}, to torch.compile", theirs / ours, at_least=2.5, detail=f"against {theirs:.4f} ms"),
            ]
        print_table(f"Stencils on {device.name}, {SIDE} x {SIDE} floats", rows)


def main(argv: list[str]) -> None:
    arguments = staging.parse("gpu_stencils", __doc__, argv)
    folder = arguments.prepare or arguments.prepared or toolchain.TARGET / "bench" / "gpu"
    reason = None if importlib.util.find_spec("torch") else "the peer needs PyTorch"
    if not arguments.prepare and (reason := cuda.missing() or reason):
        print(f"\nStencils on a GPU: skipped, {reason}")
        return
    if not arguments.prepared:
        folder.mkdir(parents=True, exist_ok=True)
        compile_for("nvptx", SOURCE, folder / "stencils.ptx", "-O2", "-xc")
    if not arguments.prepare:
        measure(folder)
