"""Runs the entry points of kernels.c on random data, and compares every byte with what the CPU's loops give.

`emulate` needs no GPU. `prepare` needs no GPU and `run` no LLVM, so the folder can travel between them.
"""

import argparse
import ctypes
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kerfdev import cuda, emulator, toolchain
from kerfdev.entries.launch import TARGETS, Launch, Launchable, bind, compile_for, launches

SOURCE = Path(__file__).with_name("kernels.c")
BYTES, WHOLE, REAL = range(3)
FLOAT_DATA = {"chain": REAL, "sum": WHOLE, "scaled_sum": WHOLE, "argmax": REAL, "chain_min_max": REAL}
PARAMETERS = bytes(range(64))


@dataclass(frozen=True)
class Case:
    size: tuple[int, int, int]
    shift: int = 0  # Elements from an aligned address to each array.
    gap: int = 0  # Elements after each row, and rows after each plane.
    blocks: int | None = None
    in_place: bool = False


def cases(name: str, launch: Launch, large: bool) -> Iterator[Case]:
    chunk = launch["elements_per_block"]
    yield from (Case((x, 1, 1)) for x in (0, 1, 1001, chunk))
    yield Case((5, 0, 3))
    yield from (Case((3 * chunk + 77, 1, 1), shift, blocks=blocks) for shift, blocks in [(0, None), (1, None), (0, 2)])
    yield Case((9, 1, 1), blocks=3)
    yield from (Case((x, 13, 3), shift, gap) for x, shift, gap in [(37, 0, 0), (64, 0, 16), (50, 1, 3)])
    if name in ("chain", "rotate", "swap_words"):
        yield Case((chunk + 5, 1, 1), in_place=True)
    if large:
        yield Case((5_000_001, 1, 1), blocks=launch["max_blocks"] + 9 if launch["scratch_bytes"] else None)
        if name in FLOAT_DATA or name == "byte_histogram":
            yield from (Case((1 << 28, 1, 1), shift) for shift in (0, 1))
        if name in ("invert", "byte_histogram"):
            yield Case(((1 << 32) + 12345, 1, 1))


class Checker:
    def __init__(self, folder: Path, allocate: Callable[[int], cuda.Buffer], kernel: Callable[[str], Launchable]):
        self.cpu = ctypes.CDLL(str(folder.resolve() / "cpu.so"))
        self.launches = launches(folder / "kernels")
        self.allocate, self.kernel = allocate, kernel
        self.scratch = allocate(max(launch["scratch_bytes"] for launch in self.launches.values()))

    def random(self, size: int, kind: int, seed: int) -> bytearray:
        data = bytearray(size)
        self.cpu.fill(_address(data), ctypes.c_size_t(size), kind, ctypes.c_uint64(seed))
        return data

    def both_results(self, name: str, case: Case, kind: int) -> tuple[bytes, bytearray]:
        """The output's whole allocation, after the device's launch and after the CPU's."""
        launch, (x, y, z) = self.launches[name], case.size
        arrays = [each for each in launch["arguments"] if each["role"] in ("output", "result", "input")]
        data, offsets, pitches = [], [], []
        for seed, array in enumerate(arrays):
            element = array.get("element_bytes", 0)
            row, plane = (x + case.gap) * element, (x + case.gap) * element * (y + case.gap)
            extent = (z - 1) * plane + (y - 1) * row + x * element if math.prod(case.size) else 0
            offsets.append(case.shift * element)
            pitches.append((row, plane) if case.gap else (0, 0))
            margin = 64 if array["role"] != "input" else 0
            own = self.random(extent + array.get("bytes", 0) + margin, kind, seed + x)
            data.append(bytearray(offsets[-1]) + own if case.shift else own)
        owned = [self.allocate(len(each)) for each in data]
        for buffer, each in zip(owned, data, strict=True):
            buffer.write(each)
        order = [0, 0] if case.in_place else range(len(data))

        buffers = [owned[index].part(offsets[index]) for index in order]
        extras = {"pitches": pitches, "parameters": PARAMETERS, "blocks": case.blocks}
        bind(self.kernel(name), launch, buffers, case.size, scratch=self.scratch, **extras)()  # type: ignore[arg-type]
        result = owned[0].read()
        for buffer in owned:
            buffer.free()

        extents = (ctypes.c_size_t * 21)(*case.size, *(each for pair in pitches for each in pair))
        addresses = (ctypes.c_void_p * 9)(*((_address(data[index]).value or 0) + offsets[index] for index in order))
        self.cpu[f"cpu_{name}"](extents, PARAMETERS, addresses)
        return result, data[0]

    def check_all(self, large: bool) -> int:
        """Returns the number of launches."""
        count, wrong = 0, []
        for name in (name for name in self.launches if hasattr(self.cpu, f"cpu_{name}")):
            self.scratch.fill(0)
            for case in cases(name, self.launches[name], large):
                found, expected = self.both_results(name, case, FLOAT_DATA.get(name, BYTES))
                if found != expected:
                    wrong.append(f"'{name}' differs from the CPU on {case}")
                count += 1
        # This sum rounds, so its bits show the order of the additions.
        self.scratch.fill(0)
        case = Case((1 << 26 if large else 50_001, 1, 1))
        if len({self.both_results("sum", replace(case, shift=shift), REAL)[0][:4] for shift in (0, 0, 0, 1)}) != 1:
            wrong.append("'sum' gives different bits from run to run")
        if wrong:
            raise SystemExit("\n".join(wrong))
        return count + 4


def _address(data: bytearray) -> ctypes.c_void_p:
    return ctypes.c_void_p(ctypes.addressof((ctypes.c_char * len(data)).from_buffer(data)))


def prepare(folder: Path, target: str, output: str, *flags: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compile_for(target, SOURCE, folder / output, "-ffp-contract=off", *flags)
    cpu = ["-O1", "-ffp-contract=off", "-shared", "-fPIC", f"-I{toolchain.ROOT}/include"]
    toolchain.run(*toolchain.clang(), *cpu, SOURCE, "-o", folder / "cpu.so")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check entries", description=__doc__)
    parser.add_argument("action", nargs="?", choices=["emulate", "prepare", "run"], default="emulate")
    parser.add_argument("folder", nargs="?", type=Path, default=toolchain.TARGET / "check" / "entries")
    parser.add_argument("--target", choices=TARGETS, default="nvptx", help="whose IR to emulate")
    parser.add_argument("-O", dest="level", default="2")
    parser.add_argument("--small", action="store_true", help="leave out the large sizes, as under compute-sanitizer")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    if arguments.action == "prepare":
        prepare(folder, "nvptx", "kernels.ptx", f"-O{arguments.level}")
    elif arguments.action == "emulate":
        prepare(folder, arguments.target, "kernels.ll", f"-O{arguments.level}", "-emit-llvm")
        module = emulator.Module((folder / "kernels.ll").read_text(), folder / "emulated.so")
        checker = Checker(folder, emulator.allocate, module.kernel)
        print(f"{checker.check_all(large=False)} launches are right on the emulator")
    elif reason := cuda.missing():
        raise SystemExit(f"this needs an NVIDIA GPU: {reason}")
    else:
        with cuda.Device() as device:
            checker = Checker(folder, device.allocate, device.load((folder / "kernels.ptx").read_text()).kernel)
            print(f"{checker.check_all(large=not arguments.small)} launches are right on {device.name}")


if __name__ == "__main__":
    main()
