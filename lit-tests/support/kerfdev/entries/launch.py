"""Compiles element kernels for a GPU, and launches them from the layout report alone."""

import ctypes
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from kerfdev import cuda, toolchain

TARGETS = {
    "nvptx": ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "--cuda-feature=+ptx78"],
    "amdgpu": ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a"],
}

Launch = dict[str, Any]


def compile_for(target: str, source: Path, output: Path, *flags: toolchain.Argument) -> None:
    """Writes assembly, or IR with -emit-llvm, and the layout report beside it."""
    report = ["-mllvm", f"-kerf-reflect={output.with_suffix('.json')}"]
    common = ["-ffreestanding", "-nogpulib", "-S", f"-I{toolchain.ROOT}/include"]
    toolchain.run(*toolchain.clang(), *TARGETS[target], *common, *report, *flags, source, "-o", output)


def launches(output: Path) -> dict[str, Launch]:
    kernels = json.loads(output.with_suffix(".json").read_text())["kernels"]
    return {kernel["name"]: kernel["launch"] for kernel in kernels}


class Launchable(Protocol):
    def launch(self, grid: Sequence[int], block: Sequence[int], arguments: Sequence[Any]) -> None: ...


def bind(
    kernel: Launchable,
    launch: Launch,
    buffers: Sequence[cuda.Buffer],
    size: Sequence[int],
    *,
    scratch: cuda.Buffer,
    pitches: Sequence[Sequence[int]] | None = None,
    parameters: bytes = b"",
    blocks: int | None = None,
) -> Callable[[], None]:
    """A function that launches the kernel. `buffers` are the output or the result, then the inputs."""

    def value_of(index: int, argument: dict[str, Any]) -> object:
        match argument["role"]:
            case "output" | "result" | "input":
                return buffers[index]
            case "scratch":
                return scratch
            case "parameters":
                return parameters
            case "size":
                return ctypes.c_uint64([*size, 1, 1][argument["axis"]])
            case role:
                which = ["row_pitch", "plane_pitch"].index(role)
                return ctypes.c_uint64(pitches[argument["array"]][which] if pitches else 0)

    arguments = [value_of(index, argument) for index, argument in enumerate(launch["arguments"])]
    advised = min(max(-(-math.prod(size) // launch["elements_per_block"]), 1), launch["max_blocks"])
    return lambda: kernel.launch([blocks or advised], [launch["block_size"]], arguments)
