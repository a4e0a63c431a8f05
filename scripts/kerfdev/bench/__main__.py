"""Runs one benchmark part with its arguments, or every part."""

import importlib
import pkgutil
import sys
from pathlib import Path


def run_parts(argv: list[str]) -> None:
    names = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name != "__main__"]
    modules = {name: importlib.import_module(f"kerfdev.bench.{name}") for name in names}
    parts = {name: module.main for name, module in modules.items() if hasattr(module, "main")}
    if not argv:
        for part in parts.values():
            part([])
    elif argv[0] in parts:
        parts[argv[0]](argv[1:])
    else:
        sys.exit(f"usage: scripts/bench [{'|'.join(parts)}] [ARGUMENT...]")


run_parts(sys.argv[1:])
