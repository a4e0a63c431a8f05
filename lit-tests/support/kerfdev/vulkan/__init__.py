"""Compiles OpenCL C with `kerf-vulkan`, validates the result, and launches it through examples/vulkan-host.

layout = vulkan.build(Path("scale.cl"), out)
with vulkan.Host() as host:
    result = host.launch(layout, "scale", [vulkan.Buffer(data), struct.pack("f", 2)], global_size=[64])
scaled = result.buffers[0]
"""

from kerfdev.vulkan.compiler import FORM, build, clspv, lower, output, validate
from kerfdev.vulkan.host import Argument, Buffer, Host, Image, LaunchError, Local, Result, Same, Sampler
from kerfdev.vulkan.tools import missing

__all__ = [
    "FORM",
    "Argument",
    "Buffer",
    "Host",
    "Image",
    "LaunchError",
    "Local",
    "Result",
    "Same",
    "Sampler",
    "build",
    "clspv",
    "lower",
    "missing",
    "output",
    "validate",
]
