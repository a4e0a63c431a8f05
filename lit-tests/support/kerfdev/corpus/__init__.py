"""Third-party OpenCL C programs, from Debian packages that `scripts/setup test` unpacks.

for program, bitcode in corpus.compiled("gegl", "spir64"):
    run(*opt(), "-passes=...", bitcode)
"""

import hashlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kerfdev import piglit
from kerfdev.toolchain import TOOLS, ToolError, llvm_config, llvm_tool

CORPUS = TOOLS / "corpus"
PIGLIT_SUITES = ("piglit", "piglit-generated")
APPLICATION_SUITES = ("gegl", "silx", "pyfai", "pocl")
SUITES = PIGLIT_SUITES + APPLICATION_SUITES
IMAGE_SUITES = ("darktable",)  # Nearly every kernel takes images, which only kerf-vulkan has to do with.

# silx and pyFAI define these at run time, from the size of the data.
_SIZES = {"NIMAGE": 65536, "NBINS": 1000, "BINS": 1000, "NLUT": 16, "WORKGROUP_SIZE": 64, "SIZE": 65536}
_SETTINGS = {"POS_SIZE": 524288, "EPS": "1e-7f", "ON_CPU": 0, "NB_COLOR": 1, "IMAGE_WIDTH": 256}
_TYPES = {"DTYPE": "float", "IDX_DTYPE": "int", "IMAGE_DIMS": 2, "FILTER_DIMS": 2, "DONT_USE_TEXTURES": 1}

# They also join files into one program. These are the files that must come before each.
_DOUBLEWORD = "silx/doubleword.cl"
_PRELUDES = {
    "silx/medfilt.cl": "silx/bitonic.cl",
    "silx/statistics.cl": _DOUBLEWORD,
    "pyfai/ocl_azim_CSR.cl": _DOUBLEWORD,
    "pyfai/ocl_azim_LUT.cl": _DOUBLEWORD,
    "pyfai/ocl_histo.cl": _DOUBLEWORD,
    "pyfai/separate.cl": _DOUBLEWORD,
    "pyfai/sigma_clip.cl": _DOUBLEWORD,
}


class Rejected(ToolError):
    """clang does not accept the program; the message is its error output."""


@dataclass(frozen=True)
class Program:
    suite: str
    name: str  # The path within the suite.
    source: Path  # What clang compiles. For a piglit `.program_test` this is another file than `path`.
    options: tuple[str, ...]

    @property
    def path(self) -> Path:
        return CORPUS / self.suite / self.name

    def __str__(self) -> str:
        return f"{self.suite}/{self.name}"


def programs(suite: str) -> list[Program]:
    """Every program of one of SUITES, in order of name, including those that clang rejects."""
    folder = CORPUS / suite
    if not folder.is_dir():
        raise ToolError(f"{folder} is missing: run scripts/setup test")
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".cl", ".program_test"))
    return [program(suite, str(path.relative_to(folder))) for path in paths]


def program(suite: str, name: str) -> Program:
    path = CORPUS / suite / name
    if suite in PIGLIT_SUITES:
        config = piglit.parse_config(path)
        return Program(suite, name, config.source, config.clang_options)
    options = ["-cl-std=CL1.2"]
    if suite in ("silx", "pyfai"):
        options += [f"-I{CORPUS / 'include'}"]
        options += [f"-D{macro}={value}" for macro, value in (_SIZES | _SETTINGS | _TYPES).items()]
    if prelude := _PRELUDES.get(f"{suite}/{name}"):
        options += ["-include", str(CORPUS / prelude)]
    return Program(suite, name, path, tuple(options))


def compile_ir(program: Program, triple: str, flags: Sequence[str] = ("-O2",)) -> Path:
    """Returns a bitcode file, which is cached and so must not be changed, or raises Rejected."""
    arguments = ["-x", "cl", "-target", triple, "-w", *program.options, *flags, "-c", "-emit-llvm", str(program.source)]
    if triple.startswith(("amdgcn", "nvptx")):
        arguments.append("-nogpulib")
    # Checkouts may share the tools folder through a link.
    identity = "\0".join([llvm_config("--version"), *arguments]).replace(str(CORPUS), "")
    key = hashlib.sha256(identity.encode() + program.source.read_bytes()).hexdigest()[:16]
    bitcode = TOOLS / "corpus-cache" / f"{Path(program.name).stem}-{key}.bc"
    if not bitcode.exists():
        bitcode.parent.mkdir(exist_ok=True)
        partial = bitcode.with_suffix(f".{os.getpid()}")
        # The corpus predates clang 22, which made this warning an error.
        command = [llvm_tool("clang"), "-Wno-incompatible-pointer-types", *arguments, "-o", partial]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode != 0:
            raise Rejected(done.stderr)
        partial.rename(bitcode)
    return bitcode


def compiled(suite: str, triple: str, flags: Sequence[str] = ("-O2",)) -> Iterator[tuple[Program, Path]]:
    """Each program of a suite that clang accepts, with its bitcode."""
    for each in programs(suite):
        try:
            yield each, compile_ir(each, triple, flags)
        except Rejected:
            continue
