"""Fuses random chains, and runs those that kerf accepts both fused and unfused.

It fails if an accepted chain is one that the oracle calls unsafe, or gives other results in any run, or if too few of
the safe chains are accepted.
"""

import argparse
import array
import functools
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from kerfdev import emulator, vulkan
from kerfdev.grid import chains
from kerfdev.grid.chains import Chain
from kerfdev.grid.verdicts import DIALECTS_H
from kerfdev.ranges import Range
from kerfdev.toolchain import llvm_tool, opt, run

CUDA = "-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80"
DIALECTS = {"opencl": "-x cl -target spir64", "nvptx": "-x cl -target nvptx64 -nogpulib", "cuda": CUDA}
BATCH = 20
DATA = array.array("I", random.Random(1).randbytes(4 * chains.WORDS))

Fault = tuple[Chain, str]


def compile_batch(batch: list[Chain], dialect: str, level: str, folder: Path) -> Path:
    source = "\n".join(stage.source() for chain in batch for stage in chain.stages)
    flags = [*DIALECTS[dialect].split(), level, "-w", "-include", str(DIALECTS_H)]
    run(llvm_tool("clang"), *flags, "-c", "-emit-llvm", "-", "-o", folder / "stages.bc", stdin=source)
    return folder / "stages.bc"


def plan_flags(batch: list[Chain]) -> list[str]:
    return [f"-kerf-plan={chain.plan()}" for chain in batch]


def sift(batch: list[Chain], module: Path) -> tuple[list[Chain], dict[str, str]]:
    """The accepted chains, and the error for each other one. A chain that cannot be coarsened is tried without."""
    accepted: list[Chain] = []
    errors, pending = {}, list(batch)
    while pending:
        command = [*opt(), "-passes=kerf-fuse", "-disable-output", *plan_flags(pending), module]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0:
            break
        culprit = re.search(r"cannot fuse '(\w+)'", done.stderr)
        assert culprit and done.returncode == 1, f"{pending[0].name} or a later chain:\n{done.stderr}"
        position = [chain.name for chain in pending].index(culprit[1])
        accepted, (refused, *pending) = accepted + pending[:position], pending[position:]
        if "remove 'coarsen'" in done.stderr:
            pending.insert(0, replace(refused, coarsening=1))
        else:
            errors[refused.name] = done.stderr[culprit.start() :]
    return accepted + pending, errors


def fuse(batch: list[Chain], module: Path) -> str:
    """Textual IR with just these chains."""
    names = ",".join([chain.name for chain in batch] + [stage.name for chain in batch for stage in chain.stages])
    keep = ["-passes=kerf-fuse,verify,internalize,globaldce", f"-internalize-public-api-list={names}"]
    return run(*opt(), *keep, *plan_flags(batch), "-S", module)


def results(
    chain: Chain, launch: chains.Launch, is_fused: bool, start: Callable[[str, Range, list[Any]], None]
) -> list[Any]:
    """The buffers after the chain has run. `start` launches one kernel."""
    values: dict[str, Any] = {name: array.array("I", DATA) for stage in chain.stages for name in stage.buffers}
    values |= {"d": array.array("I", chains.TABLE), "n": launch.n, "m": launch.m, "k": launch.k}

    def arguments(names: list[str], stages: Iterable[chains.Stage]) -> list[Any]:
        is_wide = any(stage.count_type == "long" for stage in stages)
        return [chains.Long(launch.n) if name == "n" and is_wide else values[name] for name in names]

    if is_fused:
        groups = (launch.groups[0] // chain.coarsening, launch.groups[1])
        start(chain.name, Range.of_groups(groups, launch.size), arguments(chain.parameters, chain.stages))
    else:
        whole = Range.of_groups(launch.groups, launch.size)
        for stage in chain.stages:
            start(stage.name, whole, arguments(chain.arguments(stage), [stage]))
    return [values[name] for name in chain.parameters]


def differ_on_host(batch: list[Chain], ir: str, library: Path) -> Iterator[Fault]:
    module = emulator.Module(ir, library, opencl=True)
    for chain in batch:
        for launch in chain.launches:
            expected = results(chain, launch, False, module.launch)
            for order in emulator.Order:
                if results(chain, launch, True, functools.partial(module.launch, order=order)) != expected:
                    yield chain, f"differs on the host, {order.name.lower()}, with {launch}"


def differ_on_vulkan(batch: list[Chain], ir: str, folder: Path, device: vulkan.Host) -> Iterator[Fault]:
    (folder / "fused.ll").write_text(ir)
    layout = vulkan.lower(folder / "fused.ll", folder / "shaders")

    def start(kernel: str, whole: Range, values: list[Any]) -> None:
        formats = {int: "i", chains.Long: "q"}
        arguments = [
            struct.pack(formats[type(each)], each) if isinstance(each, int) else vulkan.Buffer(bytes(each))
            for each in values
        ]
        result = device.launch(layout, kernel, arguments, whole.global_size[:2], whole.group_size[:2])
        for index, data in result.buffers.items():
            values[index][:] = array.array("I", data)

    for chain in batch:
        if results(chain, chain.launches[0], True, start) != results(chain, chain.launches[0], False, start):
            yield chain, "differs on Vulkan"


def check_batch(
    seeds: range, options: argparse.Namespace, device: vulkan.Host | None, folder: Path, tally: Counter[str]
) -> Iterator[Fault]:
    drawn = [chains.chain(seed) for seed in seeds]
    safe = {chain.name for chain, is_safe in drawn if is_safe}
    level = ["-O2", "-O0"][seeds[0] // BATCH % 2]
    module = compile_batch([chain for chain, _ in drawn], options.dialect, level, folder)
    accepted, errors = sift([chain for chain, _ in drawn], module)
    tally.update(chains=len(drawn), safe=len(safe), accepted=len(accepted))
    tally.update(temporaries=sum(bool(chain.temps) for chain in accepted))
    tally.update(coarsened=sum(chain.coarsening > 1 for chain in accepted))
    for name in sorted(safe & errors.keys()) if options.verbose else []:
        print(f"safe but refused at {level}: {errors[name]}")
    yield from ((chain, "is unsafe, but was accepted") for chain in accepted if chain.name not in safe)
    if accepted:
        ir = fuse(accepted, module)
        # The optimiser acts on whatever the fused kernel promises about its memory.
        optimised = run(*opt(), "-passes=sroa,instcombine<no-verify-fixpoint>,gvn,dse,loop-mssa(licm)", "-S", stdin=ir)
        yield from differ_on_host(accepted, optimised, folder / f"batch{seeds[0]}.so")
        yield from differ_on_vulkan(accepted, ir, folder, device) if device else []


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check grid-fusion", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first chain's seed")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--dialect", choices=DIALECTS, default="opencl")
    parser.add_argument("--vulkan", action="store_true", help="also run on lavapipe")
    parser.add_argument("--at-least", type=float, default=95, help="the percentage of safe chains to accept")
    parser.add_argument("--verbose", action="store_true", help="show why safe chains were refused")
    options = parser.parse_args()
    seeds, tally = range(options.first, options.first + options.count), Counter[str]()
    with tempfile.TemporaryDirectory() as folder, vulkan.Host() if options.vulkan else nullcontext() as device:
        for start in range(0, len(seeds), BATCH):
            for chain, fault in check_batch(seeds[start : start + BATCH], options, device, Path(folder), tally):
                tally.update(faults=1)
                print(
                    f"{chain.name} {fault}",
                    chain.plan(),
                    *(stage.source() for stage in chain.stages),
                    sep="\n",
                    flush=True,
                )
    share = 100 * tally["accepted"] / tally["safe"]
    print(f"{tally['chains']} chains, {tally['safe']} safe, {tally['accepted']} accepted ({share:.1f}%)")
    print(
        f"of those, {tally['temporaries']} with temporaries, {tally['coarsened']} coarsened; {tally['faults']} faults"
    )
    sys.exit(bool(tally["faults"]) or share < options.at_least)


if __name__ == "__main__":
    main()
