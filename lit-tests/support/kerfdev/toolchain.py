"""Where the checkout, the plugin and LLVM's tools are, and how to run them."""

import functools
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
TOOLS = Path(os.environ.get("KERF_TOOLS", TARGET / "tools"))
PLUGIN = Path(os.environ.get("KERF_PLUGIN", TARGET / "release" / "libkerf.so"))
CUDA = TOOLS / "cuda"

Argument = str | Path


class ToolError(Exception):
    """A command failed; the message has its command line and its error output."""


def run(*command: Argument, stdin: str | None = None, timeout: float | None = None) -> str:
    """Runs a command and returns its standard output."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace", timeout=timeout)
    if done.returncode != 0:
        raise ToolError(f"{shlex.join(words)} exited with {done.returncode}\n{done.stderr}")
    return done.stdout


@functools.cache
def llvm_config(query: str) -> str:
    """Asks the LLVM that the plugin is built for."""
    program = run(ROOT / "scripts" / "llvm-plugin-adapter" / "find-llvm-config").strip()
    return run(program, query).strip()


def llvm_major() -> int:
    return int(llvm_config("--version").split(".")[0])


def llvm_tool(name: str) -> Path:
    return Path(llvm_config("--bindir")) / name


def opt() -> list[Argument]:
    """The start of a command line for opt with kerf loaded."""
    return [llvm_tool("opt"), f"-load-pass-plugin={PLUGIN}"]


def clang() -> list[Argument]:
    """The start of a command line for clang with kerf loaded."""
    # Before LLVM 22, clang parses -mllvm flags before it loads pass plugins.
    early = [f"-fplugin={PLUGIN}"] if llvm_major() < 22 else []
    return [llvm_tool("clang"), f"-fpass-plugin={PLUGIN}", *early]


def cuda_flags() -> list[str]:
    """What clang needs to use the CUDA toolkit that scripts/setup installs."""
    return [f"--cuda-path={CUDA}", "--cuda-gpu-arch=sm_90", "-Wno-unknown-cuda-version"]
