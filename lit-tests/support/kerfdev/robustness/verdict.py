"""Runs one pipeline on one module, and judges what came of it."""

import enum
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from kerfdev import toolchain

MOST_KIBIBYTES = 4 << 20


class Verdict(enum.Enum):
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    REFUSED = "refused"
    FAULT = "faults"


@dataclass(frozen=True)
class Case:
    origin: str
    module: str  # As opt prints it.
    passes: str
    flags: tuple[str, ...] = ()
    stack_kibibytes: int = 8192
    seconds: int = 60  # Of processor time, so that a busy machine does not look like a hang.


@dataclass(frozen=True)
class Outcome:
    status: int
    module: str
    messages: str = field(compare=False)  # A printer prints on every run.
    files: dict[str, bytes]


def run_opt(case: Case, passes: str, with_kerf: bool = True) -> Outcome:
    """opt verifies the module before and after. Files are written in a folder of their own."""
    limits = f"ulimit -c 0; ulimit -t {case.seconds}; ulimit -v {MOST_KIBIBYTES}; ulimit -s {case.stack_kibibytes}"
    opt = toolchain.opt() if with_kerf else [toolchain.llvm_tool("opt")]
    command = ["sh", "-c", f'{limits}; exec "$@"', "sh", *opt, *case.flags, f"-passes={passes}", "-S"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [*command, "--disable-symbolication"],
            input=case.module,
            capture_output=True,
            encoding="latin-1",
            cwd=folder,
        )
        files = {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
    return Outcome(done.returncode, done.stdout, done.stderr, files)


def normalized(module: str) -> str | None:
    """The module as opt prints it, or None if LLVM itself rejects it."""
    outcome = run_opt(Case("", module, ""), "verify")
    return outcome.module if outcome.status == 0 else None


def judge(case: Case) -> tuple[Verdict, str]:
    """Also returns the error or the fault."""
    once = run_opt(case, case.passes)
    if once.status != 0:
        is_clear = once.status == 1 and re.search(r"^error: .*kerf-[\w-]+>?: \S", once.messages, re.MULTILINE)
        if (is_clear and "internal error" not in once.messages) or _llvm_refuses_alike(case, once):
            return Verdict.REFUSED, once.messages
        return Verdict.FAULT, f"opt ended with {once.status}: {once.messages}"
    if _essence(once.module) == _essence(case.module) and not once.files:
        return Verdict.UNCHANGED, ""
    # Another process that runs the passes twice checks two things at once. A step of kerf-vulkan is no lowering by
    # itself: only the last marks a kernel as done.
    twice = run_opt(case, case.passes if case.passes.startswith("kerf-vulkan-") else f"{case.passes},{case.passes}")
    # The report that comes with `apply` lists the variables that it replaces.
    if twice == once or ("apply" in case.passes and twice.module == once.module):
        return Verdict.CHANGED, ""
    if run_opt(case, case.passes) != once:
        return Verdict.FAULT, "two runs gave different bytes"
    differing = [name for name in once.files if twice.files.get(name) != once.files[name]]
    return Verdict.FAULT, f"a second run changed {differing or 'the module'}: {twice.messages}"


def _llvm_refuses_alike(case: Case, outcome: Outcome) -> bool:
    """Whether `opt -O2` without kerf ends with the same error, as it does for a back end's malformed attribute."""
    if outcome.status != 1:
        return False
    stock = run_opt(Case("", case.module, ""), "default<O2>", with_kerf=False)
    return stock.status == 1 and stock.messages.splitlines()[-1:] == outcome.messages.splitlines()[-1:]


def _essence(module: str) -> str:
    """Neither the module's name nor the order of a block's predecessors is kept in text."""
    return re.sub(r"; (ModuleID|preds) = .*", "", module)
