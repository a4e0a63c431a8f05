"""Runs random graphs fused, as separate launches and as plain loops, on the CPU and in the GPU emulator."""

import ctypes
import functools
import math
import os
import random
import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from kerfdev import campaign, emulator, toolchain
from kerfdev.entries.launch import TARGETS, Launch, Launchable, bind, compile_for, launches
from kerfdev.graphs.random_graphs import SIZES, Graph, source_of

HERE = Path(__file__).parent
BATCH = 5
COMMON = [f"-I{HERE}", f"-I{toolchain.ROOT}/include", "-ffp-contract=off", "-w", "-fverify-intermediate-code"]
SANITIZED = ["-fsanitize=address", "-fopenmp"]
BUILDS = [["-O2", "-march=native"], ["-O1", "-g"], ["-O2"], ["-O0"]]
SETTINGS = struct.pack("I", 0x9E3779B9)


@functools.cache
def driver(folder: Path, *flags: str) -> Path:
    """Compiled once for each worker."""
    output = folder / f"driver-{os.getpid()}-{len(flags)}.o"
    toolchain.run(*toolchain.clang(), *COMMON, "-O2", "-fPIC", *flags, "-c", HERE / "driver.c", "-o", output)
    return output


def spread(packed: bytes, row: int, rows: int, gap: int) -> bytes:
    return (b"\x5a" * gap).join(packed[index * row : (index + 1) * row] for index in range(rows))


def emulate(graph: Graph, kernel: Launchable, launch: Launch, size: list[int], values: list[bytes]) -> bool:
    """Whether the entry point gives the plain loops' values."""
    gap, rows, arrays, pitches = size[0] % 3, size[1] * size[2], [], []
    for index in [*graph.outputs, *range(graph.input_count)]:
        element, is_whole = SIZES[graph.values[index].type], graph.values[index].is_reduction
        arrays.append(values[index] if is_whole else spread(values[index], size[0] * element, rows, gap * element))
        pitches.append(((size[0] + gap) * element * bool(gap), 0))
    count = len(graph.outputs)
    buffers = [emulator.upload(b"\x5a" * len(array) if at < count else array) for at, array in enumerate(arrays)]
    scratch = emulator.upload(bytes(launch["scratch_bytes"]))
    blocks = [None, 1, 3][size[1] % 3]
    bind(kernel, launch, buffers, size, scratch=scratch, pitches=pitches, parameters=SETTINGS, blocks=blocks)()
    found = [buffer.read() for buffer in buffers]
    for buffer in [*buffers, scratch]:
        buffer.free()

    def agrees(at: int, index: int) -> bool:
        if graph.values[index].rounds:
            return math.isclose(*(struct.unpack("f", it[at])[0] for it in (found, arrays)), rel_tol=1e-3)
        return found[at] == arrays[at]

    return all(agrees(at, index) for at, index in enumerate(graph.outputs))


def check_on_gpu(graphs: list[Graph], source: Path, number: int) -> Iterator[str]:
    ir, plain = source.with_suffix(".ll"), source.with_suffix(".plain.so")
    try:
        compile_for([*TARGETS][number % 2], source, ir, *COMMON, "-O0" if number % 7 == 6 else "-O2", "-emit-llvm")
    except toolchain.ToolError as error:
        if not (large := re.search(r"'(\w+)' cannot run on a GPU: it needs more shared memory", str(error))):
            raise
        print(f"{large[1]} is too large for a GPU, and runs only on the CPU", flush=True)
        graphs = [graph for graph in graphs if graph.name != large[1]]
        source.write_text(source_of(graphs))
        yield from check_on_gpu(graphs, source, number)
        return
    toolchain.run(*toolchain.clang(), *COMMON, "-shared", "-fPIC", source, driver(source.parent), "-o", plain)
    module, loops = emulator.Module(ir.read_text(), source.with_suffix(".so")), ctypes.CDLL(str(plain))
    for which, graph in enumerate(graphs):
        between = random.Random(graph.seed).randint
        sizes = [[1, 1, 1], [between(1, 9), between(1, 9), 2], [between(30, 300), between(1, 4), 1]]
        # One in four is large enough for a tile that touches no edge.
        sizes += [[between(260, 300), between(36, 44), 1]] * (graph.seed % 4 == 0)
        for size in sizes:
            counts = [1 if value.is_reduction else math.prod(size) for value in graph.values]
            values = [
                ctypes.create_string_buffer(SIZES[it.type] * n) for it, n in zip(graph.values, counts, strict=True)
            ]
            addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
            loops.run_plain(which, (ctypes.c_size_t * 3)(*size), addresses)
            if not emulate(graph, module.kernel(graph.name), launches(ir)[graph.name], size, [it.raw for it in values]):
                yield f"{graph.name} on {size}: the emulated entry point differs from the plain loops"


def check_batch(folder: Path, seeds: range) -> str:
    """What was wrong."""
    graphs, number = [Graph(seed) for seed in seeds], seeds.start // BATCH
    source, program = folder / f"{seeds.start}.c", folder / str(seeds.start)
    source.write_text(source_of(graphs))
    try:
        flags = [*COMMON, *SANITIZED, *BUILDS[number // 2 % len(BUILDS)]]
        toolchain.run(*toolchain.clang(), *flags, source, driver(folder, *SANITIZED), "-o", program)
        done = subprocess.run(["env", "KMP_BLOCKTIME=0", "timeout", "120", program], capture_output=True, text=True)
        problems = [f"exits with {done.returncode}\n{done.stdout}{done.stderr[:2000]}"] if done.returncode else []
        problems += check_on_gpu(graphs, source, number)
    except toolchain.ToolError as error:
        problems = [str(error)[:3000]]
    if not problems:
        for leftover in [program, *folder.glob(f"{seeds.start}.*")]:
            leftover.unlink()
    return "".join(f"{source}: {problem}\n" for problem in problems)


def main() -> None:
    arguments = campaign.parse("graphs", __doc__, 2000)
    wrong = 0
    for problem in campaign.run(arguments, BATCH, check_batch):
        print(problem, end="", flush=True)
        wrong += bool(problem)
    print(f"{arguments.count} graphs, {wrong} batches wrong")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
