"""Builds a whole CUDA program that needs no GPU: python3 -m kerfdev.emulator.program OUTPUT SOURCE [FLAG...]

The device's half goes to the emulator. The host's half is compiled as usual, and runtime.cpp stands in for libcudart.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from kerfdev import emulator
from kerfdev.toolchain import CUDA, ROOT, clang, cuda_flags, llvm_tool, run

_KERNEL = re.compile(r"^define [^@]*ptx_kernel void @([\w.$]+)\((.*)\)[^()]*\{$", re.MULTILINE)
# The commas of an attribute such as `range(i32 0, 5)` separate no parameters.
_PARAMETER = re.compile(r"(?:[^,(]|\([^)]*\))+")


def _adapters(ir: str) -> Iterator[str]:
    """For each kernel, a function that takes its arguments as cudaLaunchKernel does, and a list of their sizes."""
    for name, parameters in _KERNEL.findall(ir):
        lines, arguments, sizes = [], [], []
        for index, parameter in enumerate(_PARAMETER.findall(parameters)):
            in_memory, passed = re.search(r"byval\(([^)]*)\)", parameter), parameter.split()[0]
            lines += [f"%s{index} = getelementptr ptr, ptr %all, i32 {index}", f"%p{index} = load ptr, ptr %s{index}"]
            lines += [] if in_memory else [f"%v{index} = load {passed}, ptr %p{index}"]
            arguments.append(f"ptr %p{index}" if in_memory else f"{passed} %v{index}")
            stored = in_memory[1] if in_memory else passed
            sizes.append(f"i64 ptrtoint (ptr getelementptr ({stored}, ptr null, i32 1) to i64)")
        body = "\n".join([*lines, f"call void @{name}({', '.join(arguments)})", "ret void"])
        yield f"define void @{name}.unpack(ptr %all) {{\n{body}\n}}"
        yield f"@{name}.sizes = constant [{len(sizes) + 1} x i64] [{', '.join([*sizes, 'i64 0'])}]"


def main(output: str, source: str, *flags: str) -> None:
    library = Path(f"{output}.device.so").resolve()
    command = [*clang(), *cuda_flags(), "-I", ROOT / "include", *flags, "-x", "cuda", source]
    ir = run(*command, "--cuda-device-only", "-S", "-emit-llvm", "-o", "-")
    emulator.Module("\n".join([ir, *_adapters(ir)]), library)
    # clang registers the kernels only if there is some code to embed.
    run(
        *command,
        "--cuda-host-only",
        "-Xclang",
        "-fcuda-include-gpubinary",
        "-Xclang",
        source,
        "-c",
        "-o",
        f"{output}.o",
    )
    runtime = [str(Path(__file__).with_name("runtime.cpp")), f"-isystem{CUDA}/include"]
    run(llvm_tool("clang++"), *runtime, f"{output}.o", library, "-o", output)


if __name__ == "__main__":
    main(*sys.argv[1:])
