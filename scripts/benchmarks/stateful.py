"""kerf-stateful: how many accesses it promotes beside Intel's compiler, and what AMD's back end makes of the result.

scripts/bench stateful [rate | amdgpu [CHIP...]]
"""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path
from typing import TypeVar

from kerfdev import corpus
from kerfdev.stateful import rate, registers
from kerfdev.stateful.registers import Cost
from kerfdev.toolchain import ToolError

from benchmarks.report import Row, print_table

APPLICATIONS = ("gegl", "silx", "pocl")
# Each set of programs: its name, its suite, whether they are in subfolders (None for either), and the rate to reach.
RATE_SETS: list[tuple[str, str, bool | None, float | None]] = [
    ("piglit", "piglit", False, 97.0),
    *((suite, suite, None, 99.0) for suite in APPLICATIONS),
    ("pyfai", "pyfai", None, None),
    ("piglit's subfolders", "piglit", True, None),
]
INTELS_PROMISES = "mode=bindful;buffer-offset;atomics"
NO_SIGN_PROMISE = "mode=bindful;atomics"
STOCK_MODES = ("offset32", "amdgpu")

Result = TypeVar("Result")
# A kernel's cost as it was, and in each of STOCK_MODES.
Costs = tuple[Cost, ...]


def for_each(measure: Callable[[corpus.Program], Result], programs: list[corpus.Program]) -> list[Result]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(measure, programs))


def count_accesses(program: corpus.Program) -> list[rate.Count | None]:
    """With Intel's promises, with no sign promise, and by Intel's compiler. None where a front end refuses the file."""
    try:
        bitcode = corpus.compile_ir(program, "spir64")
    except corpus.Rejected:
        return [None] * 3
    counts = [rate.of_kerf(bitcode, options) for options in (INTELS_PROMISES, NO_SIGN_PROMISE)]
    try:
        return [*counts, rate.of_intel(program) if shutil.which("ocloc") else None]
    except ToolError:
        return [*counts, None]


def summarise(counts: Iterable[rate.Count | None]) -> tuple[float, str]:
    measured = [count for count in counts if count is not None]
    total = rate.Count()
    for count in measured:
        total.add(count)
    return total.percent, f"{total.stateful} of {total.total} in {len(measured)} files"


def promotion_rates() -> None:
    rows = []
    for name, suite, nested, target in RATE_SETS:
        programs = [program for program in corpus.programs(suite) if nested in (None, "/" in program.name)]
        promised, proved, intel = map(summarise, zip(*for_each(count_accesses, programs), strict=True))
        rows.append(Row(f"{name}: kerf", promised[0], "%", at_least=target, detail=promised[1]))
        rows.append(Row(f"{name}: kerf, no sign promise", proved[0], "%", detail=proved[1]))
        if shutil.which("ocloc"):
            rows.append(Row(f"{name}: Intel", intel[0], "%", detail=intel[1]))
    print_table(f"Accesses promoted, with {INTELS_PROMISES}", rows)
    if not shutil.which("ocloc"):
        print("  Intel's rates are missing: ocloc is not installed")


def kernel_costs(chip: str, program: corpus.Program) -> list[Costs] | None:
    """None if the file does not compile for the chip even without promotion."""
    with tempfile.TemporaryDirectory() as folder:
        bitcode = Path(folder) / "program.bc"
        try:
            registers.compile_for(program, chip, bitcode)
            before = registers.costs(registers.assemble(bitcode))
        except ToolError:
            return None
        passes = [f"kerf-stateful<mode={mode};positive-offsets;atomics>" for mode in STOCK_MODES]
        after = [registers.costs(registers.assemble(bitcode, each)) for each in passes]
    return [(cost, *(costs[name] for costs in after)) for name, cost in before.items()]


def cost_rows(case: str, pairs: list[tuple[Cost, Cost]], bound: float | None) -> list[Row]:
    vgprs = statistics.geometric_mean(max(1, new.vgprs) / max(1, old.vgprs) for old, new in pairs)
    instructions = statistics.geometric_mean(new.instructions / old.instructions for old, new in pairs)
    changes = [new.occupancy - old.occupancy for old, new in pairs]
    same, gained = sum(old == new for old, new in pairs), sum(change > 0 for change in changes)
    lost = sum(change < 0 for change in changes)
    return [
        Row(f"{case}: VGPRs", vgprs, at_most=bound, detail=f"{vgprs:.3f}; {len(pairs)} kernels, {same} unchanged"),
        Row(f"{case}: instructions", instructions, at_most=bound, detail=f"{instructions:.3f}"),
        Row(f"{case}: lose occupancy", lost, "", at_most=0 if bound else None, detail=f"{gained} gain"),
    ]


def static_costs(chip: str) -> None:
    piglit = corpus.programs("piglit")
    # Each set adds to those before it. The subfolders test atomics at constant addresses, which have nothing to gain.
    sets = [
        ("applications", [program for suite in APPLICATIONS for program in corpus.programs(suite)], 0.9),
        ("with piglit", [program for program in piglit if "/" not in program.name], 0.9),
        ("with its subfolders", [program for program in piglit if "/" in program.name], None),
    ]
    files: list[list[Costs] | None] = []
    rows = []
    for label, programs, bound in sets:
        files += for_each(partial(kernel_costs, chip), programs)
        for place, mode in enumerate(STOCK_MODES, start=1):
            pairs = [(costs[0], costs[place]) for file in files for costs in file or []]
            # The targets are for the mode that kerf-amdgpu uses.
            rows += cost_rows(f"{mode}, {label}", pairs, bound if mode == "offset32" else None)
    print_table(f"{chip}: static counts from llc, geometric mean of after / before", rows)
    print(f"  {files.count(None)} files do not compile for this chip")


def main(argv: list[str]) -> None:
    if argv[:1] not in ([], ["rate"], ["amdgpu"]):
        sys.exit(__doc__)
    if argv[:1] != ["amdgpu"]:
        promotion_rates()
    if argv[:1] != ["rate"]:
        for chip in argv[1:] or registers.CHIPS:
            static_costs(chip)
