"""The command line of a part that may compile on one machine and measure on another."""

import argparse
from pathlib import Path


def parse(part: str, description: str | None, argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"scripts/bench {part}", description=description)
    parser.add_argument("--prepare", type=Path, metavar="DIR", help="only compile, into this folder")
    parser.add_argument("--prepared", type=Path, metavar="DIR", help="run what --prepare compiled, which needs no LLVM")
    return parser.parse_args(argv)
