"""Checks the layouts of generated modules against the generator's own knowledge, and against llc.

properties.py SCRATCH_FILE SEEDS
"""

import itertools
import re
import sys
from pathlib import Path

from kerfdev import layout, toolchain
from kerfdev.layout.random_modules import Module


def check_block(entries, variables, total):
    """No overlap, every alignment met, and nothing past the end."""
    entries = sorted(entries, key=lambda entry: entry["offset"])
    for entry in entries:
        variable = variables[entry["name"]]
        assert entry["size"] == variable.size and entry["offset"] % variable.align == 0, entry
        assert entry["offset"] + entry["size"] <= total, entry
    for lower, upper in itertools.pairwise(entries):
        assert lower["offset"] + lower["size"] <= upper["offset"], (lower, upper)


def check_report(module, report):
    variables = {variable.name: variable for variable in module.variables}
    for kernel, placed in zip(module.kernels, report["kernels"], strict=True):
        owned = placed["local_arrays"] + [entry for entry in placed["constants"] if entry.get("reached")]
        assert sorted(entry["name"] for entry in owned) == sorted(each.name for each in kernel.reached()), kernel.name
        for placement, total in [("hardware", "local_bytes"), ("software", "software_local_bytes")]:
            check_block([it for it in placed["local_arrays"] if it["placement"] == placement], variables, placed[total])
    for buffer in report["constant_buffers"]:
        check_block([it for it in report["constants"] if it["buffer"] == buffer["number"]], variables, buffer["size"])


def back_end(path):
    """For each kernel, its local bytes, kernarg size, and the offset and size of each explicit argument, from llc."""
    assembly = toolchain.run(toolchain.llvm_tool("llc"), "-mcpu=gfx900", path, "-o", "-")
    for text in assembly.split("\n  - .args:")[1:]:
        arguments = re.findall(
            r"\.offset: +(\d+)\n(?:.*pointee_align.*\n)? +\.size: +(\d+)\n +\.value_kind: +(\w+)", text
        )
        explicit = [(int(offset), int(size)) for offset, size, kind in arguments if not kind.startswith("hidden")]
        sizes = [int(re.search(rf"{key}_size: (\d+)", text)[1]) for key in ("group_segment_fixed", "kernarg_segment")]
        yield *sizes, explicit


def main(path, seeds):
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


main(Path(sys.argv[1]), int(sys.argv[2]))
