"""Accepts from each pass only a verified module or a clear error, the same bytes each time, and a second run that
changes nothing."""

import argparse
import shlex
import sys
from collections import Counter
from pathlib import Path

from kerfdev.robustness.sources import SOURCES
from kerfdev.robustness.verdict import Case, Verdict, judge
from kerfdev.toolchain import TARGET


def show_fault(case: Case, fault: str, saved: Path) -> None:
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(case.module, encoding="latin-1")
    command = shlex.join([*case.flags, f"-passes={case.passes}", "-S", str(saved)])
    print(f"FAULT on {case.origin}: {fault[:600].strip()}\n  opt -load-pass-plugin=$KERF_PLUGIN {command}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/robustness", description=__doc__)
    parser.add_argument("source", choices=SOURCES)
    parser.add_argument("--count", type=int, default=100, help="how many inputs")
    parser.add_argument("--first", type=int, default=0, help="the number of the first, which is also its seed")
    parser.add_argument("--every-pass", action="store_true", help="not only those that have work to do, and one more")
    parser.add_argument("--verbose", action="store_true", help="show each verdict")
    arguments = parser.parse_args()

    inputs, verdicts = 0, Counter[Verdict]()
    for number in range(arguments.first, arguments.first + arguments.count):
        cases = SOURCES[arguments.source](number, arguments.every_pass)
        inputs += bool(cases)
        for case in cases:
            verdict, text = judge(case)
            verdicts[verdict] += 1
            if verdict is Verdict.FAULT:
                show_fault(case, text, TARGET / "robustness" / f"{arguments.source}-{number}.ll")
            elif arguments.verbose:
                print(f"{number} {case.origin}: {case.passes}: {verdict.value} {text.strip()[:200]}", flush=True)
    print(f"{inputs} inputs:", ", ".join(f"{verdicts[verdict]} {verdict.value}" for verdict in Verdict))
    sys.exit(verdicts[Verdict.FAULT] > 0)


main()
