import os
import shlex
import sys

import lit.formats

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
sys.path.insert(0, os.path.join(ROOT, "scripts"))

from kerfdev import toolchain, vulkan  # noqa: E402

config.name = "kerf"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".cl", ".cu", ".hip", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = str(toolchain.TARGET / f"lit-{toolchain.llvm_major()}")

if not toolchain.PLUGIN.exists():
    lit_config.fatal(f"{toolchain.PLUGIN} is missing; scripts/lit builds it")

config.environment.update({name: os.environ[name] for name in ("CI", "HOME", "LLVM_CONFIG") if name in os.environ})
config.environment.update(
    PATH=os.pathsep.join([toolchain.llvm_config("--bindir"), os.environ["PATH"]]),
    PYTHONPATH=os.path.join(ROOT, "scripts"),
    KERF_PLUGIN=str(toolchain.PLUGIN),
    KERF_TOOLS=str(toolchain.TOOLS),
    CARGO_TARGET_DIR=str(toolchain.TARGET),
)

# `REQUIRES: llvm22` means LLVM 22 or later.
config.available_features.update(f"llvm{major}" for major in range(19, toolchain.llvm_major() + 1))

if (reason := vulkan.missing()) is None:
    config.available_features.add("vulkan")
elif os.environ.get("CI"):
    lit_config.fatal(f"CI runs every test, but {reason}")
else:
    lit_config.note(f"skipping the tests that run on Vulkan: {reason}")

# lit's own `diff` and `cat` overwrite PYTHONPATH for the rest of a test.
python = ["env", f"PYTHONPATH={config.environment['PYTHONPATH']}", sys.executable]

for name, words in [
    ("%opt", toolchain.opt()),
    ("%clang", [*toolchain.clang(), "-I", os.path.join(ROOT, "include")]),
    ("%plugin", [toolchain.PLUGIN]),
    ("%python", python),
    ("%metadata", [*python, os.path.join(ROOT, "lit-tests", "Inputs", "script.py")]),
    ("%root", [ROOT]),
]:
    config.substitutions.append((name, shlex.join(map(str, words))))
