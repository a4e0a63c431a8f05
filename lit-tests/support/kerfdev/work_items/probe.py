"""The launches of probe.cl, and what the OpenCL specification says that each must report."""

import functools
import math
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from kerfdev.ranges import Range, Triple, points

SOURCE = Path(__file__).with_suffix(".cl")
CLANG_OPTIONS = ("-cl-std=CL2.0", "-Xclang", "-cl-ext=+cl_khr_subgroups")
FIRST_DIMENSION = -1

_PER_DIMENSION = (
    *("local_id", "group_id", "global_id", "local_size"),
    *("enqueued_local_size", "num_groups", "global_size", "global_offset"),
)
_FIELDS = (
    *(f"{name}({kind} {d})" for kind in ("constant", "variable") for d in range(-1, 4) for name in _PER_DIMENSION),
    *("work_dim", "global_linear_id", "local_linear_id", "max_sub_group_size", "enqueued_num_sub_groups"),
    *("sub_group_size", "num_sub_groups", "sub_group_id", "sub_group_local_id"),
)
_RECORD = struct.Struct(f"<{len(_FIELDS)}Q")


@dataclass(frozen=True)
class SubGroups:
    width: int
    max_size: int


@dataclass(frozen=True)
class Launch:
    kernel: str
    range: Range
    reported_dimensions: int

    @property
    def output_bytes(self) -> int:
        return _RECORD.size * math.prod(self.range.global_size)

    def mismatch(self, output: bytes, sub_groups: SubGroups) -> str | None:
        """Describes the first wrong value. Work-items may have reported in any order."""
        for got, expected in zip(sorted(_RECORD.iter_unpack(output)), _records(self, sub_groups), strict=True):
            if got != expected:
                field = next(index for index in range(len(_FIELDS)) if got[index] != expected[index])
                return f"{self}: get_{_FIELDS[field]} is {got[field]}, not {expected[field]}"
        return None


def launches(options: Collection[str], first_offset: int = 1000) -> Iterator[Launch]:
    """Launches that use all that these options of kerf-work-items allow."""
    has_offset = any(option.startswith("global-offset") for option in options)
    for kernel, group, uniform, ragged in [
        ("any_size", (9, 4, 2), (18, 4, 4), (11, 5, 3)),
        ("any_size", (4, 3), (8, 9), (3, 7)),
        ("size_5x3x2", (5, 3, 2), (5, 6, 6), (7, 4, 5)),
        ("size_3x1x1", (3,), (12,), (11,)),
    ]:
        offset = (first_offset, 200, 30)[: len(group)] if has_offset else ()
        for size in [uniform, ragged] if "non-uniform" in options else [uniform]:
            yield Launch(kernel, Range.of(size, group, offset), 3 if "no-work-dim" in options else len(group))


def linear(point: Triple, extent: Triple) -> int:
    return point[0] + point[1] * extent[0] + point[2] * extent[0] * extent[1]


@functools.cache
def _records(launch: Launch, sub_groups: SubGroups) -> list[tuple[int, ...]]:
    return sorted(_record(launch, point, sub_groups) for point in points(launch.range.global_size))


def _record(launch: Launch, point: Triple, sub_groups: SubGroups) -> tuple[int, ...]:
    whole, width = launch.range, sub_groups.width
    axes = []
    for index, size, enqueued, offset in zip(point, whole.global_size, whole.group_size, whole.offset, strict=True):
        group, local = divmod(index, enqueued)
        local_size = min(enqueued, size - group * enqueued)
        axes.append((local, group, index + offset, local_size, enqueued, math.ceil(size / enqueued), size, offset))
    absent = (0, 0, 0, 1, 1, 1, 1, 0)
    per_dimension = [value for axis in [absent, *axes, absent] for value in axis]
    local_ids, local_sizes = tuple(axis[0] for axis in axes), tuple(axis[3] for axis in axes)
    position, items = linear(local_ids, local_sizes), math.prod(local_sizes)
    sub_group, lane = divmod(position, width)
    return (
        *per_dimension * 2,
        *(launch.reported_dimensions, linear(point, whole.global_size), position),
        *(sub_groups.max_size, math.ceil(math.prod(whole.group_size) / sub_groups.max_size)),
        *(len(range(items)[sub_group * width :][:width]), math.ceil(items / width), sub_group, lane),
    )
