"""Seven of GEGL's point operations, each from its own unedited file, as one chain over RGBA floats."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from kerfdev import corpus
from kerfdev.toolchain import opt, run

# Each kernel with its arguments. The opacity has no mask.
STAGES = {
    "kernel_exposure_rgba": "source exposed black gain",
    "gegl_color_temperature": "exposed balanced red green blue",
    "gegl_brightness_contrast": "balanced contrasted contrast brightness",
    "kernel_levels": "contrasted levelled low raised slope",
    "gegl_value_invert": "levelled flipped",
    "gegl_invert_linear": "flipped inverted",
    "gegl_opacity_RaGaBaA_float": "inverted null result opacity",
}
TEMPORARIES = ("exposed", "balanced", "contrasted", "levelled", "flipped", "inverted")
SETTINGS = dict(
    black=0.02, gain=1.3, red=1.1, green=0.97, blue=0.8, contrast=1.2, brightness=0.05,
    low=0.1, raised=0.03, slope=0.9, opacity=0.7,
)  # fmt: skip
# The fused kernel, and the same with two pixels for each work-item.
FUSED = {"develop": 1, "develop_wide": 2}
PIXEL_BYTES = 16

Buffer = TypeVar("Buffer")


def plans() -> Iterator[str]:
    calls = "; ".join(f"{kernel}({', '.join(names.split())})" for kernel, names in STAGES.items())
    for name, factor in FUSED.items():
        yield f"{name} = {calls}; temp {', '.join(TEMPORARIES)}; coarsen {factor}"


def programs() -> list[corpus.Program]:
    return [corpus.program("gegl", f"{name}.cl") for name in STAGES]


def request(triple: str, flags: Sequence[str]) -> tuple[Path, list[str]]:
    """The first stage's module, and opt's flags for the other stages and the plans."""
    first, *others = (corpus.compile_ir(program, triple, flags) for program in programs())
    return first, [*(f"-kerf-source={other}" for other in others), *(f"-kerf-plan={plan}" for plan in plans())]


def fuse(triple: str, flags: Sequence[str], passes: str, out: Path) -> None:
    """Writes one module with the stages and the fused kernels. `passes` must include kerf-fuse."""
    first, requests = request(triple, flags)
    run(*opt(), f"-passes={passes}", *requests, first, "-o", out)


def parameters() -> list[str]:
    """Of the fused kernels."""
    return [name for names in STAGES.values() for name in names.split() if name not in (*TEMPORARIES, "null")]


def arguments(names: Sequence[str], buffers: Mapping[str, Buffer]) -> list[Buffer | bytes]:
    return [struct.pack("f", SETTINGS[name]) if name in SETTINGS else buffers[name] for name in names]
