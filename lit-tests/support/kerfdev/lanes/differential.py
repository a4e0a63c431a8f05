"""Runs random kernels with loops of their own in vector lanes, and compares them with the plain loop."""

import re
import subprocess
import sys
from pathlib import Path

from kerfdev import campaign, toolchain
from kerfdev.lanes.kernels import Kernel

HERE = Path(__file__).parent
BATCH = 5
FORCED = ["-mllvm", "-kerf-passes=kerf-cpu<force-lanes>"]
BUILDS = [
    ["-O2", "-march=native", *FORCED],
    ["-O1", "-g", *FORCED],
    ["-O3", "-march=native"],
    ["-O2", "-march=native", "-mprefer-vector-width=256", *FORCED],
]


def check_batch(folder: Path, seeds: range) -> tuple[int, int, str]:
    """How many maps ran in lanes, how many reductions were fed by a vector loop, and what was wrong."""
    source, program = folder / f"{seeds.start}.c", folder / str(seeds.start)
    source.write_text('#include "cases.h"\n' + "".join(Kernel(seed).source() for seed in seeds))
    clang: list[toolchain.Argument] = [
        *toolchain.clang(),
        f"-I{HERE}",
        f"-I{toolchain.ROOT}/include",
        "-ffp-contract=off",
    ]
    toolchain.run(*clang, "-w", "-O0", "-DPLAIN", "-c", source, "-o", f"{program}.o")
    flags = [*BUILDS[seeds.start // BATCH % len(BUILDS)], "-Wno-everything", "-Rpass=kerf", "-Rpass-missed=kerf"]
    command = [*clang, *flags, "-fverify-intermediate-code", source, f"{program}.o", HERE / "driver.c", "-o", program]
    built = subprocess.run(command, capture_output=True, text=True)
    if built.returncode != 0:
        return 0, 0, f"{source} does not compile:\n{built.stderr[-2000:]}"
    done = subprocess.run(["timeout", "60", program], capture_output=True, text=True)
    in_lanes = len(re.findall(r"'k\d+' (runs in \d+ vector lanes|works one element at a time)", built.stderr))
    problem = f"{source} exits with {done.returncode}:\n{done.stdout}" if done.returncode else ""
    return in_lanes, built.stderr.count("fed by a vector loop"), problem


def main() -> None:
    arguments = campaign.parse("lanes", __doc__, 1000)
    in_lanes, fed, problems = zip(*campaign.run(arguments, BATCH, check_batch), strict=True)
    wrong = [problem for problem in problems if problem]
    print(*wrong, sep="\n")
    forms = f"{sum(in_lanes)} maps in lanes, {sum(fed)} reductions fed"
    print(f"{arguments.count} kernels, {len(wrong)} batches wrong; {forms}")
    sys.exit(bool(wrong) or 2 * sum(in_lanes) < arguments.count or sum(fed) == 0)


if __name__ == "__main__":
    main()
