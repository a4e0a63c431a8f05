"""From OpenCL C to a launch on an NVIDIA GPU, as docs/opencl-gpu.md and docs/work-items.md describe it."""

import os
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kerfdev import cuda, toolchain
from kerfdev.ranges import Range, Region

LIBCLC = Path(os.environ.get("KERF_LIBCLC", "/usr/lib/clc"))
LOCAL_ALIGNMENT = 128


def compile_ptx(source: Path, options: Sequence[str], clang_options: Sequence[str]) -> str:
    """PTX that any GPU from sm_70 on can load. `options` are those of kerf-nvptx."""
    target = ["-target", "nvptx64-nvidia-cuda", "-march=sm_70", "--cuda-feature=+ptx78", "-nogpulib"]
    target += ["-mllvm", "-nvptx-approx-log2f32"]
    libraries = [LIBCLC / "nvptx64--.bc", LIBCLC / "nvptx64--nvidiacl.bc"]
    link = [word for library in libraries for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library))]
    kerf = ["-mllvm", f"-kerf-passes=kerf-nvptx<{';'.join(options)}>"]
    return toolchain.run(*toolchain.clang(), *target, *link, *kerf, *clang_options, "-w", "-S", "-xcl", source, "-o-")


def variables(whole: Range, region: Region) -> Iterator[tuple[str, bytes]]:
    """The name and contents of every variable that a module may have."""
    yield "__kerf_work_dim", struct.pack("<I", whole.dimensions)
    for name, values in whole.launch_values(region).items():
        yield f"__kerf_{name}", struct.pack("<3Q", *values)


@dataclass(frozen=True)
class Local:
    """The argument for a `local` pointer."""

    size: int


def enqueue(module: cuda.Module, kernel: str, whole: Range, arguments: Sequence[cuda.Buffer | Local | bytes]) -> None:
    """What clEnqueueNDRangeKernel does."""
    values: list[cuda.Buffer | bytes] = []
    shared_bytes = 0
    for argument in arguments:
        if isinstance(argument, Local):
            offset = shared_bytes + -shared_bytes % LOCAL_ALIGNMENT
            values.append(struct.pack("<I", offset))
            shared_bytes = offset + argument.size
        else:
            values.append(argument)
    for region in whole.regions():
        for name, contents in variables(whole, region):
            if variable := module.variable(name):
                variable.write(contents)
        module.kernel(kernel).launch(region.groups, region.group_size, values, shared_bytes)
