"""The CUDA driver API, with nothing but the standard library.

with cuda.Device() as device:
    scale = device.load(ptx).kernel("scale")
    data = device.upload(array.array("f", range(256)))
    seconds = device.time(lambda: scale.launch([1], [256], [data, ctypes.c_float(2)]))
    result = data.read()

Everything runs in order on the default stream. The context is the primary one, which PyTorch and CuPy use too.
"""

import ctypes
import enum
import functools
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_NOT_FOUND = 500
_JIT_ERROR_LOG, _JIT_ERROR_LOG_SIZE = 5, 6


class CudaError(Exception):
    """A driver call failed. After a fault in a kernel, every later call in the process fails too."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class DeviceAttribute(enum.IntEnum):
    MULTIPROCESSORS = 16
    L2_BYTES = 38
    THREADS_PER_MULTIPROCESSOR = 39
    MAJOR = 75
    MINOR = 76


class KernelAttribute(enum.IntEnum):
    MAX_THREADS = 0
    SHARED_BYTES = 1
    CONSTANT_BYTES = 2
    LOCAL_BYTES = 3
    REGISTERS = 4


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as cause:
        raise CudaError(f"no NVIDIA driver: {cause}") from None


def _call(function: str, *arguments: object) -> None:
    if status := _driver()[function](*arguments):
        name = c_char_p()
        _driver().cuGetErrorName(status, byref(name))
        raise CudaError(f"{function}: {(name.value or b'unknown error').decode()}", status)


def missing() -> str | None:
    """Why no kernel can run on this machine, or None if one can."""
    try:
        _call("cuInit", 0)
    except CudaError as error:
        return str(error)
    return None


@dataclass(frozen=True)
class Buffer:
    """Device memory: an allocation, a part of one, or a module's variable."""

    address: int
    size: int

    def part(self, offset: int, size: int | None = None) -> "Buffer":
        size = self.size - offset if size is None else size
        if not 0 <= offset <= offset + size <= self.size:
            raise ValueError(f"{size} bytes at {offset} do not fit in a buffer of {self.size}")
        return Buffer(self.address + offset, size)

    def write(self, data: "ReadableBuffer") -> None:
        """Overwrites the start of the buffer."""
        raw = bytes(data)
        _call("cuMemcpyHtoD_v2", c_uint64(self.address), raw, c_size_t(self.part(0, len(raw)).size))

    def read(self) -> bytes:
        """Waits for the work that is queued."""
        data = ctypes.create_string_buffer(self.size)
        _call("cuMemcpyDtoH_v2", data, c_uint64(self.address), c_size_t(self.size))
        return data.raw

    def copy_from(self, source: "Buffer") -> None:
        size = c_size_t(self.part(0, source.size).size)
        _call("cuMemcpyDtoDAsync_v2", c_uint64(self.address), c_uint64(source.address), size, None)

    def fill(self, byte: int) -> None:
        _call("cuMemsetD8_v2", c_uint64(self.address), ctypes.c_ubyte(byte), c_size_t(self.size))

    def free(self) -> None:
        """Only for a whole allocation."""
        _call("cuMemFree_v2", c_uint64(self.address))


@dataclass(frozen=True)
class Kernel:
    handle: c_void_p

    def launch(
        self,
        grid: Sequence[int],
        block: Sequence[int],
        arguments: Sequence["Buffer | ReadableBuffer"],
        shared_bytes: int = 0,
    ) -> None:
        """Queues a launch. An argument is a buffer, or the bytes of a value, such as `ctypes.c_int(7)`."""
        values = [bytes(c_uint64(each.address) if isinstance(each, Buffer) else each) for each in arguments]
        sizes = [c_uint(size) for extent in (grid, block) for size in [*extent, 1, 1][:3]]
        pointers = (c_char_p * len(values))(*values)
        _call("cuLaunchKernel", self.handle, *sizes, c_uint(shared_bytes), None, pointers, None)

    def attribute(self, which: KernelAttribute) -> int:
        value = c_int()
        _call("cuFuncGetAttribute", byref(value), which.value, self.handle)
        return value.value


@dataclass(frozen=True)
class Module:
    handle: c_void_p

    def kernel(self, name: str) -> Kernel:
        handle = c_void_p()
        _call("cuModuleGetFunction", byref(handle), self.handle, name.encode())
        return Kernel(handle)

    def variable(self, name: str) -> Buffer | None:
        """A `.global` or `.const` variable, if the module has it."""
        address, size = c_uint64(), c_size_t()
        try:
            _call("cuModuleGetGlobal_v2", byref(address), byref(size), self.handle, name.encode())
        except CudaError as error:
            if error.status == _NOT_FOUND:
                return None
            raise
        return Buffer(address.value, size.value)


class Device:
    """Makes a GPU current on this thread. Closing the last user of its context frees all memory and modules."""

    def __init__(self, ordinal: int = 0) -> None:
        self._device, context = c_int(), c_void_p()
        _call("cuInit", 0)
        _call("cuDeviceGet", byref(self._device), ordinal)
        _call("cuDevicePrimaryCtxRetain", byref(context), self._device)
        _call("cuCtxSetCurrent", context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        _call("cuDevicePrimaryCtxRelease_v2", self._device)

    @property
    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        _call("cuDeviceGetName", text, len(text), self._device)
        return text.value.decode()

    def attribute(self, which: DeviceAttribute) -> int:
        value = c_int()
        _call("cuDeviceGetAttribute", byref(value), which.value, self._device)
        return value.value

    def load(self, image: str | bytes) -> Module:
        """Loads PTX, which the driver compiles, or a cubin. The error has the compiler's messages."""
        handle, log = c_void_p(), ctypes.create_string_buffer(8192)
        options = (c_int * 2)(_JIT_ERROR_LOG, _JIT_ERROR_LOG_SIZE)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log))
        data = image.encode() if isinstance(image, str) else image
        try:
            _call("cuModuleLoadDataEx", byref(handle), data, len(options), options, values)
        except CudaError as error:
            raise CudaError(f"{error}\n{log.value.decode(errors='replace')}", error.status) from None
        return Module(handle)

    def allocate(self, size: int) -> Buffer:
        address = c_uint64()
        _call("cuMemAlloc_v2", byref(address), c_size_t(max(size, 1)))
        return Buffer(address.value, size)

    def upload(self, data: "ReadableBuffer") -> Buffer:
        buffer = self.allocate(memoryview(data).nbytes)
        buffer.write(data)
        return buffer

    def synchronize(self) -> None:
        _call("cuCtxSynchronize")

    def time(self, work: Callable[[], object], repeat: int = 1, warm_up: int = 0) -> list[float]:
        """The device's seconds for each run of what `work` queues.

        Runs are queued back to back, so that the host's share of one launch hides behind the one before.
        """
        events = [c_void_p() for _ in range(repeat + 1)]
        for event in events:
            _call("cuEventCreate", byref(event), 0)
        for _ in range(warm_up):
            work()
        _call("cuEventRecord", events[0], None)
        for event in events[1:]:
            work()
            _call("cuEventRecord", event, None)
        self.synchronize()
        milliseconds = [c_float() for _ in range(repeat)]
        for elapsed, start, end in zip(milliseconds, events, events[1:], strict=False):
            _call("cuEventElapsedTime", byref(elapsed), start, end)
        for event in events:
            _call("cuEventDestroy_v2", event)
        return [elapsed.value / 1000 for elapsed in milliseconds]
