"""Measures the error of each math function in element kernels on a GPU, emulated or real."""

import argparse
import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kerfdev import cuda, emulator, toolchain
from kerfdev.entries.launch import TARGETS, bind, compile_for, launches

SOURCES = Path(__file__).parent


def prepare(folder: Path, target: str, output: str, *flags: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compile_for(target, SOURCES / "kernels.c", folder / output, "-O2", *flags)
    toolchain.run(*toolchain.clang(), "-O2", "-shared", "-fPIC", SOURCES / "judge.c", "-lm", "-o", folder / "judge.so")


def check_all(folder: Path, samples: int, allocate: Callable[[int], Any], kernel: Callable[[str], Any]) -> None:
    judge, described = ctypes.CDLL(str(folder.resolve() / "judge.so")), launches(folder / "kernels.json")
    judge.function_name.restype = ctypes.c_char_p
    buffers, count, wrong = [allocate(8 * samples) for _ in range(3)], ctypes.c_size_t(samples), 0
    for which in range(judge.function_count()):
        name = f"call_{judge.function_name(which).decode()}"
        x, y = (ctypes.create_string_buffer(8 * samples) for _ in range(2))
        judge.make_arguments(which, count, x, y)
        buffers[1].write(x.raw)
        buffers[2].write(y.raw)
        bind(kernel(name), described[name], buffers, (samples,), scratch=buffers[0])()
        wrong += not judge.is_within_bound(which, count, x, y, bytes(buffers[0].read()))
    print(f"{judge.function_count()} functions, {wrong} wrong")
    raise SystemExit(wrong != 0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check math", description=__doc__)
    parser.add_argument("action", nargs="?", choices=["emulate", "prepare", "run"], default="emulate")
    parser.add_argument("folder", nargs="?", type=Path, default=toolchain.TARGET / "check" / "math")
    parser.add_argument("--target", choices=TARGETS, default="nvptx", help="whose IR to emulate")
    parser.add_argument("--samples", type=int, default=1_000_000, help="for each function")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    if arguments.action == "prepare":
        prepare(folder, "nvptx", "kernels.ptx")
    elif arguments.action == "emulate":
        prepare(folder, arguments.target, "kernels.ll", "-emit-llvm")
        module = emulator.Module((folder / "kernels.ll").read_text(), folder / "emulated.so")
        check_all(folder, arguments.samples, emulator.allocate, module.kernel)
    elif reason := cuda.missing():
        raise SystemExit(f"this needs an NVIDIA GPU: {reason}")
    else:
        with cuda.Device() as device:
            check_all(
                folder, arguments.samples, device.allocate, device.load((folder / "kernels.ptx").read_text()).kernel
            )


if __name__ == "__main__":
    main()
