"""Static costs of kernels on AMD GPUs, as llc reports them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from kerfdev.corpus import Program
from kerfdev.toolchain import clang, llvm_tool, opt, run

CHIPS = ("gfx90a", "gfx942", "gfx1100")
LIBCLC = Path(os.environ.get("KERF_LIBCLC", "/usr/lib/clc")) / "amdgcn-amd-amdhsa.bc"

# Waits, padding and scheduling hints do no work.
_NOT_COUNTED = ("s_waitcnt", "s_wait_", "s_nop", "s_delay_alu", "s_clause", "s_code_end", "s_set_inst_prefetch")
_KERNEL = re.compile(
    r"^([\w.$]+):[^\n]*; @\1\n(.*?)^\.Lfunc_end.*?^; (Kernel|Function) info:(.*?)(?=^\t\.)", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Cost:
    vgprs: int
    instructions: int
    occupancy: int


def compile_for(program: Program, chip: str, out: Path) -> None:
    """Optimised IR with the library linked in and the work-item functions lowered, but no promise given."""
    target = ["-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-O2"]
    library = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(LIBCLC), "-mllvm", "-kerf-passes=kerf-amdgpu"]
    quiet = ["-w", "-Wno-incompatible-pointer-types"]
    run(*clang(), *target, *library, *quiet, *program.options, "-c", "-emit-llvm", program.source, "-o", out)


def assemble(bitcode: Path, passes: str | None = None) -> str:
    if passes is None:
        return run(llvm_tool("llc"), "-O2", bitcode, "-o", "-")
    return run(llvm_tool("llc"), "-O2", "-o", "-", stdin=run(*opt(), f"-passes={passes}", "-S", bitcode))


def costs(assembly: str) -> dict[str, Cost]:
    """By kernel. One that calls a function of unknown cost has no figures, and is left out."""
    found = {}
    for name, body, kind, info in _KERNEL.findall(assembly):
        figures = dict(re.findall(r"^; (TotalNumVgprs|NumVgprs|Occupancy): (\d+)$", info, re.MULTILINE))
        if kind == "Kernel" and "Occupancy" in figures:
            mnemonics = re.findall(r"^\t([a-z]\w+)", body, re.MULTILINE)
            instructions = sum(not mnemonic.startswith(_NOT_COUNTED) for mnemonic in mnemonics)
            vgprs = int(figures.get("TotalNumVgprs") or figures["NumVgprs"])
            found[name] = Cost(vgprs, instructions, int(figures["Occupancy"]))
    return found
