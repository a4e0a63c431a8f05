"""Lowers probe.cl for a device, and runs the result on the CPU, one work-item at a time.

usage: emulate.py WORK_DIRECTORY TRIPLE OPTIONS...     where each OPTIONS is `a;b`, or `none`

The classes here play the hardware and the host. They know the targets' interfaces, and none of kerf's formulas.
"""

import ctypes
import math
import re
import struct
import sys
from pathlib import Path

from kerfdev.toolchain import clang, llvm_tool, opt, run
from kerfdev.work_items import nvptx, probe
from kerfdev.work_items.ranges import points

DEVICE_INTRINSIC = re.compile(r"^declare .*\b(i32|ptr) @llvm\.((?:nvvm|amdgcn)\.[\w.]+)(\(.*?\)).*$", re.MULTILINE)
# clspv lowers these calls itself. Here each returns a variable of its name.
CLSPV_CALL = re.compile(r"^declare .*@(_Z\d+(get_num_sub_groups|get_sub_group_(?:id|local_id|size))v)\(.*$", re.M)


def for_the_cpu(ir):
    """The same code with one address space, in which each device intrinsic returns a variable of its name."""
    ir = re.sub(
        r"^target .*|,? addrspace\(\d+\)|\b(spir_func|\w+_kernel|hidden|protected|dso_local) ", "", ir, flags=re.M
    )
    ir = re.sub(r'"(target-cpu|target-features)"="[^"]*"', "", ir).replace("addrspacecast", "bitcast")

    ir = CLSPV_CALL.sub(r"@\2 = global i32 0\ndefine i32 @\1() {\n %value = load i32, ptr @\2\n ret i32 %value\n}", ir)

    def define(match):
        ty, name, parameters = match.groups()
        # mbcnt adds the set bits of its first operand below this lane to its second.
        extra = "%sum = add i32 %value, %1\n ret i32 %sum" if "mbcnt" in name else f"ret {ty} %value"
        body = f"entry:\n %value = load {ty}, ptr @{name}\n {extra}"
        return f"@{name} = global {ty} zeroinitializer\ndefine internal {ty} @read.{name}{parameters} {{\n{body}\n}}"

    return re.sub(r"@llvm\.(nvvm|amdgcn)\.", r"@read.\1.", DEVICE_INTRINSIC.sub(define, ir))


class Machine:
    def __init__(self, ir, library):
        self.ir = ir
        self.library = ctypes.CDLL(library)
        self.addresses = {}

    def write(self, name, data):
        """Sets a variable, if the module has it."""
        if name not in self.addresses:
            self.addresses[name] = getattr(self.library, name, None)
        if self.addresses[name]:
            ctypes.memmove(self.addresses[name], data, len(data))

    def set(self, name, *numbers):
        self.write(name, struct.pack(f"<{len(numbers)}I", *numbers))

    def set_axes(self, name, numbers):
        for axis, number in zip("xyz", numbers, strict=True):
            self.set(f"{name}.{axis}", number)

    def run(self, launch):
        records, count = ctypes.create_string_buffer(launch.output_bytes), ctypes.c_uint()
        for region in launch.range.regions():
            self.start_region(launch.range, region)
            for group in points(region.groups):
                for local in points(region.group_size):
                    self.start_item(region, group, local, probe.linear(local, region.group_size))
                    getattr(self.library, launch.kernel)(records, ctypes.byref(count), probe.FIRST_DIMENSION)
        return launch.mismatch(records.raw, self.sub_groups)


class Clspv(Machine):
    sub_groups = probe.SubGroups(width=8, max_size=16)
    first_offset = 3 << 30
    members = (
        "global_offset",
        "enqueued_local_size",
        "global_size",
        "region_offset",
        "num_groups",
        "region_group_offset",
    )

    def push_constant_kinds(self):
        node = re.search(r"^@__push_constants = .*!push_constants (!\d+)", self.ir, re.M)
        return re.findall(r"i32 (\d+)", re.search(rf"^{node[1]} = (.*)", self.ir, re.M)[1]) if node else []

    def start_region(self, whole, region):
        values = whole.launch_values(region)
        members = [values[self.members[int(kind) - 1]] for kind in self.push_constant_kinds()]
        self.write("__push_constants", b"".join(struct.pack("<3I4x", *member) for member in members))
        self.set("__spirv_GlobalOffset", *whole.offset)
        self.set("__spirv_WorkDim", whole.dimensions)
        self.set("__spirv_WorkgroupSize", *region.group_size)
        self.set("__spirv_NumWorkgroups", *region.groups)
        self.set("__spirv_SubgroupMaxSize", self.sub_groups.max_size)
        self.set("get_num_sub_groups", math.ceil(math.prod(region.group_size) / self.sub_groups.width))

    def start_item(self, region, group, local, position):
        self.set("__spirv_GlobalInvocationId", *(group[d] * region.group_size[d] + local[d] for d in range(3)))
        self.set("__spirv_LocalInvocationId", *local)
        self.set("__spirv_WorkgroupId", *group)
        sub_group, lane = divmod(position, self.sub_groups.width)
        self.set("get_sub_group_id", sub_group)
        self.set("get_sub_group_local_id", lane)
        self.set("get_sub_group_size", min(self.sub_groups.width, math.prod(region.group_size) - position + lane))


class Nvptx(Machine):
    sub_groups = probe.SubGroups(width=32, max_size=32)
    first_offset = 5 << 32

    def start_region(self, whole, region):
        for name, contents in nvptx.variables(whole, region):
            self.write(name, contents)
        self.set_axes("nvvm.read.ptx.sreg.ntid", region.group_size)
        self.set_axes("nvvm.read.ptx.sreg.nctaid", region.groups)
        self.set("nvvm.read.ptx.sreg.warpsize", 32)

    def start_item(self, region, group, local, position):
        self.set_axes("nvvm.read.ptx.sreg.ctaid", group)
        self.set_axes("nvvm.read.ptx.sreg.tid", local)
        self.set("nvvm.read.ptx.sreg.laneid", position % 32)


class Amdgpu(Machine):
    """One dispatch covers the whole range; a region here is just the groups that have one size."""

    sub_groups = probe.SubGroups(width=64, max_size=64)
    first_offset = 5 << 32

    def start_region(self, whole, region):
        full, rest = zip(*map(divmod, whole.global_size, whole.group_size), strict=True)
        hidden = struct.pack("<3I3H3H16x3QH190x", *full, *whole.group_size, *rest, *whole.offset, whole.dimensions)
        packet = struct.pack("<2xH3H2x3I40x", whole.dimensions, *whole.group_size, *whole.global_size)
        self.memory = {
            "implicitarg": ctypes.create_string_buffer(hidden),
            "dispatch": ctypes.create_string_buffer(packet),
        }
        for name, contents in self.memory.items():
            self.write(f"amdgcn.{name}.ptr", struct.pack("P", ctypes.addressof(contents)))
        self.set("amdgcn.wavefrontsize", 64)

    def start_item(self, region, group, local, position):
        self.set_axes("amdgcn.workgroup.id", [region.first_group[d] + group[d] for d in range(3)])
        self.set_axes("amdgcn.workitem.id", local)
        self.set("amdgcn.mbcnt.lo", min(position % 64, 32))
        self.set("amdgcn.mbcnt.hi", max(position % 64 - 32, 0))


def main(directory, triple, *option_sets):
    directory = Path(directory)
    directory.mkdir(exist_ok=True)
    kind = {"spir": Clspv, "nvpt": Nvptx, "amdg": Amdgpu}[triple[:4]]
    target = ["-target", triple, *([] if kind is Clspv else ["-nogpulib"]), *probe.CLANG_OPTIONS]
    # The optimiser's output has inferred attributes that the pass must not leave stale, and it exploits the ranges.
    for flags, after in [(["-O0", "-g"], "verify"), (["-O2"], "default<O2>")]:
        source = run(*clang(), *target, *flags, "-S", "-emit-llvm", probe.SOURCE, "-o-")
        for number, text in enumerate(option_sets):
            options = [] if text == "none" else text.split(";")
            ir = run(*opt(), f"-passes=kerf-work-items<{';'.join(options)}>,{after}", "-S", stdin=source)
            library = directory / f"{triple}{flags[0]}-{number}.so"
            link = ["-w", "-shared", "-fPIC", "-Wl,--no-undefined"]
            run(llvm_tool("clang"), *link, "-xir", "-", "-o", library, stdin=for_the_cpu(ir))
            machine = kind(ir, library)
            for launch in probe.launches(options, kind.first_offset):
                if mismatch := machine.run(launch):
                    sys.exit(f"{triple} {flags[0]} {text}: {mismatch}")
    print(f"{triple}: all values are right under {len(option_sets)} sets of options")


main(*sys.argv[1:])
