"""From OpenCL C or IR to a folder of valid SPIR-V modules. Every failure is a ToolError.

Any test can be repeated in another form: KERF_VULKAN_FORM may name `clspv`, `physical-addresses` or both.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from kerfdev.toolchain import PLUGIN, Argument, ToolError, clang, opt, run
from kerfdev.vulkan import tools

FORM = os.environ.get("KERF_VULKAN_FORM", "").split(",")

# What clvk asks for on lavapipe: of kerf-clspv, and in the pipeline's terms.
CLVK_FLAGS = [
    "-cl-single-precision-constant",
    "-cl-kernel-arg-info",
    "-rounding-mode-rte=16,32",
    "-fp64=0",
    "-rewrite-packed-structs",
    "-std430-ubo-layout",
    "-decorate-nonuniform",
    "-hack-convert-to-float",
    "-arch=spir",
    "-cl-arm-integer-dot-product",
    "--use-native-builtins=fabs,fma,",
    "-spv-version=1.6",
    "-max-pushconstant-size=256",
    "-max-ubo-size=65536",
    "-global-offset",
    "-long-vector",
    "-module-constants-in-storage-buffer",
    "-enable-printf",
    "-printf-buffer-size=1048576",
    "-cl-arm-non-uniform-work-group-size",
]
_CLVK_OPTIONS = ["global-offset", "non-uniform", "8bit-storage", "16bit-storage", "round-to-even=16+32+64"]


def output(out: Path) -> Path:
    """The file that describes the kernels which were compiled into a folder."""
    return out / ("module.spv" if "clspv" in FORM else "layout.json")


def build(
    source: Path, out: Path, flags: Sequence[str] = ("-O2",), options: Sequence[str] = (), triple: str = "spir64"
) -> Path:
    """Compiles OpenCL C with clang's `flags` and `kerf-vulkan`'s `options`, and returns the `output`."""
    triple = "spir64" if "physical-addresses" in FORM else triple
    plugin = ["-mllvm", f"-kerf-passes={_pipeline(out, options)}"]
    run(*clang(), *plugin, "-x", "cl", "-target", triple, *flags, "-c", "-emit-llvm", source, "-o", os.devnull)
    validate(output(out))
    return output(out)


def clspv(*arguments: Argument, out: Path) -> Path:
    """Runs kerf-clspv with the flags that clvk gives on lavapipe, and then the `arguments`."""
    out.parent.mkdir(parents=True, exist_ok=True)
    run(PLUGIN.with_name("kerf-clspv"), *CLVK_FLAGS, *arguments, "-o", out)
    if out.suffix == ".spv":
        validate(out)
    return out


def lower(module: Path, out: Path, options: Sequence[str] = ()) -> Path:
    """Like `build`, from IR."""
    run(*opt(), f"-passes={_pipeline(out, options)}", "-disable-output", module)
    validate(output(out))
    return output(out)


def _pipeline(out: Path, options: Sequence[str]) -> str:
    form = [f"out={out}"]
    if "clspv" in FORM:
        out.mkdir(parents=True, exist_ok=True)
        form = [f"clspv={output(out)}", *_CLVK_OPTIONS]
    if "physical-addresses" in FORM:
        form.append("physical-addresses")
    return f"kerf-vulkan<{';'.join(dict.fromkeys([*form, *options]))}>"


def validate(layout: Path, environment: str = "vulkan1.3") -> None:
    """Runs spirv-val on a module, or on that of each kernel in a layout.json."""
    validator = tools.validator()
    if not validator:
        raise ToolError(tools.missing())
    modules = [layout]
    if layout.suffix != ".spv":
        modules = [layout.parent / kernel["vulkan"]["module"] for kernel in json.loads(layout.read_text())["kernels"]]
    for module in modules:
        run(validator, "--target-env", environment, module)
