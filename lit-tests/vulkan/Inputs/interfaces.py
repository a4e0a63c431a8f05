"""Prints what a layout.json tells a Vulkan host, one topic to a line."""

import json
import sys
from pathlib import Path


def describe(items, key):
    return ", ".join(" ".join([item.pop(key), *(f"{k}={v}" for k, v in sorted(item.items()))]) for item in items)


for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]:
    vulkan = kernel["vulkan"]
    uses = ["".join(use[0] for use in ("read", "written", "atomic") if arg.get(use)) or "-" for arg in kernel["args"]]
    print(f"{kernel['name']}:")
    print("  access:", *uses)
    print("  args:", describe(vulkan["args"], "kind"))
    print("  launch_values:", describe(vulkan["launch_values"], "name"))
    print("  push_constant_bytes:", vulkan["push_constant_bytes"])
    print("  argument_buffer:", vulkan["argument_buffer"])
    print("  features:", *vulkan["features"])
