import os
import shlex
import sys
from pathlib import Path

import lit.formats

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SUPPORT = os.path.join(ROOT, "lit-tests", "support")
sys.path.insert(0, SUPPORT)

from kerfdev import toolchain, vulkan  # noqa: E402

config.name = "kerf"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".cl", ".cu", ".hip", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = str(toolchain.TARGET / f"lit-{toolchain.llvm_major()}")

if not toolchain.PLUGIN.exists():
    lit_config.fatal(f"{toolchain.PLUGIN} is missing; scripts/lit builds it")

inherited = (
    "CI",
    "HOME",
    "LLVM_CONFIG",
    "KERF_LIBCLC",
    "KERF_VULKAN_FORM",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
)
config.environment.update({name: os.environ[name] for name in inherited if name in os.environ})
# conda-forge keeps FileCheck and its kin in libexec.
llvm_folders = [toolchain.llvm_config("--bindir"), os.path.join(toolchain.llvm_config("--prefix"), "libexec", "llvm")]
config.environment.update(
    PATH=os.pathsep.join([*llvm_folders, os.environ["PATH"]]),
    PYTHONPATH=os.pathsep.join([SUPPORT, os.path.join(ROOT, "scripts")]),
    KERF_PLUGIN=str(toolchain.PLUGIN),
    KERF_TOOLS=str(toolchain.TOOLS),
    CARGO_TARGET_DIR=str(toolchain.TARGET),
)

# Debian's versions of libomp-dev exclude each other, but the one that is installed serves every clang.
openmp_header = next(Path("/usr/lib").glob("llvm-*/lib/clang/*/include/omp.h"), None)
if openmp_header and not any(Path(toolchain.llvm_config("--libdir")).glob("clang/*/include/omp.h")):
    borrowed = Path(config.test_exec_root, "include")
    borrowed.mkdir(parents=True, exist_ok=True)
    (borrowed / "omp.h").write_bytes(openmp_header.read_bytes())
    config.environment["CPATH"] = str(borrowed)

# `REQUIRES: llvm22` means LLVM 22 or later.
config.available_features.update(f"llvm{major}" for major in range(19, toolchain.llvm_major() + 1))

linkers = {major: Path(f"/usr/lib/llvm-{major}/bin/ld.lld") for major in range(19, 23)}
if others := [lld.parent for major, lld in linkers.items() if major != toolchain.llvm_major() and lld.exists()]:
    config.available_features.add("other-llvm")
    config.substitutions.append(("%other-llvm", str(others[0])))

if os.environ.get("KERF_LIBCLC") != "none":
    config.available_features.add("libclc")

if Path(ROOT, ".git").exists():
    config.available_features.add("git-checkout")

if "llvm22" not in config.available_features:
    lit_config.note("skipping the tests of kerf-vulkan, which needs LLVM 22")
elif (reason := vulkan.missing()) is None:
    config.available_features.add("vulkan")
elif os.environ.get("CI"):
    lit_config.fatal(f"CI runs every test, but {reason}")
else:
    lit_config.note(f"skipping the tests that run on Vulkan: {reason}")

# They stay off PATH, where clang would take them for a CUDA installation.
nvidia_tools = [next(toolchain.TOOLS.glob(f"venv/lib/*/*/nvidia/*/bin/{name}"), None) for name in ("ptxas", "nvdisasm")]
if all(nvidia_tools):
    config.available_features.add("ptxas")
    config.substitutions.extend((f"%{tool.name}", shlex.quote(str(tool))) for tool in nvidia_tools)
elif os.environ.get("CI"):
    lit_config.fatal("CI runs every test, but ptxas or nvdisasm is missing; run scripts/setup")
else:
    lit_config.note("skipping the tests of NVIDIA's machine code, which need the ptxas that scripts/setup installs")

if (toolchain.CUDA / "include" / "cuda.h").exists():
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%with-cuda", shlex.join(toolchain.cuda_flags())))
    config.substitutions.append(("%emulated", "%python -m kerfdev.emulator.program"))
    config.substitutions.append(("%toolkit", shlex.quote(str(toolchain.CUDA))))
elif os.environ.get("CI"):
    lit_config.fatal("CI runs every test, but the CUDA toolkit is missing; run scripts/setup test")
else:
    lit_config.note("skipping the tests that need the CUDA toolkit, which scripts/setup test installs")

if ((rocm := toolchain.CUDA.with_name("hip")) / "include" / "hip").exists():
    config.available_features.add("hip-headers")
    config.substitutions.append(("%rocm", shlex.quote(str(rocm))))
elif os.environ.get("CI"):
    lit_config.fatal("CI runs every test, but HIP's headers are missing; run scripts/setup test")
else:
    lit_config.note("skipping the tests that need HIP's headers, which scripts/setup test installs")

# lit's own `diff` and `cat` overwrite PYTHONPATH for the rest of a test.
python = ["env", f"PYTHONPATH={config.environment['PYTHONPATH']}", sys.executable]

for name, words in [
    ("%opt", toolchain.opt()),
    ("%clang", [*toolchain.clang(), "-I", os.path.join(ROOT, "include")]),
    ("%clspv", [toolchain.PLUGIN.with_name("kerf-clspv")]),
    ("%plugin", [toolchain.PLUGIN]),
    ("%python", python),
    ("%metadata", [*python, "-m", "kerfdev.script_metadata"]),
    ("%root", [ROOT]),
]:
    config.substitutions.append((name, shlex.join(map(str, words))))
