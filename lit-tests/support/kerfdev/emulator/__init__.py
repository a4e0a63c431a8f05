"""Stands in for a GPU: compiles a device's IR for the host, and runs its kernels there.

    module = emulator.Module(ir, folder / "scale.so")
    module.launch("scale", Range.of([64], [16]), [numbers, 2])

scheduler.c runs the work-items, and each other C file plays a device. They follow the targets' documented interfaces,
and know none of kerf's formulas. A module that calls anything else does not link.
"""

import array
import ctypes
import enum
import functools
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerfdev import cuda
from kerfdev.emulator.retarget import for_the_host
from kerfdev.ranges import Range
from kerfdev.toolchain import llvm_tool, run

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# By the start of the triple.
_DEVICES = {"nvptx": "nvptx.c", "amdgcn": "amdgpu.c", "spir": "clspv.c"}
_MOST_ARGUMENTS = 32
_LIBC = ctypes.CDLL(None)


class Order(enum.IntEnum):
    """Of the groups, and of a group's work-items between two barriers."""

    FORWARD = 0
    BACKWARD = 1
    SHUFFLED = 2


class Buffer(cuda.Buffer):
    def write(self, data: "ReadableBuffer") -> None:
        ctypes.memmove(self.address, bytes(data), memoryview(data).nbytes)

    def read(self) -> bytes:
        return ctypes.string_at(self.address, self.size)

    def fill(self, byte: int) -> None:
        ctypes.memset(self.address, byte, self.size)

    def free(self) -> None:
        _LIBC.free(ctypes.c_void_p(self.address))


def allocate(size: int) -> cuda.Buffer:
    address = ctypes.c_void_p()
    _LIBC.posix_memalign(ctypes.byref(address), 256, ctypes.c_size_t(max(size, 1)))
    return Buffer(address.value or 0, size)


def upload(data: "ReadableBuffer") -> cuda.Buffer:
    buffer = allocate(memoryview(data).nbytes)
    buffer.write(data)
    return buffer


class Module:
    def __init__(self, ir: str, library: Path, *, opencl: bool = False) -> None:
        """`library` must be a new path for each module of a process.

        `opencl` supplies the work-item functions. Without it, a call that kerf should have lowered is an error.
        """
        sources = ["scheduler.c", "opencl.c"] if opencl else ["scheduler.c"]
        sources += [file for start, file in _DEVICES.items() if re.search(f'^target triple = "{start}', ir, re.M)]
        host_ir, runtime = library.with_suffix(".host.ll"), library.with_suffix(".runtime.o")
        host_ir.write_text(for_the_host(ir))
        runtime.write_bytes(_compile_runtime(*sources))
        flags = ["-w", "-shared", "-fPIC", "-Wl,-Bsymbolic,--no-undefined"]
        run(llvm_tool("clang"), *flags, host_ir, runtime, "-lm", "-o", library)
        self._library = ctypes.CDLL(str(library.resolve()))
        self.launches = 0

    def launch(self, kernel: str, whole: Range, arguments: Sequence[Any], order: Order = Order.FORWARD) -> None:
        """An argument is an integer, a Buffer, an `array`, which is changed in place, or the bytes of a struct."""
        values = [array.array("B", each) if isinstance(each, bytes) else each for each in arguments]
        words = (ctypes.c_uint64 * _MOST_ARGUMENTS)(*map(_word, values))
        extents = (ctypes.c_uint64 * 10)(whole.dimensions, *whole.global_size, *whole.group_size, *whole.offset)
        self._library.emulator_launch(kernel.encode(), self._library[kernel], words, extents, order.value)
        self.launches += 1

    def set(self, variable: str, data: bytes) -> None:
        """Overwrites the start of a variable, if the module has it."""
        if address := getattr(self._library, variable, None):
            ctypes.memmove(address, data, len(data))

    def kernel(self, name: str) -> "Kernel":
        return Kernel(self, name)


@dataclass(frozen=True)
class Kernel:
    """Takes the place of a cuda.Kernel. Every other launch of a module runs backwards."""

    module: Module
    name: str

    def launch(self, grid: Sequence[int], block: Sequence[int], arguments: Sequence[Any]) -> None:
        order = Order.FORWARD if self.module.launches % 2 else Order.BACKWARD
        self.module.launch(self.name, Range.of_groups(grid, block), arguments, order)


def _word(argument: Any) -> int:
    if isinstance(argument, cuda.Buffer):
        return argument.address
    if isinstance(argument, array.array):
        return argument.buffer_info()[0]
    return argument.value if isinstance(argument, ctypes.c_uint64) else int(argument)


@functools.cache
def _compile_runtime(*sources: str) -> bytes:
    """One object file."""
    command = [str(llvm_tool("clang")), "-O1", "-fPIC", "-c", f"-I{Path(__file__).parent}", "-xc", "-", "-o", "-"]
    return subprocess.check_output(command, input="".join(f'#include "{file}"\n' for file in sources).encode())
