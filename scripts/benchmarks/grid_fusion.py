"""Times two chains of unedited kernels on an NVIDIA GPU: launched one by one, fused, and fused and coarsened."""

import array
import json
import random
import statistics
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from kerfdev import cuda
from kerfdev.corpus import gegl_chain
from kerfdev.toolchain import ROOT, ToolError, clang, llvm_tool, run
from kerfdev.work_items.nvptx import LIBCLC

from benchmarks import staging
from benchmarks.report import Row, print_table

BUFFER_BYTES = 1 << 30
BLOCK = 256
RUNS = 50
PTX = "--cuda-feature=+ptx78"

Work = Callable[[], None]


def prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    device_only = ["-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_70", PTX]
    flags = ["-O2", f"-I{ROOT / 'include'}", "-mllvm", f"-kerf-reflect={folder / 'chain.json'}"]
    run(*clang(), *device_only, *flags, "-S", ROOT / "examples/grid-fusion/chain.cu", "-o", folder / "chain.ptx")
    flags = ["-O2", "-march=sm_70", PTX, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(LIBCLC / "nvptx64--.bc")]
    gegl_chain.fuse("nvptx64-nvidia-cuda", flags, "kerf-nvptx,default<O2>", folder / "gegl.bc")
    run(llvm_tool("llc"), "-mcpu=sm_70", "-mattr=+ptx78", folder / "gegl.bc", "-o", folder / "gegl.ptx")


def fill_randomly(buffer: cuda.Buffer) -> None:
    generator = random.Random(0)
    period = array.array("f", (generator.random() for _ in range(1 << 18)))
    buffer.write(period)
    filled = len(period) * period.itemsize
    while filled < buffer.size:
        buffer.part(filled).copy_from(buffer.part(0, filled))
        filled *= 2


def blocks(items: int, coarsening: int = 1) -> list[int]:
    return [-(-items // (BLOCK * coarsening))]


def cuda_chain(device: cuda.Device, folder: Path, buffers: list[cuda.Buffer], count: int) -> dict[str, Work]:
    module = device.load((folder / "chain.ptx").read_text())
    kernels = {kernel["name"]: kernel for kernel in json.loads((folder / "chain.json").read_text())["kernels"]}
    scale, bias, relu, square = map(module.kernel, kernels["fused"]["fusion"]["stages"])
    (x, y, t, u), a, n = buffers, struct.pack("f", 1.7), struct.pack("i", count)

    def separately() -> None:
        scale.launch(blocks(count), [BLOCK], [x, t, a, n])
        bias.launch(blocks(count), [BLOCK], [t, u, struct.pack("f", -0.5), n])
        relu.launch(blocks(count), [BLOCK], [u, t, n])
        square.launch(blocks(count), [BLOCK], [t, y, n])

    def at_once(name: str) -> Work:
        kernel, grid = module.kernel(name), blocks(count, kernels[name]["fusion"]["coarsening"])
        return lambda: kernel.launch(grid, [BLOCK], [x, a, n, y])

    return {"separate": separately, "fused": at_once("fused"), "coarsened": at_once("fused_wide")}


def gegl(device: cuda.Device, folder: Path, buffers: list[cuda.Buffer]) -> dict[str, Work]:
    module, pixels = device.load((folder / "gegl.ptx").read_text()), BUFFER_BYTES // gegl_chain.PIXEL_BYTES
    named = {"source": buffers[0], "result": buffers[1], "null": cuda.Buffer(0, 0)}
    named |= {name: buffers[2 + index % 2] for index, name in enumerate(gegl_chain.TEMPORARIES)}

    def launches(kernels: dict[str, list[str]], coarsening: int = 1) -> Work:
        bound = [(module.kernel(kernel), gegl_chain.arguments(names, named)) for kernel, names in kernels.items()]

        def work() -> None:
            for kernel, arguments in bound:
                kernel.launch(blocks(pixels, coarsening), [BLOCK], arguments)

        return work

    fused, wide = (launches({name: gegl_chain.parameters()}, factor) for name, factor in gegl_chain.FUSED.items())
    separately = launches({kernel: names.split() for kernel, names in gegl_chain.STAGES.items()})
    return {"separate": separately, "fused": fused, "coarsened": wide}


def check_agreement(chain: str, ways: dict[str, Work], output: cuda.Buffer) -> None:
    def result(work: Work) -> bytes:
        output.fill(0xFF)
        work()
        return output.read()

    expected = result(ways["separate"])
    for way in ("fused", "coarsened"):
        if result(ways[way]) != expected:
            raise ToolError(f"{chain}: the {way} kernel gives other bytes than the separate launches")


def measure(device: cuda.Device, folder: Path) -> Iterator[Row]:
    def milliseconds(work: Work) -> float:
        return 1e3 * statistics.median(device.time(work, RUNS, warm_up=5))

    buffers = [device.allocate(BUFFER_BYTES) for _ in range(4)]
    fill_randomly(buffers[0])
    for start in (0, 4):  # A ragged end, and then also buffers that wide accesses cannot use.
        parts = [buffer.part(start, 1 << 16) for buffer in buffers]
        check_agreement("a short CUDA chain", cuda_chain(device, folder, parts, 10007), parts[1])
    chains = [
        ("4 CUDA kernels", cuda_chain(device, folder, buffers, BUFFER_BYTES // 4)),
        (f"{len(gegl_chain.STAGES)} GEGL operations", gegl(device, folder, buffers)),
    ]
    copy = milliseconds(lambda: buffers[1].copy_from(buffers[0]))
    for chain, ways in chains:
        check_agreement(chain, ways, buffers[1])
        separate = milliseconds(ways.pop("separate"))
        for way, work in ways.items():
            time = milliseconds(work)
            for peer, its in [("separate launches", separate), ("a device copy", copy)]:
                yield Row(f"{chain}, {way}, to {peer}", its / time, detail=f"{time:.3f} ms against {its:.3f} ms")


def main(argv: list[str]) -> None:
    arguments = staging.parse("grid_fusion", __doc__, argv)
    if arguments.prepare:
        prepare(arguments.prepare)
        return
    if why := cuda.missing():
        print(f"\ngrid_fusion: skipped, since it needs an NVIDIA GPU: {why}")
        return
    with tempfile.TemporaryDirectory() as scratch, cuda.Device() as device:
        if not arguments.prepared:
            prepare(Path(scratch))
        rows = list(measure(device, arguments.prepared or Path(scratch)))
        print_table(f"Speed over the peer's, 1 GiB buffers, on {device.name} (median of {RUNS})", rows)
