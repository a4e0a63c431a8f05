"""llvm-stress's random functions, as they are and dressed up as kernels."""

import random
import re

from kerfdev.toolchain import llvm_tool, run

CPU = "x86_64-unknown-linux-gnu"
SPIR, NVPTX, AMDGPU = GPUS = ("spir64", "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa")
CONVENTIONS = {SPIR: "spir_kernel", NVPTX: "ptx_kernel", AMDGPU: "amdgpu_kernel"}

PLAN = "-kerf-plan=fused = first(a, b, c, i, j, k); second(d, b, e, i, j, k)"
MERGE = "-kerf-merge=fused:0,1.0,2"

_SCRIPT = r"""
define void @add(ptr %sum, i32 %v) {
  %scratch = alloca [128 x i8], align 128
  call void @folded(ptr %sum, ptr %scratch, ptr %sum, i32 %v, i64 1, i8 2)
  ret void
}
!\23rs_export_foreach_name = !{!0, !1, !2}
!\23rs_export_foreach = !{!3, !4, !4}
!\23rs_export_reduce = !{!5}
!0 = !{!"root"}
!1 = !{!"first"}
!2 = !{!"second"}
!3 = !{!"0"}
!4 = !{!"35"}
!5 = !{!"total", !"128", !{!"add", !"1"}, null, !"combine"}
define void @combine(ptr %sum, ptr %other) {
  call void @folded(ptr %sum, ptr %other, ptr %sum, i32 0, i64 1, i8 2)
  ret void
}
"""

_ELEMENT_KERNEL = """
define i32 @{name}(i32 %v) {{
  %scratch = alloca [128 x i8], align 128
  call void @{name}.body(ptr %scratch, ptr %scratch, ptr %scratch, i32 %v, i64 1, i8 2)
  %result = load i32, ptr %scratch
  ret i32 %result
}}
"""


def function(name: str, rng: random.Random) -> str:
    """`void name(ptr, ptr, ptr, i32, i64, i8)`."""
    text = run(llvm_tool("llvm-stress"), f"-seed={rng.getrandbits(31)}", f"-size={rng.choice([10, 40, 150])}")
    return re.sub(r"@autogen_SD\d+", f"@{name}", text[text.index("define ") :])


def element_kernels(triple: str, rng: random.Random) -> str:
    """Two maps for MERGE, and a reduction."""
    maps = [function(f"{name}.body", rng) + _ELEMENT_KERNEL.format(name=name) for name in ("first", "second")]
    text = "".join([f'target triple = "{triple}"\n', *maps, function("folded", rng), _SCRIPT])
    if triple.startswith("amdgcn"):
        private = r"\1.slot = alloca \2, addrspace(5)\n\1 = addrspacecast ptr addrspace(5) \1.slot to ptr"
        return re.sub(r"(%\w+) = alloca (.*)", private, text)
    return text


def grid_kernels(triple: str, rng: random.Random) -> str:
    """Two kernels for PLAN."""
    head = f"""target triple = "{triple}"
@tile = internal addrspace(3) global [1024 x i8] undef, align 128
declare i64 @_Z13get_global_idj(i32)
"""
    return head + "".join(_grid_kernel(name, triple, rng) for name in ("first", "second"))


def _grid_kernel(name: str, triple: str, rng: random.Random) -> str:
    """Each pointer becomes the work-item's own part of a buffer or of local memory, or a random place in a buffer."""
    body = function(name, rng).split("BB:\n", 1)[1]
    variables = re.findall(r"(%\w+) = alloca", body)
    body = re.sub(r".* = alloca .*\n", "", body)
    body = re.sub(r"%([012])\b", r"%buffer\1", re.sub(r"%([345])\b", r"%value\1", body))
    pointer = f"ptr addrspace({rng.choice([1, 1, 1, 3])})"
    lines = ["%id = call i64 @_Z13get_global_idj(i32 0)"]
    for variable in ["%buffer0", "%buffer1", "%buffer2", *variables]:
        base = rng.choice(["%a", "%b", "%c"]) if "1" in pointer else "@tile"
        index = "%id" if rng.random() < 0.9 else "%value4"
        lines.append(f"{variable} = getelementptr inbounds [128 x i8], {pointer} {base}, i64 {index}")
    buffers = ", ".join(f"ptr addrspace(1) align 128 %{name}" for name in "abc")
    head = f"define {CONVENTIONS[triple]} void @{name}({buffers}, i32 %value3, i64 %value4, i8 %value5) {{\nBB:"
    return "\n".join([head, *lines, re.sub(r"\bptr\b", pointer, body)])
