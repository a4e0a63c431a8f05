"""Prints a kernel that calls every overloaded function that the preprocessed header on standard input declares."""

import re
import sys

declarations = (
    re.sub(r"__attribute__\s*\(\(.*?\)\)+", "", it) for it in sys.stdin.read().split(";") if "overloadable" in it
)
names = sorted({re.search(r"(\w+)\s*\(", declaration)[1] for declaration in declarations})
assert len(names) > 1000, names
symbols = [f"@_Z{len(name)}{name}v()" for name in names]
print('target triple = "spir64"', *(f"declare void {symbol}" for symbol in symbols), sep="\n")
print("define spir_kernel void @k() {", *(f"call void {symbol}" for symbol in symbols), "ret void }", sep="\n")
