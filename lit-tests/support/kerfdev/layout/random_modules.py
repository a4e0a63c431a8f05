"""Seeded random modules: kernels that share local arrays and constants through helpers, some of them recursive.

Each function stirs every byte of the arrays that it names, so two that overlap, or one that has two addresses within a
kernel, change the kernel's result. So does an address that misses its alignment.
"""

import random
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")

# With size and alignment, which are the same on every target here.
ELEMENTS = [("i8", 1, 1), ("i16", 2, 2), ("float", 4, 4), ("double", 8, 8), ("<3 x i32>", 16, 16)]
ELEMENTS += [("{i8, i32, i16}", 12, 4), ("<{i8, i16}>", 3, 1), ("<8 x float>", 32, 32)]
ARGUMENTS = ["i1", "i8", "i16", "i32", "i64", "half", "double", "<2 x i8>", "<3 x i16>", "<3 x float>", "<16 x i32>"]
ARGUMENTS += ["{i8, i64}", "[3 x i16]", "ptr addrspace(1) align 64", "ptr addrspace(3)", "ptr addrspace(4)", "ptr"]
ARGUMENTS += ["ptr addrspace(4) byref({i8, i32})", "ptr addrspace(4) byref([5 x i8]) align 32"]

# Folds the bytes of an object into a hash, and may write them: never, from scratch, or from what they held.
WALK = """
define internal i32 @{name}(ptr addrspace({space}) %p, i32 %size, i32 %mask, i32 %seed) noinline {{
entry:
  %address = ptrtoint ptr addrspace({space}) %p to i32
  %stray = and i32 %address, %mask
  %first = add i32 %seed, %stray
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %hash = phi i32 [%first, %entry], [%sum, %loop]
  %at = getelementptr i8, ptr addrspace({space}) %p, i32 %i
  %byte = {read}
  %wide = zext i8 %byte to i32
  %scaled = mul i32 %hash, 31
  %sum = add i32 %scaled, %wide
  %low = trunc i32 %sum to i8
  {write}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}}"""


@dataclass(frozen=True)
class Variable:
    name: str
    size: int
    align: int
    definition: str
    walker: str
    space: int

    def walk(self, seed: int | str, walker: str | None = None) -> str:
        place = f"ptr addrspace({self.space}) @{self.name}, i32 {self.size}, i32 {self.align - 1}"
        return f"call i32 @{walker or self.walker}({place}, i32 {seed})"


@dataclass
class Function:
    name: str
    variables: list[Variable]
    callees: list["Function"] = field(default_factory=list)

    def reached(self) -> list[Variable]:
        """The variables that it names, or its callees do."""
        functions = {self.name: self}
        pending = [self]
        while pending:
            fresh = [callee for callee in pending.pop().callees if callee.name not in functions]
            functions.update((callee.name, callee) for callee in fresh)
            pending += fresh
        return list(dict.fromkeys(each for function in functions.values() for each in function.variables))

    def steps(self, seed: int | str, depth: int | str) -> tuple[list[str], int | str]:
        """Lines that thread one hash through its variables and callees, and the name of the result."""
        targets: list[Variable | Function] = [*self.variables, *self.callees]
        targets += targets[:1]  # Reads back what a callee may have done to it.
        lines = []
        for index, each in enumerate(targets):
            call = each.walk(seed) if isinstance(each, Variable) else f"call i32 @{each.name}(i32 {seed}, i32 {depth})"
            lines.append(f"%h{index} = {call}")
            seed = f"%h{index}"
        return lines, seed


class Module:
    """`device` makes it one for amdgcn; otherwise each kernel first fills its arrays, so that it can run."""

    def __init__(self, seed: int, device: bool) -> None:
        self.random = rng = random.Random(seed)
        self.device = device
        self.constant_space = 4 if device else 2
        arrays = [self.array(f"array{index}") for index in range(rng.randint(1, 24))]
        self.variables = arrays + [self.constant(f"constant{index}") for index in range(rng.randint(0, 6))]
        self.helpers = [Function(f"helper{index}", self.some(self.variables, 3)) for index in range(rng.randint(0, 8))]
        self.kernels = [Function(f"kernel{index}", self.some(self.variables, 9)) for index in range(rng.randint(1, 6))]
        for function in self.helpers + self.kernels:
            function.callees = self.some(self.helpers, 2)

    def some(self, items: list[Item], most: int) -> list[Item]:
        return self.random.sample(items, self.random.randint(0, min(most, len(items))))

    def array(self, name: str) -> Variable:
        element, size, align = self.random.choice(ELEMENTS)
        count = self.random.randint(1, 9)
        align = self.random.choice([align, align, align * 2, max(align, 16), 64])
        linkage = self.random.choice(["internal", "internal", "internal", "hidden"])
        definition = f"{linkage} addrspace(3) global [{count} x {element}] undef, align {align}"
        return Variable(name, size * count, align, definition, "stir", 3)

    def constant(self, name: str) -> Variable:
        bits, count = self.random.choice([8, 16, 32, 64]), self.random.randint(1, 7)
        values = ", ".join(f"i{bits} {self.random.getrandbits(bits - 1)}" for _ in range(count))
        align = bits // 8 * self.random.choice([1, 1, 4])
        linkage = self.random.choice(["private", "internal", "protected"])
        definition = (
            f"{linkage} addrspace({self.constant_space}) constant [{count} x i{bits}] [{values}], align {align}"
        )
        return Variable(name, bits // 8 * count, align, definition, "read", self.constant_space)

    def helper_text(self, helper: Function) -> list[str]:
        lines, result = helper.steps("%seed", "%less")
        guard = ["%less = sub i32 %depth, 1", "%stop = icmp eq i32 %depth, 0", "br i1 %stop, label %out, label %go"]
        lines = [*guard, "out:", "ret i32 %seed", "go:", *lines, f"ret i32 {result}"]
        linkage = self.random.choice(["internal", "internal", "hidden"])
        return [f"define {linkage} i32 @{helper.name}(i32 %seed, i32 %depth) noinline {{", *lines, "}"]

    def kernel_text(self, kernel: Function) -> list[str]:
        arguments = self.random.choices(ARGUMENTS, k=self.random.randint(0, 8)) if self.device else []
        convention = "amdgpu_kernel" if self.device else "spir_kernel"
        fills = [f"call void @fill.{each.name}()" for each in kernel.reached() if each.space == 3]
        lines, result = kernel.steps(1, 4)
        head = f"define {convention} void @{kernel.name}({', '.join([*arguments, 'ptr addrspace(1) %out'])}) {{"
        # On the device nothing runs, and without these helpers some arrays are named by kernels alone.
        return [
            head,
            *([] if self.device else fills),
            *lines,
            f"store i32 {result}, ptr addrspace(1) %out",
            "ret void",
            "}",
        ]

    def fillers(self) -> list[str]:
        lines = []
        for index, each in enumerate(each for each in self.variables if each.space == 3):
            lines += [f"define internal void @fill.{each.name}() {{", each.walk(index, "fill"), "ret void", "}"]
        return lines

    def text(self) -> str:
        store = "store volatile i8 %low, ptr addrspace(3) %at"
        lines = ['target triple = "amdgcn-amd-amdhsa"'] if self.device else []
        lines += [f"@{each.name} = {each.definition}" for each in self.variables]
        for name, space, write in [("stir", 3, store), ("read", self.constant_space, "")]:
            read = f"load volatile i8, ptr addrspace({space}) %at"
            lines.append(WALK.format(name=name, space=space, read=read, write=write))
        lines.append(WALK.format(name="fill", space=3, read="trunc i32 %i to i8", write=store))
        lines += [line for helper in self.helpers for line in self.helper_text(helper)]
        lines += [line for kernel in self.kernels for line in self.kernel_text(kernel)]
        return "\n".join(lines if self.device else lines + self.fillers()) + "\n"
