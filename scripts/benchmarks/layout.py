"""How the time and memory of kerf-layout grow from 1,000 kernels to 10,000."""

import tempfile
from pathlib import Path

from kerfdev import toolchain

from benchmarks.compile_time import MOST_GROWTH, best, measure
from benchmarks.report import Row, print_table

SMALL, LARGE = 1_000, 10_000
REPEATS = 7

HEAD = """
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [33 x float] undef, align 16
@table = internal addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define internal void @exchange(ptr addrspace(1) %p, i32 %i) {
  %slot = getelementptr float, ptr addrspace(3) @tile, i32 %i
  %value = load float, ptr addrspace(1) %p
  store float %value, ptr addrspace(3) %slot
  ret void
}
define internal void @step0(ptr addrspace(1) %p, i32 %i) {
  ret void
}
"""

STEP = """
define internal void @step{n}(ptr addrspace(1) %p, i32 %i) {{
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %next = load i32, ptr addrspace(4) %entry
  store i32 %next, ptr addrspace(1) %p
  call void @step{previous}(ptr addrspace(1) %p, i32 %next)
  call void @step{half}(ptr addrspace(1) %p, i32 %i)
  ret void
}}
"""

KERNEL = """
@own{n} = internal addrspace(3) global [{length} x i16] undef
define amdgpu_kernel void @kernel{n}(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {{
  store i16 1, ptr addrspace(3) @own{n}
  call void @exchange(ptr addrspace(1) %in, i32 %i)
  call void @step{steps}(ptr addrspace(1) %out, i32 %i)
  ret void
}}
"""


def module_text(kernels: int) -> str:
    """Every kernel reaches every helper, and the helpers grow with the kernels: a walk per kernel is quadratic."""
    steps = kernels // 2
    helpers = (STEP.format(n=n, previous=n - 1, half=n // 2) for n in range(1, steps + 1))
    return "".join([HEAD, *helpers, *(KERNEL.format(n=n, length=n % 50 + 1, steps=steps) for n in range(kernels))])


def growth(case: str, small: float, large: float, unit: str) -> Row:
    return Row(case, large / small, at_most=MOST_GROWTH, detail=f"{small:.1f} to {large:.1f} {unit}")


def main(argv: list[str]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        modules = [folder / f"{kernels}.bc" for kernels in (0, SMALL, LARGE)]
        for module in modules:
            toolchain.run(toolchain.llvm_tool("llvm-as"), "-o", module, stdin=module_text(int(module.stem)))
        for job, options in [("report", f"json={folder / 'layout.json'}"), ("apply", "apply")]:
            rounds = [[measure(module, f"kerf-layout<{options}>") for module in modules] for _ in range(REPEATS)]
            empty, small, large = (best(list(costs)) for costs in zip(*rounds, strict=True))
            added = [cost.mebibytes - empty.mebibytes for cost in (small, large)]
            own = [cost.pass_seconds["kerf-layout"] * 1e3 for cost in (small, large)]
            rows += [
                growth(f"{job}: time of opt", small.process_seconds * 1e3, large.process_seconds * 1e3, "ms"),
                growth(f"{job}: time of the pass", own[0], own[1], "ms"),
                growth(f"{job}: memory of opt", small.mebibytes, large.mebibytes, "MiB"),
                growth(f"{job}: memory over an empty module", added[0], added[1], "MiB"),
            ]
    print_table(f"Resource layout: {LARGE:,} kernels against {SMALL:,}", rows)
