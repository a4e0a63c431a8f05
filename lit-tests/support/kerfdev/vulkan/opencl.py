"""Just enough of OpenCL, through ctypes, to run another compiler on the launches that `Host` takes."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_int32, c_size_t, c_uint32, c_uint64, c_void_p

from kerfdev.toolchain import ToolError
from kerfdev.vulkan.host import Argument, Buffer, Image, Local, Result, Same, Sampler

_PLATFORM_NAME = 0x0902
_DEVICE_TYPE_ALL = c_uint64(0xFFFFFFFF)
_QUEUE_PROFILING = c_uint64(2)
_MEM_COPY_HOST_PTR = c_uint64(32)
_PROFILING_START, _PROFILING_END = 0x1282, 0x1283

# The names of consecutive constants, with the first one's number.
_SHAPES = "2d 3d 2d_array 1d 1d_array 1d_buffer", 0x10F1
_ORDERS = "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE", 0x10B0
_DATA_TYPES = (
    "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 - - - SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 "
    "UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT",
    0x10D0,
)
_ADDRESSING = "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT", 0x1130
_FILTERS = "NEAREST LINEAR", 0x1140


def _number(constants: tuple[str, int], name: str) -> int:
    return constants[1] + constants[0].split().index(name)


class Program:
    """OpenCL C, built for the first device of the platform that has `vendor` in its name."""

    def __init__(self, vendor: str, source: str, options: str = "") -> None:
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
        self._call("clBuildProgram", self._program, 1, byref(device), options.encode(), None, None)

    def launch(
        self,
        name: str,
        arguments: Sequence[Argument],
        global_size: Sequence[int],
        local_size: Sequence[int],
        repeat: int,
    ) -> Result:
        kernel = self._create("clCreateKernel", self._program, name.encode())
        buffers, images = {}, {}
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
            elif isinstance(argument, Image):
                images[index] = self._image(argument), argument
                self._call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(c_void_p)), byref(images[index][0]))
            elif isinstance(argument, Sampler):
                modes = _number(_ADDRESSING, argument.addressing), _number(_FILTERS, argument.filter)
                sampler = self._create("clCreateSampler", self._context, argument.normalized, *modes)
                self._call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(c_void_p)), byref(sampler))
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
        contents = {index: self._take(*buffer) for index, buffer in buffers.items()}
        return Result(contents | {index: self._take_image(*image) for index, image in images.items()}, seconds)

    def _image(self, image: Image) -> c_void_p:
        is_array, flags, data, buffer = image.shape.endswith("array"), _MEM_COPY_HOST_PTR, image.data, None
        sides = [*image.size[: len(image.size) - is_array], 1, 1][:3]
        if image.shape == "1d_buffer":
            buffer = self._create("clCreateBuffer", self._context, flags, c_size_t(len(data)), data).value
        layers = image.size[-1] if is_array else 0
        description = (c_uint64 * 9)(_number(_SHAPES, image.shape), *sides, layers, 0, 0, 0, buffer or 0)
        form = (c_uint32 * 2)(_number(_ORDERS, image.order), _number(_DATA_TYPES, image.data_type))
        if buffer:
            return self._create("clCreateImage", self._context, c_uint64(0), form, description, None)
        return self._create("clCreateImage", self._context, flags, form, description, data)

    def _take_image(self, memory: c_void_p, image: Image) -> bytes:
        data, zero = ctypes.create_string_buffer(len(image.data)), c_size_t(0)
        origin, region = (c_size_t * 3)(), (c_size_t * 3)(*[*image.size, 1, 1][:3])
        self._call("clEnqueueReadImage", self._queue, memory, True, origin, region, zero, zero, data, 0, None, None)
        self._call("clReleaseMemObject", memory)
        return data.raw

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
