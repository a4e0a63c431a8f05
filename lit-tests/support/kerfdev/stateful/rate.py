"""Counts stateful and stateless accesses in textual IR, by one rule for kerf's output and for Intel's."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kerfdev.corpus import Program
from kerfdev.toolchain import opt, run

_NAME = r'[%@](?:[-\w.$]+|"[^"]*")'
_FUNCTION = re.compile(rf"^define ([^\n]*?)({_NAME})\(([^\n]*)\n(.*?)^}}", re.MULTILINE | re.DOTALL)
_POINTER = re.compile(rf"addrspace\((\d+)\)\*?(?: (?:[a-z_]+(?:\([^)]*\))?|\d+))*? ({_NAME}|null|\w+ [a-z ]*\(.*)")
_DEVICE_SPACES = (1, 2, 4)
_FIRST_STATEFUL_SPACE = 65536
# Intel's compiler reaches tables and private arrays through arguments of these names.
_NOT_BUFFERS = re.compile(r"@.*|%(constBase|globalBase|privateBase|printfBuffer)\d*")
_NO_ACCESS = re.compile(r"@(llvm\.(lifetime|assume|invariant|.*annotation)|kerf\.buffer\.address|_Z8prefetch|printf)")


@dataclass
class Count:
    stateful: int = 0
    stateless: list[str] = field(default_factory=list)

    def add(self, other: "Count") -> None:
        self.stateful += other.stateful
        self.stateless += other.stateless

    @property
    def total(self) -> int:
        return self.stateful + len(self.stateless)

    @property
    def percent(self) -> float:
        return 100 * self.stateful / max(1, self.total)


class _Function:
    def __init__(self, header: str, parameters: str, body: str) -> None:
        self.is_kernel = "spir_kernel" in header
        self.buffers = {name for space, name in _POINTER.findall(parameters) if int(space) in _DEVICE_SPACES}
        self.lines = body.splitlines()
        self.definitions = dict(re.findall(rf"^ +({_NAME}) = (.*)", body, re.MULTILINE))

    def is_own_memory(self, address: str) -> bool:
        """Whether an address comes from a table, or from private or local memory, and from no buffer argument."""
        pending, seen, found = re.findall(_NAME, address), set(), False
        while pending:
            name = pending.pop()
            definition = self.definitions.get(name, "")
            if name in seen:
                continue
            seen.add(name)
            if _NOT_BUFFERS.fullmatch(name) or re.match(r"alloca|addrspacecast ptr (addrspace\(3\) )?%", definition):
                found = True
            elif name in self.buffers:
                return False
            elif not definition.startswith("load") and ("call " not in definition or "GenISA" in definition):
                pending += [operand for operand in re.findall(_NAME, definition) if "@llvm." not in operand]
        return found

    def callees(self) -> Iterator[str]:
        return (found[1] for line in self.lines if (found := re.search(rf"\bcall .*?(?=@)({_NAME})\(", line)))


def _addresses(line: str, defined: dict[str, _Function]) -> list[tuple[str, str]]:
    """A call of a declared function counts once for each pointer, except that Intel's atomics name theirs twice."""
    pointers = _POINTER.findall(line)
    if re.match(rf" +({_NAME} = )?(load|atomicrmw|cmpxchg) ", line):
        return pointers[:1]
    if line.lstrip().startswith("store "):
        return [] if re.search(r", (ptr|[^,]*[^)]\*) [%@]", line) else pointers[-1:]
    callee = re.search(rf"\bcall .*?(?=@)({_NAME})\(", line)
    if not callee or callee[1] in defined or _NO_ACCESS.match(callee[1]):
        return []
    pointers = _POINTER.findall(line[callee.end() :])
    return pointers[:1] if "GenISA" in callee[1] else pointers


def count(ir: str) -> Count:
    """Over the kernels and the functions that they call."""
    functions = {name: _Function(header, *rest) for header, name, *rest in _FUNCTION.findall(ir)}
    reached = [name for name, function in functions.items() if function.is_kernel]
    result = Count()
    for name in reached:
        function = functions[name]
        reached += [callee for callee in set(function.callees()) if callee in functions and callee not in reached]
        for line in function.lines:
            for space, address in _addresses(line, functions):
                if int(space) >= _FIRST_STATEFUL_SPACE:
                    result.stateful += 1
                elif int(space) in _DEVICE_SPACES and not function.is_own_memory(address):
                    result.stateless.append(f"{name}: {line.strip()}")
    return result


def of_kerf(bitcode: Path, options: str) -> Count:
    return count(run(*opt(), f"-passes=kerf-stateful<{options}>", "-S", bitcode))


def of_intel(program: Program) -> Count:
    """With ocloc's defaults, which are an optional buffer offset and no atomics. Raises ToolError if it refuses."""
    with tempfile.TemporaryDirectory() as folder:
        # ocloc knows no -include.
        options = " ".join(program.options)
        preludes = re.findall(r"-include (\S+)", options)
        source = Path(folder) / "program.cl"
        source.write_text("".join(f'#include "{path}"\n' for path in [*preludes, program.source]))
        dump = ["env", f"--chdir={folder}", "IGC_ShaderDumpEnable=1", "IGC_DumpToCustomDir=dump"]
        options = re.sub(r"-include \S+", "", options)
        run(*dump, "ocloc", "compile", "-file", source, "-device", "skl", "-options", options)
        return count("\n".join(path.read_text() for path in Path(folder).glob("dump/*_codegen.ll")))
