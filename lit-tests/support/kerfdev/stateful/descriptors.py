"""Plays the hardware that promoted code is for: each descriptor becomes a base that offsets are added to."""

import itertools
import re
from collections.abc import Callable

# The host fills `bases`, by slot or by handle.
_RUNTIME = """
@bases = global [64 x ptr] zeroinitializer

define ptr @resolve(i64 %descriptor, i64 %offset) {
  %entry = getelementptr ptr, ptr @bases, i64 %descriptor
  %base = load ptr, ptr %entry
  %address = getelementptr i8, ptr %base, i64 %offset
  ret ptr %address
}
"""
_RESOLVE = "%d = ptrtoint ptr %0 to i64\n%o = zext i32 %1 to i64\n%p = call ptr @resolve(i64 %d, i64 %o)\n"
# By the start of a declared function's name. TYPE is what it loads or stores.
_BODIES = {
    "kerf.buffer.load": _RESOLVE + "%v = load TYPE, ptr %p, align 1\nret TYPE %v",
    "kerf.buffer.store": _RESOLVE + "store TYPE %2, ptr %p, align 1\nret void",
    "kerf.buffer.address": _RESOLVE + "ret ptr %p",
}
_FIRST_SLOT_SPACE = 131072
_fresh = (f"%emulated{number}" for number in itertools.count())


def _bindful(found: re.Match[str]) -> str:
    before, space, offset_pointer, after = found.groups()
    offset, address = next(_fresh), next(_fresh)
    return (
        f"{offset} = ptrtoint ptr {offset_pointer} to i64\n"
        f"{address} = call ptr @resolve(i64 {int(space) - _FIRST_SLOT_SPACE}, i64 {offset})\n"
        f"{before}ptr {address}{after}"
    )


def _fat_offset(found: re.Match[str]) -> str:
    """The register's offset is unsigned, and adding an immediate to it does not wrap: the worse of the two readings."""
    wide = next(_fresh)
    return f"{wide} = zext i32 {found[3]} to i64\n{found[1]}getelementptr i8, ptr {found[2]}, i64 {wide}"


def _define(found: re.Match[str]) -> str:
    result, name, parameters = found.groups()
    body = next((body for prefix, body in _BODIES.items() if name.startswith(prefix)), None)
    if body is None:
        return found[0]
    data = parameters.split(", ")[2] if "store" in name else result.replace("noundef", "")
    return f"define {result} @{name}({parameters}) {{\nentry:\n{body.replace('TYPE', data)}\n}}"


_ACCESS = r"^( +(?:%\S+ = )?(?:load|store|atomicrmw|cmpxchg) .*)"
_EDITS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (_ACCESS + r"ptr addrspace\((131\d+)\) (%\S+|null|inttoptr \(.*?\)\))(,.*)", _bindful),
    (r"(?:tail )?call [^@\n]*@llvm.amdgcn.make.buffer.rsrc\S*\(ptr [^%]*(%[^,]+),.*", r"bitcast ptr \1 to ptr"),
    (r"call i32 @llvm.annotation\S*\(i32 (.*?),.*", r"bitcast i32 \1 to i32"),
    (r'call i32 asm "", "=v,0"\(i32 (.*?)\).*', r"bitcast i32 \1 to i32"),
    (r"^( +%\S+ = )getelementptr i8, ptr addrspace\(7\) (%\S+), i32 (%[\w.]+)", _fat_offset),
    (r"^declare (?:dso_local )?(.*) @([\w.]+)\((.*)\).*", _define),
]


def resolve(ir: str) -> str:
    """The module with plain loads and stores, for the emulator."""
    for pattern, replacement in _EDITS:
        ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
    return ir + _RUNTIME
