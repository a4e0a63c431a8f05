import sys
from pathlib import Path

from kerfdev import vulkan

with vulkan.Host() as host:
    for layout in map(Path, sys.argv[1:]):
        vulkan.validate(layout)
        out = host.launch(layout, "exchange", [vulkan.Buffer(bytes(256))], [64], [64]).buffers[0]
        assert list(memoryview(out).cast("i")) == [100 + (i ^ 1) for i in range(64)], layout
