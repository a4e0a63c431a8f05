"""Reads and writes random images of every kind and format through kerf-vulkan and through OpenCL, and compares.

The peer is PoCL, or with `--device` that vendor's OpenCL. `--prepared` needs no LLVM, so the folder can travel.
"""

import argparse
import itertools
import math
import random
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from kerfdev import toolchain, vulkan
from kerfdev.vulkan import opencl

# The axes of each, without the layer.
SHAPES = {"1d": 1, "1d_array": 1, "1d_buffer": 1, "2d": 2, "2d_array": 2, "3d": 3}
# The data types of each function's suffix, with their codes in `struct`.
DATA_TYPES = {
    "f": {
        "UNORM_INT8": "B",
        "UNORM_INT16": "H",
        "SNORM_INT8": "b",
        "SNORM_INT16": "h",
        "HALF_FLOAT": "e",
        "FLOAT": "f",
    },
    "i": {"SIGNED_INT8": "b", "SIGNED_INT16": "h", "SIGNED_INT32": "i"},
    "ui": {"UNSIGNED_INT8": "B", "UNSIGNED_INT16": "H", "UNSIGNED_INT32": "I"},
}
COLOURS = {"f": ("float4", "f"), "i": ("int4", "i"), "ui": ("uint4", "I")}
POINTS = 96
POCL = "Portable"


@dataclass
class Case:
    kernel: str
    arguments: list[vulkan.Argument]  # The first is the result.
    count: int
    code: str  # Of the result's numbers.
    tolerance: float


def coordinates_of(shape: str) -> int:
    return SHAPES[shape] + shape.endswith("array")


def random_sampler(chance: random.Random, suffix: str) -> vulkan.Sampler:
    addressing = chance.choice(["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"])
    is_linear = suffix == "f" and chance.random() < 0.6
    return vulkan.Sampler(
        "REPEAT" in addressing or chance.random() < 0.4, addressing, "LINEAR" if is_linear else "NEAREST"
    )


def kernels(shape: str, suffix: str, literal: vulkan.Sampler) -> str:
    lanes, colour, name = ["x", "xy", "xyzw"][coordinates_of(shape) - 1], COLOURS[suffix][0], f"{shape}_{suffix}"
    flags = f"CLK_NORMALIZED_COORDS_{str(literal.normalized).upper()} | CLK_ADDRESS_{literal.addressing}"
    start = f"global {colour} *out, read_only image{shape}_t image"
    source = f"""
kernel void write_{name}(write_only image{shape}_t image, global int4 *at, global {colour} *colours) {{
  write_image{suffix}(image, at[get_global_id(0)].{lanes}, colours[get_global_id(0)]);
}}
kernel void fetch_{name}({start}, global int4 *at) {{
  out[get_global_id(0)] = read_image{suffix}(image, at[get_global_id(0)].{lanes});
}}
"""
    sampled = f"""
static {colour} helper_{name}(read_only image{shape}_t image, sampler_t sampler, float4 at) {{
  return read_image{suffix}(image, sampler, at.{lanes});
}}
constant sampler_t fixed_{name} = {flags} | CLK_FILTER_{literal.filter};
kernel void literal_{name}({start}, global float4 *at) {{
  out[get_global_id(0)] = helper_{name}(image, fixed_{name}, at[get_global_id(0)]);
}}
kernel void sample_{name}({start}, global float4 *at, sampler_t sampler) {{
  out[get_global_id(0)] = helper_{name}(image, sampler, at[get_global_id(0)]);
}}
kernel void index_{name}({start}, global int4 *at, sampler_t sampler) {{
  out[get_global_id(0)] = read_image{suffix}(image, sampler, at[get_global_id(0)].{lanes});
}}
"""
    return source + sampled * (shape != "1d_buffer")


def numbers(chance: random.Random, code: str, count: int) -> bytes:
    if code in "ef":
        return struct.pack(f"{count}{code}", *(chance.randint(-64, 64) / 32 for _ in range(count)))
    return chance.randbytes(count * struct.calcsize(code))


def random_place(
    chance: random.Random, size: list[int], axes: int, sampler: vulkan.Sampler, is_real: bool, peer: str
) -> list[float]:
    """On and beyond the edges, unless the sampler leaves that undefined."""
    place: list[float] = []
    for axis, length in enumerate(size):
        if not is_real:
            margin = 0 if sampler.addressing == "NONE" else 3
            place.append(chance.randint(-margin, length - 1 + margin))
        elif axis == axes and sampler.normalized and peer == POCL:
            place.append(0)  # PoCL 3.1 scales a layer like the other coordinates.
        elif axis == axes:
            # PoCL 3.1 does not round a layer to the nearest.
            place.append(chance.randint(-2, length + 1) + chance.choice([0, 0.25, 0.5, 0.75]) * (peer != POCL))
        elif sampler.addressing == "NONE":
            place.append(chance.randint(4, 8 * length - 4) / 8 / (length if sampler.normalized else 1))
        else:
            place.append(
                chance.randint(-70, 100) / 32 if sampler.normalized else chance.randint(-20, 8 * length + 20) / 8
            )
    # A GPU's own samplers round a normalised coordinate on the line between two texels in their own way.
    nudge = 2**-10 * (peer != POCL and sampler.normalized)
    return [*(at + nudge if is_real else at for at in place), 0, 0, 0][:4]


def random_case(chance: random.Random, literals: dict[tuple[str, str], vulkan.Sampler], peer: str) -> Case:
    (shape, suffix), literal = chance.choice([*literals.items()])
    kind = chance.choice(["write", "fetch"] + ["literal", "sample", "sample", "index"] * (shape != "1d_buffer"))
    data_type, code = chance.choice([*DATA_TYPES[suffix].items()])
    # PoCL 3.1 misreads lone halves, and gives a missing alpha as 0 for integers and in the border, where 1 is due.
    is_single = peer != POCL or code != "e"
    has_red = is_single and (peer != POCL or kind == "write" or (suffix, kind) == ("f", "fetch"))
    orders = ["RGBA", "RGBA"] + ["R"] * has_red + ["RG"] * (peer != POCL) + ["BGRA"] * (data_type == "UNORM_INT8")
    if kind != "write" and shape != "1d_buffer":
        orders += ["A"] * is_single + ["ARGB"] * (code in "bB" and peer == POCL)
    order = chance.choice(orders)
    size, result_code = [chance.randint(1, 9) for _ in range(coordinates_of(shape))], COLOURS[suffix][1]
    image = vulkan.Image(numbers(chance, code, math.prod(size) * len(order)), shape, size, order, data_type)
    name = f"{kind}_{shape}_{suffix}"
    if kind == "write":
        places = [number for place in itertools.product(*map(range, size)) for number in [*place, 0, 0, 0][:4]]
        # Small and large integers, of which some must saturate.
        given = numbers(chance, result_code, len(places))
        if suffix != "f":
            shrunk = (it >> chance.choice([0, 15, 23]) for it in struct.unpack(f"{len(places)}{result_code}", given))
            given = struct.pack(f"{len(places)}{result_code}", *shrunk)
        buffers = [vulkan.Buffer(struct.pack(f"{len(places)}i", *places)), vulkan.Buffer(given)]
        return Case(name, [image, *buffers], math.prod(size), code, float("NORM" in data_type))

    sampler = literal if kind == "literal" else random_sampler(chance, suffix)
    if kind in ("fetch", "index"):
        addressing = "NONE" if kind == "fetch" else chance.choice(["NONE", "CLAMP", "CLAMP_TO_EDGE"])
        sampler = vulkan.Sampler(False, addressing, "NEAREST")
    is_real = kind in ("literal", "sample")
    at = [number for _ in range(POINTS) for number in random_place(chance, size, SHAPES[shape], sampler, is_real, peer)]
    # A GPU's own filter has weights of eight bits.
    tolerance = 0.03 if sampler.filter == "LINEAR" and peer != POCL else 1e-5 * (suffix == "f")
    arguments: list[vulkan.Argument] = [vulkan.Buffer(bytes(16 * POINTS)), image]
    arguments.append(vulkan.Buffer(struct.pack(f"{len(at)}{'f' if is_real else 'i'}", *at)))
    return Case(name, arguments + [sampler] * (kind in ("sample", "index")), POINTS, result_code, tolerance)


def difference(case: Case, found: bytes, expected: bytes) -> str | None:
    pairs = zip(*(struct.iter_unpack(case.code, data) for data in (found, expected)), strict=True)
    for index, ((ours,), (theirs,)) in enumerate(pairs):
        if not abs(ours - theirs) <= case.tolerance:
            given = [it for it in case.arguments if isinstance(it, vulkan.Image | vulkan.Sampler)]
            return f"{case.kernel} with {given}: number {index} is {ours}, and the peer gives {theirs}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check images", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=toolchain.TARGET / "check" / "images")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--device", help="part of its name; lavapipe by default")
    parser.add_argument("--prepare", action="store_true", help="only compile")
    parser.add_argument("--prepared", action="store_true", help="only run what --prepare compiled for this seed")
    arguments = parser.parse_args()
    folder, chance, vendor = arguments.folder.resolve(), random.Random(arguments.seed), arguments.device or POCL
    literals = {(shape, suffix): random_sampler(chance, suffix) for shape in SHAPES for suffix in COLOURS}
    source = "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
    source += "".join(kernels(*key, literal) for key, literal in literals.items())
    if not arguments.prepared:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "images.cl").write_text(source)
        vulkan.build(folder / "images.cl", folder, [f"-O{arguments.seed % 3}"])
    if arguments.prepare:
        return
    peer, wrong = opencl.Program(vendor, source), list[str]()
    with vulkan.Host(arguments.device) as host:
        for case in (random_case(chance, literals, vendor) for _ in range(arguments.count)):
            ours = host.launch(vulkan.output(folder), case.kernel, case.arguments, [case.count])
            theirs = peer.launch(case.kernel, case.arguments, [case.count], [1], 1)
            wrong += filter(None, [difference(case, ours.buffers[0], theirs.buffers[0])])
        print(*wrong, f"{arguments.count} launches on {host.device}, {len(wrong)} wrong", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
