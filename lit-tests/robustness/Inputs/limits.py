"""Prints the refusal just past each limit, and checks that far past it there is a quick one too."""

import dataclasses
import sys
import tempfile

from kerfdev.robustness import shapes
from kerfdev.robustness.stress import CPU, NVPTX, SPIR
from kerfdev.robustness.verdict import Case, Verdict, judge

POINTER = "ptr addrspace(1)"


def script(triple, passes, code, *lists):
    nodes = "".join(f"!\\23rs_export_{name} = !{{!{n}}}\n!{n} = !{{{node}}}\n" for n, (name, node) in enumerate(lists))
    return Case("", f'target triple = "{triple}"\n{code}\n{nodes}', passes)


def element_kernel(parameters):
    code = f"define i32 @k({parameters}) {{ ret i32 0 }}"
    return script(CPU, "kerf-cpu", code, ("foreach_name", '!"k"'), ("foreach", '!"35"'))


def reduction(triple, passes, size):
    code = "define void @add(ptr %p, i8 %v) { store i8 %v, ptr %p\nret void }\ndefine void @join(ptr, ptr) { ret void }"
    return script(triple, passes, code, ("reduce", f'!"r", !"{size}", !{{!"add", !"1"}}, null, !"join"'))


def grid_kernel(body, passes, plan="", others="", parameter=""):
    head = f'target triple = "{SPIR}"\ndeclare i64 @_Z13get_global_idj(i32)\n{others}'
    kernel = f"define spir_kernel void @k({POINTER} %p{parameter}) {{\n%id = call i64 @_Z13get_global_idj(i32 0)"
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        file.write(plan)
    flags = (f"-kerf-plan-file={file.name}",) if plan else ()
    return Case("", f"{head}\n{kernel}\n{body}\nret void\n}}", passes, flags)


def stores(offsets):
    place = "%q{0} = getelementptr inbounds [65536 x i8], {1} %p, i64 %id, i64 {0}\nstore i8 1, {1} %q{0}"
    return "\n".join(place.format(offset, POINTER) for offset in offsets)


def call_tree(depth, passes, plan=""):
    """Each level calls the one below twice, which makes 2^(depth + 2) - 3 instructions."""
    calls = [f"call void @f{n}()\n" * 2 for n in range(depth)]
    levels = "".join(f"define void @f{n}() {{\n{body}ret void\n}}\n" for n, body in enumerate(["", *calls]))
    return grid_kernel(f"call void @f{depth}()", passes, plan, levels)


def element_stages(count):
    flags = ("-kerf-merge=F:" + "0,2." * count,)
    return Case("", shapes.element_module("kernels", 2, CPU)[0], "kerf-fuse", flags)


def table(words):
    body = "%q = getelementptr i32, ptr addrspace(2) @t, i64 %id\n%v = load i32, ptr addrspace(2) %q\n"
    body += f"store i32 %v, {POINTER} %p"
    contents = f"{{ i32, [{words - 1} x i32] }} {{ i32 1, [{words - 1} x i32] zeroinitializer }}"
    return grid_kernel(body, "kerf-vulkan<out=out>", others=f"@t = internal addrspace(2) constant {contents}")


def whole_value(ty):
    return grid_kernel(f"%v = load volatile {ty}, {POINTER} %p\nstore volatile {ty} %v, {POINTER} %p", "kerf-vulkan")


LIMITS = {
    "element stages": (element_stages, 1025, 20_000),
    "grid stages": (lambda n: grid_kernel("", "kerf-fuse", "F = " + "k(x);" * n), 1025, 20_000),
    "plan bytes": (lambda n: grid_kernel("", "kerf-fuse", "F = k(x)".ljust(n)), 2**22 + 1, 2**24),
    "inputs": (lambda n: element_kernel(", ".join(["i32"] * n)), 9, 10_000),
    "element bytes": (lambda n: element_kernel(f"ptr byval([{n} x i8])"), 2**20 + 1, 2**31),
    "accumulator bytes": (lambda n: reduction(CPU, "kerf-cpu", n), 2**30 + 1, 2**32 - 1),
    "GPU accumulator bytes": (lambda n: reduction(NVPTX, "kerf-nvptx", n), 4097, 2**30),
    "temporary bytes": (lambda n: grid_kernel(stores([0, n - 1]), "kerf-fuse", "F = k(t); temp t"), 1025, 65536),
    "pairs": (lambda n: grid_kernel(stores(range(n)), "kerf-fuse", "F = k(x); k(x)"), 513, 1000),
    "stage instructions": (lambda n: call_tree(n, "kerf-fuse", "F = k(x)"), 19, 100),
}
VULKAN_LIMITS = {
    "instructions": (lambda n: call_tree(n, "kerf-vulkan"), 19, 100),
    "argument bytes": (lambda n: grid_kernel("", "kerf-vulkan", parameter=f", ptr byval([{n} x i8])"), 65537, 2**31),
    "table words": (table, 65533, 2**28),
    "members": (lambda n: whole_value(f"[{n} x i32]"), 65537, 2**28),
    "nesting": (lambda n: whole_value("{" * n + "i32" + "}" * n), 257, 1000),
}

with tempfile.TemporaryDirectory() as folder:
    for limit, (make, *sizes) in (VULKAN_LIMITS if sys.argv[1:] else LIMITS).items():
        near, far = (judge(dataclasses.replace(make(size), seconds=3)) for size in sizes)
        assert near[0] is far[0] is Verdict.REFUSED, (limit, near, far)
        print(f"{limit}:", near[1][near[1].index("error:") :].splitlines()[0])
