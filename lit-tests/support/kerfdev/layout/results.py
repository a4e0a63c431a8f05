"""Runs generated kernels before and after `apply`, and checks that the result has the layout that was reported."""

import argparse
import array
import sys
from pathlib import Path

from kerfdev import emulator, layout, toolchain
from kerfdev.layout.random_modules import Module
from kerfdev.ranges import Range


def execute(module: Module, text: str, library: Path) -> list[int]:
    """Each kernel's result."""
    emulated = emulator.Module(text, library)
    outputs = [array.array("I", [0]) for _ in module.kernels]
    for kernel, out in zip(module.kernels, outputs, strict=True):
        emulated.launch(kernel.name, Range.of([1], [1]), [out])
    return [out[0] for out in outputs]


def apply(text: str, options: list[str]) -> str:
    return toolchain.run(*toolchain.opt(), f"-passes=kerf-layout<{';'.join(['apply', *options])}>", "-S", stdin=text)


def totals(report: layout.Report) -> list[tuple[int, int]]:
    return [(kernel["local_bytes"], kernel["software_local_bytes"]) for kernel in report["kernels"]]


def check(path: Path, seeds: int) -> None:
    kernels = 0
    for seed in range(seeds):
        print(f"seed {seed}", file=sys.stderr)
        options = ["profile=amdil", "local-bytes=256"] if seed % 3 == 0 else []
        module = Module(seed, device=False)
        path.write_text(before := module.text())
        planned = layout.report_on(path, *options)
        path.write_text(after := apply(before, options))
        found = layout.report_on(path, *options)
        results = execute(module, before, path.with_suffix(f".{seed}.before.so"))
        assert execute(module, after, path.with_suffix(f".{seed}.after.so")) == results and all(results)
        assert totals(found) == totals(planned) and found["constant_buffers"] == planned["constant_buffers"]
        for kernel in found["kernels"]:
            arenas = {f"{kernel['name']}.local", f"{kernel['name']}.local.software"}
            assert {array["name"] for array in kernel["local_arrays"]} <= arenas, kernel["name"]
        assert apply(after, options).split() == after.split()
        kernels += len(module.kernels)
    print(f"{kernels} kernels give the same results")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check layout-results", description=__doc__)
    parser.add_argument("scratch_file", nargs="?", type=Path, default=toolchain.TARGET / "check" / "layout-results.ll")
    parser.add_argument("seeds", nargs="?", type=int, default=100)
    options = parser.parse_args()
    options.scratch_file.parent.mkdir(parents=True, exist_ok=True)
    check(options.scratch_file, options.seeds)


if __name__ == "__main__":
    main()
