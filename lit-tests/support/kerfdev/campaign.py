"""The command line of a check that runs batches of seeded cases on every core."""

import argparse
import functools
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from kerfdev import toolchain

Result = TypeVar("Result")


def parse(name: str, description: str | None, count: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"scripts/check {name}", description=description)
    default_folder = toolchain.TARGET / "check" / name
    parser.add_argument("folder", nargs="?", type=Path, default=default_folder, help="where the programs are left")
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    return parser.parse_args()


def run(arguments: argparse.Namespace, batch: int, check: Callable[[Path, range], Result]) -> Iterator[Result]:
    folder, end = arguments.folder.resolve(), arguments.seed + arguments.count
    folder.mkdir(parents=True, exist_ok=True)
    batches = [range(first, min(first + batch, end)) for first in range(arguments.seed, end, batch)]
    with ProcessPoolExecutor() as pool:
        yield from pool.map(functools.partial(check, folder), batches)
