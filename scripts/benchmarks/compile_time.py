"""Measures what a run of opt costs. All times are processor time, user plus system."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kerfdev import toolchain

MOST_GROWTH = 12


@dataclass(frozen=True)
class Cost:
    process_seconds: float
    pass_seconds: dict[str, float]
    mebibytes: float


def measure(module: Path, passes: str, flags: Sequence[str] = ()) -> Cost:
    """Runs in the module's folder."""
    command = [*toolchain.opt(), *flags, f"-passes={passes}", "-time-passes", "-disable-output", "-disable-verify"]
    with subprocess.Popen([*command, module], stderr=subprocess.PIPE, text=True, cwd=module.parent) as process:
        assert process.stderr
        report = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise toolchain.ToolError(report)
    seconds = defaultdict[str, float](float)
    for columns, name in re.findall(r"^((?: +\d+\.\d+ \( *[\d.]+%\))+) +(.*)", report, re.MULTILINE):
        # The last two columns are user plus system time, and wall time. Columns of zeros are left out.
        seconds[name] += float(["0", *re.findall(r"(\S+) \(", columns)][-2])
    own = {name: value for name, value in seconds.items() if name not in ("Total", "Parse IR")}
    return Cost(usage.ru_utime + usage.ru_stime, own, usage.ru_maxrss / 1024)


def best(costs: Sequence[Cost]) -> Cost:
    return Cost(
        min(cost.process_seconds for cost in costs),
        {name: min(cost.pass_seconds.get(name, 0) for cost in costs) for name in costs[0].pass_seconds},
        min(cost.mebibytes for cost in costs),
    )
