"""Runs each operator and intrinsic, at each width, on Vulkan and on the host, and compares the bits.

usage: operations.py FOLDER TYPE...
"""

import itertools
import math
import random
import struct
import sys
from pathlib import Path

from kerfdev import emulator, vulkan
from kerfdev.ranges import Range

SLOT = 16  # Bytes for each operand and result.
FLOATS = {"half": ("<e", 16), "float": ("<f", 32), "double": ("<d", 64)}


def integer_operations(bits):
    """Each is IR that computes %r, of the type T, from %x, %y and %z."""
    amount = f"%n = and T %y, {2 ** int(math.log2(bits)) - 1}\n"
    divisor = "%odd = or T %y, 1\n%n = lshr T %odd, 1\n%d = or T %n, 1\n"
    yield from (f"%r = {op} T %x, %y" for op in ["add", "sub", "mul", "and", "or", "xor"])
    for op in ["shl", "lshr", "ashr"]:
        yield from (f"%r = {op} T %x, {count}" for count in sorted({0, bits // 3, bits - 1}))
    for predicate in ["eq", "ne", "ult", "uge", "slt", "sgt", "sle"]:
        yield f"%c = icmp {predicate} T %x, %y\n%r = select i1 %c, T %z, T %x"
    pairs = ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]
    yield from (f"%r = call T @llvm.{name}(T %x, T %y)" for name in pairs + ["scmp", "ucmp"] * (bits > 1))
    yield from (f"%r = call T @llvm.{name}(T %x, i1 false)" for name in ["abs", "ctlz", "cttz"])
    yield from (f"%r = call T @llvm.{name}(T %x)" for name in ["ctpop", "bitreverse"] + ["bswap"] * (bits % 16 == 0))
    for name in ["uadd", "sadd", "usub", "ssub"] + ["umul", "smul"] * (bits <= 64):
        yield f"""%p = call {{T, i1}} @llvm.{name}.with.overflow(T %x, T %y)
            %v = extractvalue {{T, i1}} %p, 0\n%c = extractvalue {{T, i1}} %p, 1\n%r = select i1 %c, T %z, T %v"""
    for wide in (width for width in (8, 33, 64, 100) if width > bits):
        yield f"%w = sext T %x to i{wide}\n%s = mul i{wide} %w, %w\n%h = lshr i{wide} %s, 3\n%r = trunc i{wide} %h to T"
    if 1 < bits <= 64:
        yield from (f"{amount}%r = {op} T %x, %n" for op in ["shl", "lshr", "ashr"])
        yield from (f"{divisor}%r = {op} T %x, %d" for op in ["udiv", "urem", "sdiv", "srem"])
        yield from (f"%r = call T @llvm.{name}(T %x, T %z, T %y)" for name in ["fshl", "fshr"])
    if 32 <= bits <= 64:
        yield "%h = lshr T %x, 2\n%f = sitofp T %h to float\n%r = fptosi float %f to T"
    if bits <= 48:
        yield from (
            f"%f = {s}itofp T %x to double\n%g = fmul double %f, 0.5\n%r = fpto{s}i double %g to T" for s in "us"
        )


def float_operations(ty):
    for predicate in ["oeq", "one", "olt", "oge", "ord", "uno", "ueq", "une", "ult", "uge"]:
        yield f"%c = fcmp {predicate} T %x, %y\n%r = select i1 %c, T 1.0, T 2.0"
    for classes in [*(1 << bit for bit in range(10)), 3, 0x90, 0x108, 0x1F8, 0x2A6]:
        yield f"%c = call i1 @llvm.is.fpclass(T %x, i32 {classes})\n%r = select i1 %c, T 1.0, T 2.0"
    for name in ["fabs", "floor", "ceil", "trunc", "rint", "round", "roundeven"]:
        yield f"%r = call T @llvm.{name}(T %x)"
    yield from (f"%r = call T @llvm.{name}(T %x, T %y)" for name in ["copysign", "minimum", "maximum"])
    for name in ["minnum", "maxnum"]:  # Adding 0 hides which of two zeros was chosen.
        yield f"%m = call T @llvm.{name}(T %x, T %y)\n%r = fadd T %m, 0.0"
    yield "%square = fmul T %x, %x\n%s = call T @llvm.copysign(T %square, T %y)\n%r = call T @llvm.sqrt(T %s)"
    if ty == "half":
        yield "%n = fmul T %x, 5.0\n%d = fmul T %y, 7.0\n%q = fdiv T %n, %d\n%r = fadd T %q, 1.0"
    else:
        scaled = (
            "%m = call T @llvm.fabs(T %x)\n%c = fcmp olt T %m, 1.0e4\n%f = select i1 %c, T %m, T 3.0\n%b = fmul T %f, "
        )
        for factor, sign in [(2.0**24 + 2, "s"), (2.0**32, "u"), (2.0**50 + 2**49, "u")]:
            yield f"{scaled}{factor}\n%i = fpto{sign}i T %b to i64\n%r = {sign}itofp i64 %i to T"
        yield f"{scaled}16777218.0\n%q = fadd T %b, 0.25\n%r = call T @llvm.trunc(T %q)"
    if ty == "double":
        yield "%q = fmul T %x, 1.1\n%n = fptrunc T %q to float\n%r = fpext float %n to T"
    yield from ["%r = fneg T %x", "%s = fadd T %x, %y\n%r = fsub T %s, %x"]


def operands(ty):
    if ty in FLOATS:
        numbers = [0.0, 0.25, 0.5, 1.0, 1.5, 2.5, 1000.5, 8192.0, math.inf, math.nan]
        values = [struct.pack(FLOATS[ty][0], sign * number) for number in numbers for sign in (1, -1)]
    else:
        bits, generator = int(ty[1:]), random.Random(ty)
        numbers = [0, 1, 2, -1, -2, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 2 ** (bits // 2), 2**64 - 1]
        numbers += [generator.getrandbits(generator.randint(1, bits)) for _ in range(7)]
        values = [(number % 2**bits).to_bytes(SLOT, "little") for number in numbers]
    pairs = enumerate(itertools.product(values, values))
    return [b"".join(v.ljust(SLOT, b"\0") for v in (x, y, values[n % 7])) for n, (x, y) in pairs]


def body(ty, operations):
    """A function of the work-item's number, and the helpers that it calls."""
    is_float = ty in FLOATS
    load = f"load {ty if is_float else 'i128'}, ptr addrspace(1)"
    narrow = f"freeze {ty} %{{0}}.raw" if is_float or ty == "i128" else f"trunc i128 %{{0}}.raw to {ty}"
    helpers, lines = [], []
    for slot, name in enumerate("xyz"):
        lines += [f"%{name}.at = getelementptr [3 x i128], ptr addrspace(1) %in, i64 %item, i64 {slot}"]
        lines += [f"%{name}.raw = {load} %{name}.at, align 16", f"%{name} = {narrow.format(name)}"]
    for n, operation in enumerate(operations):
        helpers += [f"define internal T @op{n}(T %x, T %y, T %z) {{\n{operation}\nret T %r\n}}"]
        lines += [f"%at{n} = getelementptr [{len(operations)} x i128], ptr addrspace(1) %out, i64 %item, i64 {n}"]
        lines += [f"%r{n} = call T @op{n}(T %x, T %y, T %z)", f"store T %r{n}, ptr addrspace(1) %at{n}, align 16"]
    header = "define void @all(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %item) {"
    return "\n".join([*helpers, header, *lines, "ret void\n}\n"]).replace("T", ty)


KERNEL = """
target triple = "spir64"
declare spir_func i64 @_Z13get_global_idj(i32)
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %item = call spir_func i64 @_Z13get_global_idj(i32 0)
  call void @all(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %item)
  ret void
}
"""


def meaning(ty, slot):
    if ty in FLOATS:
        return repr(struct.unpack_from(FLOATS[ty][0], slot)[0])  # All NaNs are alike, and the two zeros are not.
    return hex(int.from_bytes(slot, "little") % 2 ** int(ty[1:]))


def mismatches(host, folder, ty):
    operations, rows = list(float_operations(ty) if ty in FLOATS else integer_operations(int(ty[1:]))), operands(ty)
    folder.mkdir(parents=True, exist_ok=True)
    ir = KERNEL + body(ty, operations)
    (folder / "device.ll").write_text(ir)
    data, size = b"".join(rows), SLOT * len(operations) * len(rows)
    out = emulator.upload(bytes(size))
    module = emulator.Module(ir, folder / "host.so", opencl=True)
    module.launch("k", Range.of([len(rows)], [1]), [out, emulator.upload(data)])
    expected = out.read()
    layout = vulkan.lower(folder / "device.ll", folder)
    actual = host.launch(layout, "k", [vulkan.Buffer(bytes(size)), vulkan.Buffer(data)], [len(rows)]).buffers[0]
    wrong = {}
    for n, (row, operation) in enumerate(itertools.product(rows, operations)):
        want, got = (meaning(ty, result[SLOT * n : SLOT * (n + 1)]) for result in (expected, actual))
        if want != got:
            x, y = meaning(ty, row[:SLOT]), meaning(ty, row[SLOT : 2 * SLOT])
            wrong[operation] = f"{ty}: {operation!r} of {x} and {y} gives {got}, not {want}"
    return list(wrong.values())


def main(folder, *types):
    with vulkan.Host() as host:
        wrong = [line for ty in types for line in mismatches(host, Path(folder).resolve() / ty, ty)]
    print(*wrong, f"{len(types)} types, {len(wrong)} operations wrong", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
