"""Runs GEGL's chain on lavapipe, one kernel at a time and fused."""

import array
import json
import random
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.corpus import gegl_chain

PIXELS = 1024


def launch(kernel, names, buffers, items):
    result = host.launch(layout, kernel, gegl_chain.arguments(names, buffers), [items], [64])
    return buffers | {names[index]: vulkan.Buffer(data) for index, data in result.buffers.items()}


folder, level = Path(sys.argv[1]), sys.argv[2]
folder.mkdir(exist_ok=True)
gegl_chain.fuse("spir64", [level], "kerf-fuse", folder / "fused.bc")
layout = vulkan.lower(folder / "fused.bc", folder)
kernels = {kernel["name"]: kernel for kernel in json.loads(layout.read_text())["kernels"]}

generator = random.Random(0)
source = array.array("f", (generator.random() for _ in range(4 * PIXELS))).tobytes()
start = dict.fromkeys(["result", *gegl_chain.TEMPORARIES], vulkan.Buffer(bytes(len(source))))
# A mask of ones has the effect of none.
start |= {"source": vulkan.Buffer(source), "null": vulkan.Buffer(array.array("f", [1] * PIXELS).tobytes())}

with vulkan.Host() as host:
    expected = start
    for kernel, names in gegl_chain.STAGES.items():
        expected = launch(kernel, names.split(), expected, PIXELS)
    assert len(set(array.array("f", expected["result"].data))) > PIXELS
    for name, factor in gegl_chain.FUSED.items():
        parameters = kernels[name]["fusion"]["parameters"]
        is_equal = launch(name, parameters, start, PIXELS // factor)["result"] == expected["result"]
        buffers = [parameters[each["index"]] for each in kernels[name]["args"] if "written" in each]
        print(f"{name}: {len(kernels[name]['fusion']['stages'])} stages, buffers {buffers}, equal: {is_equal}")
