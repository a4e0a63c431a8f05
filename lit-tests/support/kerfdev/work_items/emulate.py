"""Lowers probe.cl for a device, and runs the result on the emulator.

usage: python3 -m kerfdev.work_items.emulate FOLDER TRIPLE OPTIONS...     where each OPTIONS is `a;b`, or `none`

The functions here play the host. They know the targets' interfaces, and none of kerf's formulas.
"""

import array
import re
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kerfdev import emulator
from kerfdev.ranges import Range
from kerfdev.toolchain import clang, opt, run
from kerfdev.work_items import nvptx, probe

# A range to launch, and the contents of the variables that a host sets for it.
Dispatch = tuple[Range, dict[str, bytes]]

# By clspv's number for each kind.
PUSH_CONSTANTS = {
    "1": "global_offset",
    "2": "enqueued_local_size",
    "3": "global_size",
    "4": "region_offset",
    "5": "num_groups",
    "6": "region_group_offset",
}


def push_constants(ir: str) -> list[str]:
    variable = re.search(r"^@__push_constants = .*!push_constants (!\d+)", ir, re.M)
    if not variable:
        return []
    (node,) = re.findall(rf"^{variable[1]} = (.*)", ir, re.M)
    return [PUSH_CONSTANTS[kind] for kind in re.findall(r"i32 (\d+)", node)]


def clspv_dispatches(ir: str, whole: Range) -> Iterator[Dispatch]:
    for region in whole.regions():
        values = whole.launch_values(region)
        variables = {
            "__push_constants": b"".join(struct.pack("<3I4x", *values[name]) for name in push_constants(ir)),
            "__spirv_GlobalOffset": struct.pack("<3I", *whole.offset),
            "__spirv_WorkDim": struct.pack("<I", whole.dimensions),
            "__spirv_SubgroupMaxSize": struct.pack("<I", CLSPV.sub_groups.max_size),
        }
        yield Range.of_groups(region.groups, region.group_size), variables


def nvptx_dispatches(ir: str, whole: Range) -> Iterator[Dispatch]:
    for region in whole.regions():
        yield Range.of_groups(region.groups, region.group_size), dict(nvptx.variables(whole, region))


def amdgpu_dispatches(ir: str, whole: Range) -> Iterator[Dispatch]:
    """The hardware makes the smaller groups itself."""
    yield whole, {}


@dataclass(frozen=True)
class Device:
    dispatches: Callable[[str, Range], Iterator[Dispatch]]
    sub_groups: probe.SubGroups
    first_offset: int  # Large enough to show a sign extension or a truncation.


CLSPV = Device(clspv_dispatches, probe.SubGroups(width=8, max_size=16), 3 << 30)
NVPTX = Device(nvptx_dispatches, probe.SubGroups(width=32, max_size=32), 5 << 32)
AMDGPU = Device(amdgpu_dispatches, probe.SubGroups(width=64, max_size=64), 5 << 32)


def first_mismatch(device: Device, ir: str, options: list[str], library: Path) -> str | None:
    module = emulator.Module(ir, library)
    for launch in probe.launches(options, device.first_offset):
        records, count = array.array("B", bytes(launch.output_bytes)), array.array("I", [0])
        for whole, variables in device.dispatches(ir, launch.range):
            for name, contents in variables.items():
                module.set(name, contents)
            module.launch(launch.kernel, whole, [records, count, probe.FIRST_DIMENSION])
        if mismatch := launch.mismatch(bytes(records), device.sub_groups):
            return mismatch
    return None


def main(folder: str, triple: str, *option_sets: str) -> None:
    Path(folder).mkdir(exist_ok=True)
    device = {"spir": CLSPV, "nvpt": NVPTX, "amdg": AMDGPU}[triple[:4]]
    target = ["-target", triple, *([] if device is CLSPV else ["-nogpulib"]), *probe.CLANG_OPTIONS]
    # The optimiser's output has inferred attributes that the pass must not leave stale, and it exploits the ranges.
    for flags, after in [(["-O0", "-g"], "verify"), (["-O2"], "default<O2>")]:
        source = run(*clang(), *target, *flags, "-S", "-emit-llvm", probe.SOURCE, "-o-")
        for number, text in enumerate(option_sets):
            options = [] if text == "none" else text.split(";")
            ir = run(*opt(), f"-passes=kerf-work-items<{';'.join(options)}>,{after}", "-S", stdin=source)
            if mismatch := first_mismatch(device, ir, options, Path(folder, f"{triple}{flags[0]}-{number}.so")):
                sys.exit(f"{triple} {flags[0]} {text}: {mismatch}")
    print(f"{triple}: all values are right under {len(option_sets)} sets of options")


if __name__ == "__main__":
    main(*sys.argv[1:])
