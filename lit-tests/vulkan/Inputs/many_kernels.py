import sys
from pathlib import Path

from kerfdev import vulkan

COUNT = 40
ALONE = (1, 4, 12, 23, 39)


def kernel(number):
    """Neighbours have different blocks, so that a label which one leaves behind would clash in the next."""
    loops = "".join(f"while (v % {3 + n}) v = v & 8 ? v / 3 : out[v & 15] + {n};\n" for n in range(1 + number % 3))
    return f"kernel void k{number}(global uint *out) {{\nuint v = out[0];\n{loops}out[{number}] = v;\n}}\n"


def build(name, numbers):
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True)
    (folder / "kernels.cl").write_text("".join(map(kernel, numbers)))
    vulkan.build(folder / "kernels.cl", folder)
    return {number: (folder / f"k{number}.spv").read_bytes() for number in numbers}


together = build("together", range(COUNT))
differing = [number for number in ALONE if build(str(number), [number])[number] != together[number]]
print(f"{len(together)} kernels, {len(ALONE)} compiled alone, {len(differing)} differ", *differing)
