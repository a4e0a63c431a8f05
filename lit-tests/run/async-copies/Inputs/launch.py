"""Runs the kernels of copies.cl, from IR for a GPU, and checks what they write."""

import array
import sys
from pathlib import Path

from kerfdev import emulator
from kerfdev.ranges import Range

path = Path(sys.argv[1])
module = emulator.Module(path.read_text(), path.with_suffix(".so"))


def result_of(kernel):
    """The one group has 5 x 3 work-items, which on AMDGPU is fewer than the launch asked for."""
    numbers, out = array.array("i", range(300)), array.array("i", [-1] * 300)
    module.launch(kernel, Range.of([5, 3], [8, 4]), [numbers, out], emulator.Order.SHUFFLED)
    return list(out)


assert result_of("reverse") == [each for i in range(100) for each in (3 * (99 - i), -1)] + [-1] * 100
assert result_of("swap_halves") == [*range(100, 200), *range(100), *[-1] * 100]
