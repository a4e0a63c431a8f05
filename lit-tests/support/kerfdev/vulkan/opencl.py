"""Just enough of OpenCL, through ctypes, to time a vendor's compiler on the launches that `Host` takes."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_int32, c_size_t, c_uint32, c_uint64, c_void_p

from kerfdev.toolchain import ToolError
from kerfdev.vulkan.host import Argument, Buffer, Local, Result, Same

_PLATFORM_NAME = 0x0902
_DEVICE_TYPE_ALL = c_uint64(0xFFFFFFFF)
_QUEUE_PROFILING = c_uint64(2)
_MEM_COPY_HOST_PTR = c_uint64(32)
_PROFILING_START, _PROFILING_END = 0x1282, 0x1283


class Program:
    """OpenCL C, built for the first device of the platform that has `vendor` in its name."""

    def __init__(self, vendor: str, source: str) -> None:
        try:
            self._library = ctypes.CDLL("libOpenCL.so.1")
        except OSError as error:
            raise ToolError(str(error)) from error
        device = c_void_p()
        self._call("clGetDeviceIDs", self._platform(vendor), _DEVICE_TYPE_ALL, 1, byref(device), None)
        self._context = self._create("clCreateContext", None, 1, byref(device), None, None)
        self._queue = self._create("clCreateCommandQueue", self._context, device, _QUEUE_PROFILING)
        text = ctypes.c_char_p(source.encode())
        self._program = self._create("clCreateProgramWithSource", self._context, 1, byref(text), None)
        self._call("clBuildProgram", self._program, 1, byref(device), b"", None, None)

    def launch(
        self,
        name: str,
        arguments: Sequence[Argument],
        global_size: Sequence[int],
        local_size: Sequence[int],
        repeat: int,
    ) -> Result:
        kernel = self._create("clCreateKernel", self._program, name.encode())
        buffers = {}
        for index, argument in enumerate(arguments):
            if isinstance(argument, Buffer):
                size = len(argument.data)
                memory = self._create(
                    "clCreateBuffer", self._context, _MEM_COPY_HOST_PTR, c_size_t(size), argument.data
                )
                buffers[index] = (memory, size)
            if isinstance(argument, Buffer | Same):
                memory, _ = buffers[argument.index if isinstance(argument, Same) else index]
                self._call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(memory)), byref(memory))
            elif isinstance(argument, Local):
                self._call("clSetKernelArg", kernel, index, c_size_t(argument.size), None)
            elif argument is None:
                self._call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(c_void_p)), None)
            else:
                self._call("clSetKernelArg", kernel, index, c_size_t(len(argument)), argument)

        ranges = [(c_size_t * len(sizes))(*sizes) for sizes in (global_size, local_size)]
        events = [c_void_p() for _ in range(repeat)]
        for event in events:
            self._call(
                "clEnqueueNDRangeKernel", self._queue, kernel, len(global_size), None, *ranges, 0, None, byref(event)
            )
        self._call("clFinish", self._queue)
        seconds = [(self._time(event, _PROFILING_END) - self._time(event, _PROFILING_START)) * 1e-9 for event in events]
        return Result({index: self._take(*buffer) for index, buffer in buffers.items()}, seconds)

    def _platform(self, vendor: str) -> c_void_p:
        platforms, count, name = (c_void_p * 16)(), c_uint32(), ctypes.create_string_buffer(256)
        self._call("clGetPlatformIDs", len(platforms), platforms, byref(count))
        for platform in map(c_void_p, platforms[: count.value]):
            self._call("clGetPlatformInfo", platform, _PLATFORM_NAME, c_size_t(len(name)), name, None)
            if vendor.encode() in name.value:
                return platform
        raise ToolError(f"no OpenCL platform has '{vendor}' in its name")

    def _time(self, event: c_void_p, moment: int) -> int:
        nanoseconds = c_uint64()
        self._call("clGetEventProfilingInfo", event, moment, c_size_t(8), byref(nanoseconds), None)
        return nanoseconds.value

    def _take(self, memory: c_void_p, size: int) -> bytes:
        """Reads a buffer and releases it."""
        data = ctypes.create_string_buffer(size)
        self._call("clEnqueueReadBuffer", self._queue, memory, True, c_size_t(0), c_size_t(size), data, 0, None, None)
        self._call("clReleaseMemObject", memory)
        return data.raw

    def _call(self, name: str, *arguments: object) -> None:
        if status := self._library[name](*arguments):
            raise ToolError(f"{name} failed with {status}")

    def _create(self, name: str, *arguments: object) -> c_void_p:
        function, status = self._library[name], c_int32()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise ToolError(f"{name} failed with {status.value}")
        return handle
