"""Runs the kernels of copies.cl, from IR for a GPU, and checks what they write."""

import ctypes
import sys
from pathlib import Path

from kerfdev.entries import emulator

module = Path(sys.argv[1])
emulator.build(module, module.with_suffix(".so"), runtime=Path(__file__).with_name("group.c"))
library = ctypes.CDLL(module.with_suffix(".so"))


def result_of(kernel):
    numbers, out = (ctypes.c_int * 300)(*range(300)), (ctypes.c_int * 300)(*[-1] * 300)
    library.run_group(library[kernel], numbers, out)
    return list(out)


assert result_of("reverse") == [each for i in range(100) for each in (3 * (99 - i), -1)] + [-1] * 100
assert result_of("swap_halves") == [*range(100, 200), *range(100), *[-1] * 100]
