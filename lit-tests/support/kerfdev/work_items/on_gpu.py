"""Runs piglit's tests of the work-item functions, and probe.cl, on an NVIDIA GPU.

The machine with the GPU needs only Python and the driver: use --prepare where LLVM is, and --prepared there.
"""

import argparse
import collections
import enum
import fnmatch
import math
import multiprocessing
import pickle
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kerfdev import corpus, cuda, piglit, toolchain
from kerfdev.ranges import Range
from kerfdev.work_items import nvptx, probe

WORK_ITEM_TESTS = ("get-*", "global-offset.cl")
PROBE_OPTIONS = ((), ("global-offset",), ("non-uniform", "no-work-dim"), ("global-offset", "non-uniform"))
WARPS = probe.SubGroups(width=32, max_size=32)


class Outcome(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Program:
    name: str
    ptx: str | None  # None if it does not compile.
    tests: Sequence[piglit.Test | probe.Launch]


def prepare(patterns: Sequence[str]) -> Iterator[Program]:
    for options in PROBE_OPTIONS:
        for level in ("-O0", "-O2"):
            ptx = nvptx.compile_ptx(probe.SOURCE, options, [level, *probe.CLANG_OPTIONS])
            launches = list(probe.launches(options, first_offset=5 << 32))
            yield Program(" ".join(["probe.cl", level, *options]), ptx, launches)
    for program in corpus.programs("piglit"):
        if not any(fnmatch.fnmatch(program.name, pattern) for pattern in patterns):
            continue
        file = piglit.parse(program.path)
        if file.config.device_regex or file.config.needs_images or "cl_khr_fp16" in file.config.extensions:
            print(f"{program.name}: left out, since it needs images, half arithmetic or another vendor's device")
            continue
        try:
            ptx = nvptx.compile_ptx(program.source, ["global-offset"], ["-O2", *program.options])
        except toolchain.ToolError as error:
            print(f"{program.name}:", next((line for line in str(error).splitlines() if "error" in line), error))
            yield Program(program.name, None, file.tests)
        else:
            yield Program(program.name, ptx, file.tests)


def run_probe(device: cuda.Device, module: cuda.Module, launch: probe.Launch) -> tuple[Outcome, str]:
    records, count = device.upload(bytes(launch.output_bytes)), device.upload(bytes(4))
    nvptx.enqueue(module, launch.kernel, launch.range, [records, count, struct.pack("<i", probe.FIRST_DIMENSION)])
    mismatch = launch.mismatch(records.read(), WARPS)
    return (Outcome.FAILED, mismatch) if mismatch else (Outcome.PASSED, "")


def run_piglit(device: cuda.Device, module: cuda.Module, test: piglit.Test) -> tuple[Outcome, str]:
    if any(each.kind in (piglit.Kind.IMAGE, piglit.Kind.SAMPLER) for each in test.arguments):
        return Outcome.SKIPPED, f"{test.name}: this runner passes no images"
    buffers = {each.index: device.upload(each.data) for each in test.arguments if each.kind is piglit.Kind.BUFFER}
    group_size = test.local_size or [math.gcd(size, 4) for size in test.global_size]
    whole = Range.of(test.global_size, group_size, test.global_offset)
    local = {each.index: nvptx.Local(len(each.data)) for each in test.arguments if each.kind is piglit.Kind.LOCAL}
    arguments = [buffers.get(each.index) or local.get(each.index) or each.data for each in test.arguments]
    nvptx.enqueue(module, test.kernel, whole, arguments)
    mismatches = test.check({index: buffer.read() for index, buffer in buffers.items()})
    return (Outcome.FAILED, f"{test.name}: {mismatches[0]}") if mismatches else (Outcome.PASSED, "")


def run(program: Program) -> list[tuple[Outcome, str]]:
    if program.ptx is None:
        return [(Outcome.FAILED, "it does not compile")] * len(program.tests)
    results: list[tuple[Outcome, str]] = []
    try:
        with cuda.Device() as device:
            module = device.load(program.ptx)
            for test in program.tests:
                if isinstance(test, probe.Launch):
                    results.append(run_probe(device, module, test))
                else:
                    results.append(run_piglit(device, module, test))
    except cuda.CudaError as error:
        results += [(Outcome.FAILED, str(error))] * (len(program.tests) - len(results))
    return results


def summary(outcomes: Sequence[Outcome]) -> str:
    counts = collections.Counter(outcomes)
    return ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome])


def run_all(programs: Sequence[Program]) -> bool:
    """Each program gets a process of its own, since a fault in a kernel ends its process's use of the GPU."""
    with cuda.Device() as device:
        print(device.name)
    total: list[Outcome] = []
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        for program, results in zip(programs, pool.imap(run, programs), strict=True):
            outcomes = [outcome for outcome, _ in results]
            print(f"{program.name}: {summary(outcomes)}", flush=True)
            for reason in dict.fromkeys(reason for _, reason in results if reason):
                print(f"  {reason}")
            total += outcomes
    print(f"in all: {summary(total)}")
    return Outcome.FAILED not in total


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/piglit-nvptx", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=WORK_ITEM_TESTS, help="piglit's files to run, as shell patterns")
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--prepare", type=Path, metavar="FILE", help="compile into FILE, and run nothing")
    stage.add_argument("--prepared", type=Path, metavar="FILE", help="run a FILE that you made with --prepare")
    arguments = parser.parse_args()
    if not arguments.prepare and (why := cuda.missing()):
        sys.exit(why)
    try:
        programs = (
            pickle.loads(arguments.prepared.read_bytes()) if arguments.prepared else [*prepare(arguments.patterns)]
        )
    except (OSError, toolchain.ToolError) as error:
        sys.exit(str(error))
    if arguments.prepare:
        arguments.prepare.write_bytes(pickle.dumps(programs))
        print(f"prepared {sum(len(program.tests) for program in programs)} launches of {len(programs)} programs")
    elif not run_all(programs):
        sys.exit(1)


if __name__ == "__main__":
    main()
