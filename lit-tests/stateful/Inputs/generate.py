"""Prints a kernel too large to write out: generate.py SHAPE SIZE."""

import sys

POINTER = "ptr addrspace(1)"


def many_buffers(count):
    """One store to each buffer, and a loop over the last."""
    parameters = ", ".join(f"{POINTER} align 4 %b{n}" for n in range(count))
    yield f"define spir_kernel void @k({parameters}, i1 %c) {{"
    yield from (f"store i32 {n}, {POINTER} %b{n}" for n in range(count))
    yield f"store i32 -1, {POINTER} %b0\nbr label %loop"
    yield f"loop:\nstore i32 -2, {POINTER} %b{count - 1}\nbr i1 %c, label %loop, label %done\ndone:"


def many_origins(count):
    parameters = ", ".join(f"{POINTER} align 4 %b{n}" for n in range(count))
    yield f"define spir_kernel void @k({POINTER} align 4 %p0, {parameters}, i1 %c) {{"
    yield from (f"%p{n + 1} = select i1 %c, {POINTER} %p{n}, {POINTER} %b{n}" for n in range(count))
    yield f"store i32 1, {POINTER} %p{count}"


def chain(length):
    """GEPs, selects and phis in one chain, with an access at each link."""
    yield f"define spir_kernel void @k({POINTER} align 4 %p0, i16 %short, i1 %c) {{"
    yield "%i = zext i16 %short to i64\nbr label %b0\nb0:"
    for n in range(length):
        yield f"%g{n} = getelementptr inbounds i8, {POINTER} %p{n}, i64 %i"
        yield f"%s{n} = select i1 %c, {POINTER} %g{n}, {POINTER} %p{n}"
        yield f"store i8 1, {POINTER} %s{n}\nbr label %b{n + 1}\nb{n + 1}:"
        yield f"%p{n + 1} = phi {POINTER} [ %s{n}, %b{n} ]"


shape = {shape.__name__: shape for shape in (many_buffers, many_origins, chain)}[sys.argv[1]]
print('target triple = "spir64"', *shape(int(sys.argv[2])), "ret void\n}", sep="\n")
