"""Checks the layouts of generated modules against the generator's own knowledge, and against llc."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kerfdev import layout, toolchain
from kerfdev.layout.random_modules import Module, Variable


def check_block(entries: list[dict[str, Any]], variables: dict[str, Variable], total: int) -> None:
    """No overlap, every alignment met, and nothing past the end."""
    entries = sorted(entries, key=lambda entry: entry["offset"])
    for entry in entries:
        variable = variables[entry["name"]]
        assert entry["size"] == variable.size and entry["offset"] % variable.align == 0, entry
        assert entry["offset"] + entry["size"] <= total, entry
    for lower, upper in itertools.pairwise(entries):
        assert lower["offset"] + lower["size"] <= upper["offset"], (lower, upper)


def check_report(module: Module, report: layout.Report) -> None:
    variables = {variable.name: variable for variable in module.variables}
    for kernel, placed in zip(module.kernels, report["kernels"], strict=True):
        owned = placed["local_arrays"] + [entry for entry in placed["constants"] if entry.get("reached")]
        assert sorted(entry["name"] for entry in owned) == sorted(each.name for each in kernel.reached()), kernel.name
        for placement, total in [("hardware", "local_bytes"), ("software", "software_local_bytes")]:
            check_block([it for it in placed["local_arrays"] if it["placement"] == placement], variables, placed[total])
    for buffer in report["constant_buffers"]:
        check_block([it for it in report["constants"] if it["buffer"] == buffer["number"]], variables, buffer["size"])


def back_end(path: Path) -> Iterator[tuple[int, int, list[tuple[int, int]]]]:
    """For each kernel, its local bytes, kernarg size, and the offset and size of each explicit argument, from llc."""
    assembly = toolchain.run(toolchain.llvm_tool("llc"), "-mcpu=gfx900", path, "-o", "-")
    for text in assembly.split("\n  - .args:")[1:]:
        arguments = re.findall(
            r"\.offset: +(\d+)\n(?:.*pointee_align.*\n)? +\.size: +(\d+)\n +\.value_kind: +(\w+)", text
        )
        explicit = [(int(offset), int(size)) for offset, size, kind in arguments if not kind.startswith("hidden")]
        (local_bytes,) = re.findall(r"group_segment_fixed_size: (\d+)", text)
        (kernarg_bytes,) = re.findall(r"kernarg_segment_size: (\d+)", text)
        yield int(local_bytes), int(kernarg_bytes), explicit


def check(path: Path, seeds: int) -> None:
    kernels = ours = theirs = 0
    for seed in range(seeds):
        print(f"seed {seed}", file=sys.stderr)
        module = Module(seed, device=True)
        path.write_text(module.text())
        check_report(module, layout.report_on(path, "profile=amdil", "local-bytes=256"))
        report = layout.report_on(path)
        check_report(module, report)
        for placed, (local_bytes, kernarg_bytes, arguments) in zip(report["kernels"], back_end(path), strict=True):
            assert placed["local_bytes"] <= local_bytes, (placed["name"], placed["local_bytes"], local_bytes)
            assert [(it["offset"], it["size"]) for it in placed["args"]] == arguments, placed["name"]
            assert placed["kernarg_segment"]["size"] == kernarg_bytes, placed["name"]
            kernels, ours, theirs = kernels + 1, ours + placed["local_bytes"], theirs + local_bytes
    print(f"{kernels} kernels: {ours} bytes of local memory, and {theirs} for llc")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check layout", description=__doc__)
    parser.add_argument("scratch_file", nargs="?", type=Path, default=toolchain.TARGET / "check" / "layout.ll")
    parser.add_argument("seeds", nargs="?", type=int, default=200)
    options = parser.parse_args()
    options.scratch_file.parent.mkdir(parents=True, exist_ok=True)
    check(options.scratch_file, options.seeds)


if __name__ == "__main__":
    main()
