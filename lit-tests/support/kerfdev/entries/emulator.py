"""Stands in for a GPU: the IR that kerf made for one is compiled for the host and run by emulator.c."""

import ctypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kerfdev import cuda, toolchain

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_FOR_THE_HOST = [
    (r"^(target (triple|datalayout)|!nvvm\.annotations).*", ""),
    (r"@llvm\.((nvvm|amdgcn)[\w.]*)", lambda match: "@" + match[1].replace(".", "_")),
    (r"(@llvm\.(mem|lifetime)[\w.]*)", lambda match: re.sub(r"\.p\d+", ".p0", match[1])),
    (r'asm "add.u\d+ [^"]*", "[^"]*"', 'asm "", "=r,0"'),
    (r'asm "[^"]*opaque \d+", "[^"]*"', 'asm "", "=r,0"'),
    (r"addrspacecast", "bitcast"),
    (r",? addrspace\(\d+\)", ""),
    (r'\b(ptx_kernel|amdgpu_kernel|immarg)\b|by(val|ref)\([^)]*\)|syncscope\("\w+"\)', ""),
    (r"^(attributes #\d+ = ).*", r"\1{ nounwind }"),
]
_RUNTIME = Path(__file__).with_suffix(".c")


def build(module: Path, library: Path, runtime: Path = _RUNTIME) -> None:
    """`runtime` defines the device's intrinsics."""
    text = module.read_text()
    for pattern, replacement in _FOR_THE_HOST:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)  # type: ignore[call-overload]
    # Overloads for different address spaces are now the same declaration.
    declared = {re.sub(r".*(@[\w.]+).*", r"\1", line): line for line in text.splitlines() if line.startswith("declare")}
    lines = [line for line in text.splitlines() if not line.startswith("declare")]
    host = library.with_suffix(".host.ll")
    host.write_text("\n".join([*lines, *declared.values()]))
    toolchain.run(toolchain.llvm_tool("clang"), "-w", "-shared", "-fPIC", host, runtime, "-o", library)


class HostBuffer(cuda.Buffer):
    def write(self, data: "ReadableBuffer") -> None:
        ctypes.memmove(self.address, bytes(data), memoryview(data).nbytes)

    def read(self) -> bytes:
        return ctypes.string_at(self.address, self.size)

    def fill(self, byte: int) -> None:
        ctypes.memset(self.address, byte, self.size)

    def free(self) -> None:
        ctypes.CDLL(None).free(ctypes.c_void_p(self.address))


class Emulator:
    """A device and its one module. Every other launch runs the blocks and their threads backwards."""

    name = "the emulator"

    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.launches = 0

    @staticmethod
    def allocate(size: int) -> cuda.Buffer:
        address = ctypes.c_void_p()
        ctypes.CDLL(None).posix_memalign(ctypes.byref(address), 256, ctypes.c_size_t(max(size, 1)))
        return HostBuffer(address.value or 0, size)

    def kernel(self, name: str) -> "Kernel":
        return Kernel(self, name)


@dataclass(frozen=True)
class Kernel:
    emulator: Emulator
    name: str

    def launch(self, grid: Sequence[int], block: Sequence[int], arguments: Sequence[object]) -> None:
        structs = [ctypes.create_string_buffer(each, len(each)) for each in arguments if isinstance(each, bytes)]

        def word_of(argument: object) -> int:
            if isinstance(argument, ctypes.c_uint64):
                return argument.value
            return argument.address if isinstance(argument, cuda.Buffer) else ctypes.addressof(structs[0])

        library, words = self.emulator.library, (ctypes.c_uint64 * 32)(*map(word_of, arguments))
        self.emulator.launches += 1
        library.launch(library[self.name], grid[0], words, self.emulator.launches % 2)
