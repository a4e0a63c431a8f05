"""The CPU benchmark's cases in Halide, each with a vectorised schedule, serial and parallel."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import halide as hl

Pipeline = tuple[Any, list[Any]]

LANES = 32
PARTS = 16


def chain(parallel: bool) -> Pipeline:
    source, x, out = hl.ImageParam(hl.Float(32), 1), hl.Var(), hl.Func()
    shifted = source[x] * 1.5 + 0.25
    out[x] = hl.min(shifted * shifted, 2.0)
    if parallel:
        out.parallel(x, 16384)
    out.vectorize(x, LANES)
    return out, [source]


def total(parallel: bool) -> Pipeline:
    source, out = hl.ImageParam(hl.Float(32), 1), hl.Func()
    parts = 4 if parallel else 1
    steps = source.width() // (LANES * parts)
    r = hl.RDom([(0, LANES), (0, steps), (0, parts)])
    out[()] = 0.0
    out[()] += source[r.x + LANES * (r.y + steps * r.z)]
    lane, part = hl.Var(), hl.Var()
    partial = out.update().rfactor([(r.x, lane), (r.z, part)])
    wrapper = partial.in_().compute_root().vectorize(lane, LANES)
    partial.compute_at(wrapper, part).vectorize(lane, LANES).update().reorder(lane, r.y, part).vectorize(lane, LANES)
    if parallel:
        wrapper.parallel(part)
    return out, [source]


def histogram(parallel: bool) -> Pipeline:
    source, level, out = hl.ImageParam(hl.UInt(8), 1), hl.Var(), hl.Func()
    steps = source.width() // PARTS
    r = hl.RDom([(0, steps), (0, PARTS)])
    out[level] = hl.u32(0)
    out[hl.i32(source[r.x + steps * r.y])] += 1
    part = hl.Var()
    partial = out.update().rfactor(r.y, part).compute_root().vectorize(level, 8)
    partial.update().unroll(r.x, 4, hl.TailStrategy.GuardWithIf)
    if parallel:
        partial.update().parallel(part)
    out.bound(level, 0, 256).vectorize(level, 8).update().vectorize(level, 8)
    return out, [source]


def develop(parallel: bool) -> Pipeline:
    """examples/photo/kernels.h, on pixels as 32-bit words: the fastest way to hand Halide interleaved RGBA."""
    source, look = hl.ImageParam(hl.UInt(32), 2), hl.ImageParam(hl.Float(32), 1)
    x, y, out = hl.Var(), hl.Var(), hl.Func()
    red_gain, blue_gain, saturation, contrast, centre_x, centre_y, falloff = (look[index] for index in range(7))
    r, g, b, a = (hl.f32(hl.i32((source[x, y] >> shift) & 255)) for shift in (0, 8, 16, 24))
    r, b = r * red_gain, b * blue_gain
    grey = hl.f32(0.299) * r + hl.f32(0.587) * g + hl.f32(0.114) * b
    dx, dy = x - centre_x, y - centre_y
    light = 1 - falloff * (dx * dx + dy * dy)
    channels = [(128 + (grey + (c - grey) * saturation - 128) * contrast) * light for c in (r, g, b)]
    r, g, b, a = (hl.u32(hl.i32(hl.clamp(c, 0.0, 255.0) + 0.5)) for c in (*channels, a))
    out[x, y] = r | g << 8 | b << 16 | a << 24
    out.vectorize(x, 16)
    if parallel:
        out.parallel(y, 16)
    return out, [source, look]


def prepare(folder: Path) -> tuple[Any, Path, str]:
    """The target for pipelines, the object of Halide's runtime, and the text of its header."""
    host = hl.get_host_target()
    hl.compile_standalone_runtime(str(folder / "runtime.o"), host)
    header = (Path(hl.install_dir()) / "include" / "HalideRuntime.h").read_text()
    return (
        host.with_feature(hl.TargetFeature.NoRuntime).with_feature(hl.TargetFeature.NoAsserts),
        folder / "runtime.o",
        header,
    )


def compile_all(folder: Path) -> list[Path]:
    """Writes `halide_peers.h`, and returns the objects to link."""
    target, runtime, header = prepare(folder)
    objects, includes = [runtime], [header]
    cases: list[Callable[[bool], Pipeline]] = [chain, total, histogram, develop]
    for case in cases:
        for parallel in (False, True):
            name = f"halide_{case.__name__}_{'parallel' if parallel else 'serial'}"
            function, arguments = case(parallel)
            objects.append(folder / f"{name}.o")
            function.compile_to_object(str(objects[-1]), arguments, name, target)
            parameters = ", ".join(["halide_buffer_t *"] * (len(arguments) + 1))
            includes.append(f"int {name}({parameters});\n")
    (folder / "halide_peers.h").write_text("".join(includes))
    return objects
