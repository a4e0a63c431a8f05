"""An OpenCL launch range, and the uniform dispatches that a host cuts it into."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Triple = tuple[int, ...]


def points(extent: Sequence[int]) -> Iterator[Triple]:
    return itertools.product(*map(range, extent))


@dataclass(frozen=True)
class Region:
    """Work-groups of one size."""

    first_group: Triple
    groups: Triple
    group_size: Triple


@dataclass(frozen=True)
class Range:
    dimensions: int
    global_size: Triple
    group_size: Triple
    offset: Triple

    @staticmethod
    def of(global_size: Sequence[int], group_size: Sequence[int], offset: Sequence[int] = ()) -> "Range":
        """Fills the unused dimensions with a size of 1 and an offset of 0."""
        return Range(len(global_size), (*global_size, 1, 1)[:3], (*group_size, 1, 1)[:3], (*offset, 0, 0, 0)[:3])

    @staticmethod
    def of_groups(groups: Sequence[int], group_size: Sequence[int]) -> "Range":
        """From CUDA's grid and block."""
        return Range.of([count * size for count, size in zip(groups, group_size, strict=True)], group_size)

    @property
    def groups(self) -> Triple:
        return tuple(-(-size // group) for size, group in zip(self.global_size, self.group_size, strict=True))

    def regions(self) -> Iterator[Region]:
        """Up to eight: along each axis there are the full groups, and then a smaller one."""
        axes = []
        for size, group in zip(self.global_size, self.group_size, strict=True):
            full, rest = divmod(size, group)
            axes.append([part for part in [(0, full, group), (full, 1, rest)] if part[1] and part[2]])
        for parts in itertools.product(*axes):
            yield Region(*zip(*parts, strict=True))

    def launch_values(self, region: Region) -> dict[str, Triple]:
        """What a host passes with the dispatch of one region."""
        starts = zip(region.first_group, self.group_size, self.offset, strict=True)
        return {
            "global_offset": self.offset,
            "enqueued_local_size": self.group_size,
            "global_size": self.global_size,
            "region_offset": tuple(group * size + offset for group, size, offset in starts),
            "num_groups": self.groups,
            "region_group_offset": region.first_group,
        }
