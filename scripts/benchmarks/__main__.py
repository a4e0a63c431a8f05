"""Runs one benchmark part with its arguments, or every part."""

import importlib
import sys
from pathlib import Path


def run_parts(argv: list[str]) -> None:
    # Parts are imported one by one, since a machine that only measures may lack what the others need.
    parts = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "\ndef main(" in path.read_text())
    if argv and argv[0] not in parts:
        sys.exit(f"usage: scripts/bench [{'|'.join(parts)}] [ARGUMENT...]")
    for part in argv[:1] or parts:
        importlib.import_module(f"benchmarks.{part}").main(argv[1:])


run_parts(sys.argv[1:])
