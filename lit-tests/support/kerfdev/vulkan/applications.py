"""Compiles and validates every kernel of some suites of the corpus, and says why any is refused."""

import argparse
import re
from pathlib import Path

from kerfdev import corpus, vulkan
from kerfdev.toolchain import TARGET, ToolError, llvm_tool, run


def compile_program(bitcode: Path, folder: Path) -> tuple[int, list[str]]:
    """Returns the number of valid kernels, and the errors of the others."""
    names = re.findall(r"^define .*spir_kernel void @(\w+)", run(llvm_tool("llvm-dis"), bitcode, "-o", "-"), re.M)
    errors = []
    while names:
        try:
            vulkan.lower(bitcode, folder, [f"kernels={'+'.join(names)}"])
            break
        except ToolError as failure:
            refusal = re.search(r"kernel '(\w+)': .*", str(failure))
            if not refusal:
                raise
            names.remove(refusal[1])
            errors.append(refusal[0])
    return len(names), errors


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check applications", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=TARGET / "check" / "applications")
    parser.add_argument("suites", nargs="*", default=corpus.APPLICATION_SUITES + corpus.IMAGE_SUITES)
    parser.add_argument("-O", dest="level", default="2")
    arguments = parser.parse_intermixed_args()
    for suite in arguments.suites:
        valid = refused = 0
        for program, bitcode in corpus.compiled(suite, "spir64", [f"-O{arguments.level}"]):
            count, errors = compile_program(bitcode, arguments.folder / suite / program.name)
            print(*(f"{program}: {error}\n" for error in errors), sep="", end="", flush=True)
            valid, refused = valid + count, refused + len(errors)
        print(f"{suite}: {valid} valid, {refused} refused", flush=True)


if __name__ == "__main__":
    main()
