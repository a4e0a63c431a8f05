"""From OpenCL C or IR to a folder of valid SPIR-V modules. Every failure is a ToolError."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from kerfdev.toolchain import ToolError, clang, opt, run
from kerfdev.vulkan import tools


def build(
    source: Path, out: Path, flags: Sequence[str] = ("-O2",), options: Sequence[str] = (), triple: str = "spir64"
) -> Path:
    """Compiles OpenCL C with clang's `flags` and `kerf-vulkan`'s `options`, and returns the path of layout.json."""
    plugin = ["-mllvm", f"-kerf-passes={_pipeline(out, options)}"]
    run(*clang(), *plugin, "-x", "cl", "-target", triple, *flags, "-c", "-emit-llvm", source, "-o", os.devnull)
    validate(out / "layout.json")
    return out / "layout.json"


def lower(module: Path, out: Path, options: Sequence[str] = ()) -> Path:
    """Like `build`, from IR."""
    run(*opt(), f"-passes={_pipeline(out, options)}", "-disable-output", module)
    validate(out / "layout.json")
    return out / "layout.json"


def _pipeline(out: Path, options: Sequence[str]) -> str:
    return f"kerf-vulkan<{';'.join([f'out={out}', *options])}>"


def validate(layout: Path) -> None:
    """Runs spirv-val on the module of each kernel."""
    validator = tools.validator()
    if not validator:
        raise ToolError(tools.missing())
    for kernel in json.loads(layout.read_text())["kernels"]:
        run(validator, "--target-env", "vulkan1.3", layout.parent / kernel["vulkan"]["module"])
