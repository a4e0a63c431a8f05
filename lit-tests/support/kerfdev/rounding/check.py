"""Runs random chains of arithmetic on an NVIDIA GPU, fused and as separate launches, and compares every bit."""

import argparse
import functools
import math
import random
import shlex
import struct
import sys
import tempfile
from pathlib import Path

from kerfdev import cuda
from kerfdev.rounding import chains
from kerfdev.rounding.chains import Chain
from kerfdev.toolchain import ROOT, ToolError, clang, run

COUNT = 4099
"""Of elements. It is odd, so that a coarsened kernel has a ragged end."""
BLOCK = 128
CHAINS_PER_FILE = 25
FORMATS = {"half": "e", "float": "f", "double": "d"}


def prepare(folder: Path, seeds: range, flags: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    device_only = ["--cuda-device-only", "--cuda-gpu-arch=sm_80", "-O2", "-w", f"-I{ROOT / 'include'}"]
    for start in range(0, len(seeds), CHAINS_PER_FILE):
        batch = seeds[start : start + CHAINS_PER_FILE]
        source = folder / f"{batch.start}-{batch.stop}.cu"
        source.write_text(chains.HEADER + "".join(chains.chain(seed).source for seed in batch))
        run(*clang(), *device_only, *flags, "-S", source, "-o", source.with_suffix(".ptx"))


def encode(scalar: str, value: float) -> bytes:
    return struct.pack("<f", value)[2:] if scalar == "bfloat16" else struct.pack(f"<{FORMATS[scalar]}", value)


def decode(scalar: str, data: bytes) -> float:
    if scalar == "bfloat16":
        return decode("float", bytes(2) + data)
    return float(struct.unpack(f"<{FORMATS[scalar]}", data)[0])


@functools.cache
def contents(buffer: str, scalar: str, lanes: int) -> bytes:
    draw = random.Random(buffer)
    return b"".join(encode(scalar, draw.uniform(-1.5, 1.5)) for _ in range(COUNT * lanes))


def results(device: cuda.Device, module: cuda.Module, chain: Chain, is_fused: bool) -> dict[str, bytes]:
    """The final bytes of each buffer that is no temporary."""
    buffers = {name: device.upload(contents(name, each.scalar, each.lanes)) for name, each in chain.buffers.items()}

    def argument(word: str) -> cuda.Buffer | bytes:
        if word in buffers:
            return buffers[word]
        return struct.pack("i", COUNT) if word == "n" else struct.pack("f", float(chains.NAMED.get(word, word)))

    if is_fused:
        words = dict.fromkeys(word for words in chain.stages.values() for word in words)
        parameters = [word for word in words if word.isidentifier() and word not in chain.temporaries]
        launches, coarsening = {chain.name: parameters}, chain.coarsening
    else:
        launches, coarsening = chain.stages, 1
    for kernel, arguments in launches.items():
        module.kernel(kernel).launch([math.ceil(COUNT / (BLOCK * coarsening))], [BLOCK], list(map(argument, arguments)))
    final = {name: buffer.read() for name, buffer in buffers.items() if name not in chain.temporaries}
    for buffer in buffers.values():
        buffer.free()
    return final


def lanes_of(scalar: str, data: bytes) -> list[bytes]:
    size = len(encode(scalar, 0))
    return [data[start : start + size] for start in range(0, len(data), size)]


def check(folder: Path) -> bool:
    total, wrong, lanes, finite = 0, 0, 0, 0
    with cuda.Device() as device:
        for path in sorted(folder.glob("*.ptx")):
            module = device.load(path.read_text())
            for chain in map(chains.chain, range(*map(int, path.stem.split("-")))):
                separate, fused = (results(device, module, chain, is_fused) for is_fused in (False, True))
                last, element = list(chain.buffers.items())[-1]
                expected, actual = (lanes_of(element.scalar, each[last]) for each in (separate, fused))
                total, lanes = total + 1, lanes + len(expected)
                finite += sum(math.isfinite(decode(element.scalar, lane)) for lane in expected)
                if separate != fused:
                    wrong += 1
                    differing = sum(left != right for left, right in zip(expected, actual, strict=True))
                    print(f"{chain.name} ({element.name}): {differing} of its {len(expected)} results differ")
        if total == 0:
            raise ToolError(f"{folder} has no compiled chains")
        # Infinities and NaNs would agree whatever the rounding.
        print(f"{device.name}: {total - wrong} of {total} chains give the same bits; {finite / lanes:.1%} are finite")
    return wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fusion-rounding", description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="of chains (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first chain (default: %(default)s)")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for clang, as in --flags=--cuda-path=DIR")
    parser.add_argument("--prepare", type=Path, metavar="DIR", help="only compile, into this folder")
    parser.add_argument("--prepared", type=Path, metavar="DIR", help="run what --prepare compiled, which needs no LLVM")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.prepare:
        prepare(arguments.prepare, seeds, arguments.flags)
        return
    if why := cuda.missing():
        sys.exit(f"this needs an NVIDIA GPU: {why}")
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.prepared:
            prepare(Path(scratch), seeds, arguments.flags)
        sys.exit(not check(arguments.prepared or Path(scratch)))


if __name__ == "__main__":
    try:
        main()
    except (ToolError, cuda.CudaError) as error:
        sys.exit(str(error))
