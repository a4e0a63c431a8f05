"""sources/stencils/kernels.h in Halide, with the same borders, under hand-written schedules and two autoschedulers."""

import functools
import operator
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import halide as hl

from benchmarks import halide_peers

x, y, band = hl.Var("x"), hl.Var("y"), hl.Var("band")

# The output, and the stages that a schedule may keep in rolling rows: all of them, or a few.
Stages = tuple[Any, list[Any], list[Any]]


def total(terms: Iterable[Any]) -> Any:
    return functools.reduce(operator.add, terms)


def stage(value: Any) -> Any:
    function = hl.Func()
    function[x, y] = value
    return function


def clamped(function: Any, source: Any) -> Any:
    return hl.BoundaryConditions.repeat_edge(function, [hl.Range(0, source.width()), hl.Range(0, source.height())])


def plane(source: Any) -> Any:
    return clamped(stage(source[x, y, 0]), source)


def convolve(size: int, source: Any, k: Any) -> Stages:
    """On pixels as 32-bit words: the fastest way to hand Halide interleaved RGBA."""
    pixels, reach, word = stage(plane(source)[x, y]), size // 2, hl.u32(0)
    channels = [stage(hl.f32(hl.i32((pixels[x, y] >> shift) & 255))) for shift in (0, 8, 16, 24)]
    for index, channel in enumerate(channels):
        value = total(k[j * size + i] * channel[x + i - reach, y + j - reach] for j in range(size) for i in range(size))
        word |= hl.u32(hl.i32(hl.clamp(value, 0.0, 255.0) + 0.5)) << 8 * index
    return stage(word), channels, [pixels]


def separable(size: int, source: Any, k: Any) -> Stages:
    # With clamped borders the two directions commute, so the cheaper order is used.
    pixels = plane(source)
    down = stage(total(k[i] * pixels[x, y + i - size // 2] for i in range(size)))
    return stage(total(k[i] * down[x + i - size // 2, y] for i in range(size))), [down], []


def rows_first(size: int, source: Any, k: Any) -> Stages:
    pixels = plane(source)
    across = stage(total(k[i] * pixels[x + i - size // 2, y] for i in range(size)))
    return stage(total(k[i] * across[x, y + i - size // 2] for i in range(size))), [across], []


def unsharp(blur: Callable[[int, Any, Any], Stages], source: Any, k: Any) -> Stages:
    soft, kept, few = blur(7, source, k)
    return stage(2 * source[x, y, 0] - soft[x, y]), kept, few


def slopes(w: Any) -> tuple[Any, Any]:
    dx = w[x + 1, y - 1] - w[x - 1, y - 1] + 2 * (w[x + 1, y] - w[x - 1, y]) + w[x + 1, y + 1] - w[x - 1, y + 1]
    dy = w[x - 1, y + 1] - w[x - 1, y - 1] + 2 * (w[x, y + 1] - w[x, y - 1]) + w[x + 1, y + 1] - w[x + 1, y - 1]
    return dx, dy


def sobel(source: Any, _: Any) -> Stages:
    wide = stage(hl.i16(plane(source)[x, y]))
    dx, dy = slopes(wide)
    return stage(hl.u8(hl.min(hl.abs(dx) + hl.abs(dy), 255))), [wide], []


def harris(source: Any, _: Any) -> Stages:
    luma = total(hl.f32(weight) * source[x, y, c] for c, weight in enumerate([0.299, 0.587, 0.114]))
    grey = stage(clamped(stage(luma), source)[x, y])
    dx, dy = (stage(slope * hl.f32(1 / 12)) for slope in slopes(grey))
    a, b = (clamped(each, source) for each in (dx, dy))
    products = [stage(p[x, y] * q[x, y]) for p, q in [(a, a), (b, b), (a, b)]]
    xx, yy, xy = (total(each[x + i, y + j] for j in (-1, 0, 1) for i in (-1, 0, 1)) for each in products)
    return stage(xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy)), [grey, dx, dy, *products], [grey, dx, dy]


SCHEDULES = ["hand-all-rolling", "hand-few-rolling", "hand-all", "hand-few", "Adams2019", "Mullapudi2016"]

# Each case's element type, and the ways to write it.
CASES: dict[str, tuple[Any, list[Callable[[Any, Any], Stages]]]] = {
    "convolve3": (hl.UInt(32), [functools.partial(convolve, 3)]),
    "convolve5": (hl.UInt(32), [functools.partial(convolve, 5)]),
    "gaussian": (hl.Float(32), [functools.partial(blur, 11) for blur in (separable, rows_first)]),
    "sobel": (hl.UInt(8), [sobel]),
    "unsharp": (hl.Float(32), [functools.partial(unsharp, blur) for blur in (separable, rows_first)]),
    "harris": (hl.Float(32), [harris]),
}


def by_hand(out: Any, kept: list[Any], rolls: bool, lanes: int, threads: int) -> None:
    """The kept stages are computed in rolling rows, or for a whole band at once."""
    out.split(y, band, y, 60 if rolls else 20).vectorize(x, lanes)
    if threads > 1:
        out.parallel(band)
    for each in kept:
        each.store_at(out, band).compute_at(out, y if rolls else band).vectorize(x, lanes)


@functools.cache
def load_autoscheduler(name: str) -> None:
    hl.load_plugin(str(next(Path(hl.install_dir()).rglob(f"libautoschedule_{name.lower()}.so"))))


def schedule(how: str, stages: Stages, source: Any, k: Any, target: Any, threads: int) -> Any:
    out, kept, few = stages
    pipeline = hl.Pipeline(out)
    if how.startswith("hand"):
        lanes = target.natural_vector_size(hl.Int(16) if source.type().bits() == 8 else hl.Float(32))
        by_hand(out, kept if "all" in how else few, "rolling" in how, lanes, threads)
        return pipeline
    source.set_estimates([hl.Range(0, 1920), hl.Range(0, 1080), hl.Range(0, 3)])
    k.set_estimates([hl.Range(0, 25)])
    out.set_estimates([hl.Range(0, 1920), hl.Range(0, 1080)])
    load_autoscheduler(how)
    pipeline.apply_autoscheduler(target, hl.AutoschedulerParams(how, {"parallelism": str(threads)}))
    return pipeline


def compile_all(folder: Path, threads: int) -> list[Path]:
    """Writes `halide_stencils.h`, and returns the objects to link."""
    target, runtime, header = halide_peers.prepare(folder)
    objects, declarations, rows = [runtime], [], []
    for case, (element, forms) in CASES.items():
        for number, form in enumerate(forms):
            for how in SCHEDULES:
                source, k = hl.ImageParam(element, 3), hl.ImageParam(hl.Float(32), 1)
                for axis in range(3):
                    source.dim(axis).set_min(0)
                name = f"{case}_{number}_{how.replace('-', '_')}"
                objects.append(folder / f"{name}.o")
                # The autoschedulers take minutes.
                if not objects[-1].exists() or objects[-1].stat().st_mtime < Path(__file__).stat().st_mtime:
                    pipeline = schedule(how, form(source, k), source, k, target, threads)
                    pipeline.compile_to_object(str(objects[-1]), [source, k], name, target)
                kind = f"{{halide_type_{'float' if element.is_float() else 'uint'}, {element.bits()}, 1}}"
                declarations.append(f"pipeline {name};\n")
                rows.append(f'{{"{case}", "{"hand" if how.startswith("hand") else "auto"}", {kind}, {name}}},\n')
    types = """typedef int pipeline(halide_buffer_t *, halide_buffer_t *, halide_buffer_t *);
typedef struct { const char *name, *schedule; struct halide_type_t type; pipeline *run; } peer;
"""
    table = f"static const peer peers[] = {{\n{''.join(rows)}{{0}}}};\n"
    (folder / "halide_stencils.h").write_text("".join([header, types, *declarations, table]))
    return objects
