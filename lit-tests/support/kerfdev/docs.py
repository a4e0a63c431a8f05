"""Runs the commands that the manual shows: python3 -m kerfdev.docs [PAGE...]

The words after a code block's opening fence say what happens to it:

    sh              run by bash, which stops at the first command that fails
    LANG file=NAME  saved as NAME, for the blocks after it
    LANG output     each line must be among what the last `sh` block printed, in order; `...` stands for any text

Other blocks, such as `console`, are only shown. The blocks of a page share one shell and one scratch folder, which
looks like the checkout's root.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from kerfdev import toolchain
from kerfdev.vulkan import tools

FENCED = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    line: int
    words: list[str]
    text: str


def read_blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(text.count("\n", 0, found.start()) + 1, found[3].split(), textwrap.dedent(found[4]))
        for found in FENCED.finditer(text)
    ]


def imitate_checkout(root: Path) -> None:
    for name in ("docs", "include", "lit-tests", "scripts", "Cargo.toml"):
        (root / name).symlink_to(toolchain.ROOT / name)
    shutil.copytree(toolchain.ROOT / "examples", root / "examples", ignore=shutil.ignore_patterns("target"))
    (root / "target/release").mkdir(parents=True)
    (root / "target/release/libkerf.so").symlink_to(toolchain.PLUGIN.resolve())
    (root / "target/tools").symlink_to(toolchain.TOOLS)


def script_of(blocks: list[Block], logs: Path) -> str:
    """Each `sh` block prints to a file in `logs`, named by the block's line."""
    script = ""
    for block in blocks:
        for name in (word.removeprefix("file=") for word in block.words if word.startswith("file=")):
            script += f"printf %s {shlex.quote(block.text)} >{shlex.quote(name)}\n"
        if block.words == ["sh"]:
            script += f"{{\n{block.text}}} >{shlex.quote(str(logs / str(block.line)))} 2>&1\n"
    return script


def first_missing_line(expected: str, printed: str) -> str | None:
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in expected.splitlines():
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        if line.strip() not in ("", "...") and not any(re.fullmatch(pattern, candidate) for candidate in remaining):
            return line
    return None


def problem_of(blocks: list[Block], scratch: Path) -> str | None:
    root, logs = scratch / "kerf", scratch / "logs"
    root.mkdir()
    logs.mkdir()
    imitate_checkout(root)
    path = os.pathsep.join(
        [toolchain.llvm_config("--bindir"), str(toolchain.PLUGIN.resolve().parent), os.environ["PATH"]]
    )
    (scratch / "script").write_text(script_of(blocks, logs))
    environment = {**os.environ, "PATH": path, "KERF_PLUGIN": str(toolchain.PLUGIN.resolve())}
    environment["CUDA_PATH"] = str(toolchain.CUDA)
    if driver := tools.lavapipe():
        environment["VK_DRIVER_FILES"] = str(driver)
    status = subprocess.call(
        ["bash", "-euo", "pipefail", scratch / "script"],
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
    )
    printed = {int(log.name): log.read_text(errors="replace") for log in logs.iterdir()}
    if status != 0:
        last = max(printed, default=1)
        return f"{last}: exit status {status}\n{printed.get(last, '')}"
    latest = ""
    for block in blocks:
        latest = printed.get(block.line, latest)
        if "output" in block.words[1:] and (line := first_missing_line(block.text, latest)):
            return f"{block.line}: '{line}' is not in the output:\n{latest}"
    return None


def main() -> None:
    manual = [toolchain.ROOT / "README.md", *sorted((toolchain.ROOT / "docs").glob("*.md"))]
    failed = False
    for page in map(Path, sys.argv[1:] or manual):
        blocks = read_blocks(page)
        with tempfile.TemporaryDirectory() as scratch:
            problem = problem_of(blocks, Path(scratch))
        count = sum(block.words == ["sh"] for block in blocks)
        print(f"{page}:{problem}" if problem else f"{page}: {count} blocks ran")
        failed |= problem is not None
    sys.exit(failed)


if __name__ == "__main__":
    main()
