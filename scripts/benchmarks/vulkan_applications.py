"""Times kernels of GEGL and darktable through kerf-vulkan and through NVIDIA's OpenCL compiler."""

import array
import math
import random
import statistics
import struct
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kerfdev import corpus, toolchain, vulkan
from kerfdev.vulkan import opencl

from benchmarks import staging
from benchmarks.report import Row, print_table

VENDOR, RUNS = "NVIDIA", 50
WIDTH, HEIGHT = 4096, 2048


@dataclass(frozen=True)
class Workload:
    program: str
    kernel: str
    # "in" and "out" are buffers of four floats for each pixel, and "read" and "write" such images.
    arguments: Sequence[str | int | float | vulkan.Argument]
    global_size: Sequence[int] = (WIDTH * HEIGHT,)
    local_size: Sequence[int] = (256,)


def workloads() -> Iterator[Workload]:
    gegl: list[tuple[str, str, list[str | float]]] = [
        ("gegl_brightness_contrast", "", ["in", "out", 1.2, 0.1]),
        ("gegl_color_temperature", "", ["in", "out", 1.1, 1.0, 0.9]),
        ("gegl_invert_linear", "", ["in", "out"]),
        ("gegl_value_invert", "", ["in", "out"]),
        ("gegl_threshold", "", ["in", "in", "out", 0.5]),
        ("cl_red_eye_removal", "", ["in", "out", 0.4]),
        ("kernel_levels", "", ["in", "out", 0.1, 0.2, 0.8]),
        ("kernel_exposure_rgb", "", ["in", "out", 0.1, 1.5]),
        ("svg_src_over", "", ["in", "in", "out"]),
        ("gegl_opacity_RaGaBaA_float", "gegl_opacity_RGBA_float", ["in", "in", "out", 0.5]),
        ("cl_copy_weigthed_blend", "cl_weighted_blend", ["in", "in", "out"]),
        ("rgbau8_to_rgbaf", "rgbaf_to_ycbcraf", ["in", "out"]),
    ]
    yield from (Workload(f"gegl/{program}", kernel or program, arguments) for program, kernel, arguments in gegl)
    half, group = (WIDTH // 2, HEIGHT // 2), (32, 8)
    yield Workload("gegl/fir_ver_blur", "fir_hor_blur", ["in", "out", "in", 15], half, group)
    yield Workload("gegl/bilateral_filter", "bilateral_filter", ["in", "out", 3.0, 2.0], half, group)

    start, four = ["read", "write", WIDTH, HEIGHT], struct.pack("4f", 0.5, 1.2, 0.9, 1)
    darktable: list[tuple[str, str, list[object]]] = [
        ("basic", "exposure", [*start, 0.1, 1.5]),
        ("basic", "highlights_4f_clip", [*start, 0, 0.8]),
        ("basic", "box_blur_5x5", [*start]),
        ("basic", "flip", [*start, 3]),
        ("basic", "monochrome_filter", [*start, 0.1, 0.2, 2.0]),
        ("sharpen", "sharpen_mix", ["read", *start, 0.5, 0.1]),
        ("extended", "velvia", [*start, 0.5, 0.3]),
        ("extended", "vibrance", [*start, 0.4]),
        ("extended", "colorcontrast", [*start, four, four, 0]),
        ("extended", "global_tonemap_reinhard", [*start, four]),
    ]
    for program, kernel, listed in darktable:
        yield Workload(f"darktable/{program}", kernel, listed, (WIDTH, HEIGHT), (16, 16))  # type: ignore[arg-type]


def pixels() -> bytes:
    chance, period = random.Random(1), 10007
    pattern = struct.pack(f"{period}f", *(chance.random() for _ in range(period)))
    return (pattern * (4 * WIDTH * HEIGHT // period + 1))[: 16 * WIDTH * HEIGHT]


def compare(host: vulkan.Host, layout: Path, peer: opencl.Program, work: Workload, data: bytes) -> Row:
    def argument(given: str | int | float | vulkan.Argument) -> vulkan.Argument:
        if isinstance(given, int | float):
            return struct.pack("i" if isinstance(given, int) else "f", given)
        if given in ("read", "write"):
            return vulkan.Image(data, "2d", [WIDTH, HEIGHT], "RGBA", "FLOAT")
        return vulkan.Buffer(data) if isinstance(given, str) else given

    arguments = [*map(argument, work.arguments)]
    ours = host.launch(layout, work.kernel, arguments, work.global_size, work.local_size, repeat=RUNS)
    theirs = peer.launch(work.kernel, arguments, work.global_size, work.local_size, RUNS)
    output = next(index for index, given in enumerate(work.arguments) if given in ("out", "write"))
    # The two compilers may contract differently. The data repeats, so a sample of it will do.
    found, expected = (array.array("f", result.buffers[output]) for result in (ours, theirs))
    pairs = zip(found[:50_000] + found[::997], expected[:50_000] + expected[::997], strict=True)
    if not all(math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-4) or a != a and b != b for a, b in pairs):
        raise toolchain.ToolError(f"{work.kernel}: Vulkan and OpenCL give different results")
    our_time, their_time = (statistics.median(result.seconds) * 1e3 for result in (ours, theirs))
    return Row(work.kernel, their_time / our_time, at_least=0.9, detail=f"{our_time:.4f} ms against {their_time:.4f}")


def prepare(folder: Path) -> None:
    for name in dict.fromkeys(work.program for work in workloads()):
        source = corpus.CORPUS / f"{name}.cl"
        vulkan.build(source, folder / name, ["-O2", "-w"])
        whole = toolchain.run(toolchain.llvm_tool("clang"), "-E", "-P", "-frewrite-includes", "-xc", source)
        (folder / name / "source.cl").write_text(whole)


def measure(folder: Path) -> None:
    data, rows = pixels(), []
    with vulkan.Host(VENDOR) as host:
        for work in workloads():
            peer = opencl.Program(VENDOR, (folder / work.program / "source.cl").read_text())
            rows.append(compare(host, folder / work.program / "layout.json", peer, work, data))
        rows.append(Row("geometric mean", statistics.geometric_mean(row.value for row in rows), at_least=1.0))
        print_table(f"Applications' kernels on {host.device}: kerf-vulkan's speed over NVIDIA OpenCL's", rows)


def main(argv: list[str]) -> None:
    arguments = staging.parse("vulkan_applications", __doc__, argv)
    if arguments.prepare:
        return prepare(arguments.prepare)
    try:
        opencl.Program(VENDOR, "kernel void idle() {}")
    except toolchain.ToolError as error:
        return print(f"\nvulkan_applications: skipped, since it needs an NVIDIA GPU with OpenCL and Vulkan: {error}")
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.prepared:
            prepare(Path(scratch))
        measure(arguments.prepared or Path(scratch))
