"""Prints a kernel that calls every function that the IR on standard input defines, and only declares them."""

import re
import sys

module = sys.stdin.read()
types = re.findall(r"^%.* = type .*", module, re.MULTILINE)
heads = re.findall(r"^define dso_local (.*\)) #\d+ .*\{$", module, re.MULTILINE)
assert len(heads) > 10000, heads
calls = (re.sub(r"%\d+", "poison", head) for head in heads)
print('target triple = "spir64"', *types, *(f"declare {head}" for head in heads), sep="\n")
print("define spir_kernel void @k() {", *(f"call {call}" for call in calls), "ret void }", sep="\n")
