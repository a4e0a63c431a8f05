"""Modules that are large or deep in one way, and the passes that have work to do on each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from kerfdev.robustness.stress import AMDGPU, CONVENTIONS, CPU, NVPTX, SPIR

Lines = Iterator[str]


@dataclass(frozen=True)
class Body:
    """Code that reads the buffer %in and writes %out, given their type and an index %id."""

    code: Callable[[int, str], Iterable[str]]
    definitions: Callable[[int, str], Iterable[str]] = lambda size, ptr: []


def _copy(ptr: str, source: str = "%in", target: str = "%out", tag: int | str = "") -> str:
    return f"""%from{tag} = getelementptr inbounds i32, {ptr} {source}, i64 %id
%v{tag} = load i32, {ptr} %from{tag}, align 4
%to{tag} = getelementptr inbounds i32, {ptr} {target}, i64 %id
store i32 %v{tag}, {ptr} %to{tag}, align 4"""


def _instructions(size: int, ptr: str) -> Lines:
    yield "%sum0 = add i32 0, 0"
    for n in range(size // 5):
        yield f"%i{n} = add nuw nsw i64 %id, {n}\n%p{n} = getelementptr inbounds i32, {ptr} %in, i64 %i{n}"
        yield f"%v{n} = load i32, {ptr} %p{n}\n%m{n} = mul i32 %sum{n}, 3\n%sum{n + 1} = xor i32 %m{n}, %v{n}"
    yield f"%to = getelementptr inbounds i32, {ptr} %out, i64 %id\nstore i32 %sum{size // 5}, {ptr} %to"


def _branches(size: int, ptr: str) -> Lines:
    for n in range(size):
        yield f"%c{n} = icmp ugt i64 %id, {n * 7919 % 10007}\nbr i1 %c{n}, label %then{n}, label %next{n}\nthen{n}:"
        yield f"%p{n} = getelementptr inbounds i32, {ptr} %in, i64 {n}\n{_copy(ptr, f'%p{n}', tag=n)}"
        yield f"br label %next{n}\nnext{n}:"


def _gep_chain(size: int, ptr: str) -> Lines:
    yield f"%p0 = getelementptr inbounds i32, {ptr} %in, i64 %id"
    yield from (f"%p{n + 1} = getelementptr inbounds i32, {ptr} %p{n}, i64 %id" for n in range(size))
    yield _copy(ptr, f"%p{size}")


def _walk(size: int, ptr: str) -> Lines:
    """Reads through every link of a chain, whose strides are constant and variable in turn."""
    yield f"%p0 = getelementptr inbounds i32, {ptr} %in, i64 %id\n%sum0 = add i32 0, 0"
    for n in range(size // 3):
        yield f"%p{n + 1} = getelementptr inbounds i32, {ptr} %p{n}, i64 {'%id' if n % 2 else 1}"
        yield f"%v{n} = load i32, {ptr} %p{n + 1}\n%sum{n + 1} = xor i32 %sum{n}, %v{n}"
    yield f"%to = getelementptr inbounds i32, {ptr} %out, i64 %id\nstore i32 %sum{size // 3}, {ptr} %to"


def _expression(size: int, ptr: str) -> Lines:
    yield "%e0 = add i64 %id, 1"
    yield from (f"%e{n + 1} = {('mul', 'add', 'xor', 'lshr')[n % 4]} i64 %e{n}, %id" for n in range(size))
    yield f"%p = getelementptr inbounds i32, {ptr} %in, i64 %e{size}\n{_copy(ptr, '%p')}"


def _callees(size: int, ptr: str) -> Lines:
    for n in range(size + 1):
        work = f"call void @f{n - 1}({ptr} %in, {ptr} %out, i64 %id)" if n else _copy(ptr)
        yield f"define internal void @f{n}({ptr} %in, {ptr} %out, i64 %id) {{\n{work}\nret void\n}}"


def _types(size: int, ptr: str) -> Lines:
    yield "%t0 = type { i32 }"
    yield from (f"%t{n + 1} = type {{ [1 x %t{n}] }}" for n in range(size))


def _nested_type(size: int, ptr: str) -> Lines:
    yield f"%p = getelementptr inbounds %t{size}, {ptr} %in, i64 %id\n%whole = load %t{size}, {ptr} %p"
    yield f"%q = getelementptr inbounds %t{size}, {ptr} %out, i64 %id\nstore %t{size} %whole, {ptr} %q"


def _constants(size: int, ptr: str) -> Lines:
    """Each points to the one before."""
    space = ptr.removeprefix("ptr")
    yield f"@c0 = internal{space} constant i32 7"
    yield from (
        f"@c{n + 1} = internal{space} constant {{ {ptr}, i32 }} {{ {ptr} @c{n}, i32 {n} }}" for n in range(size)
    )


BODIES = {
    "instructions": Body(_instructions),
    "branches": Body(_branches),
    "GEP chain": Body(_gep_chain),
    "pointer walk": Body(_walk),
    "expression": Body(_expression),
    "call chain": Body(lambda size, ptr: [f"call void @f{size}({ptr} %in, {ptr} %out, i64 %id)"], _callees),
    "nested type": Body(_nested_type, _types),
    "constant chain": Body(lambda size, ptr: [_copy(ptr, f"@c{size}")], _constants),
}
_SMALL = Body(lambda size, ptr: [_copy(ptr)])
SHAPES = ("kernels", "plans", "stages", *BODIES)


def _counts(shape: str, size: int) -> tuple[int, list[list[int]]]:
    """How many kernels there are, and the stages of each plan."""
    if shape == "plans":
        return size + 1, [[n, n + 1] for n in range(size)]
    count = size if shape in ("kernels", "stages") else 2
    return count, [list(range(count if shape == "stages" else 2))]


def grid_module(shape: str, size: int, triple: str) -> str:
    """Kernel 0 has the shape's body. The plans are markers."""
    ptr, body, (count, plans) = "ptr addrspace(1)", BODIES.get(shape, _SMALL), _counts(shape, size)
    lines = [f'target triple = "{triple}"', "declare i64 @_Z13get_global_idj(i32)", *body.definitions(size, ptr)]
    for n in range(count):
        lines.append(f"define {CONVENTIONS[triple]} void @k{n}({ptr} align 4 %in, {ptr} align 4 %out) {{")
        lines += ["%id = call i64 @_Z13get_global_idj(i32 0)", *(_SMALL if n else body).code(size, ptr), "ret void\n}"]
    for number, stages in enumerate(plans):
        calls = "; ".join(f"k{stage}(b{n}, b{n + 1})" for n, stage in enumerate(stages))
        text = f"plans\n1\nfused{number} = {calls}" + "".join(f"; temp b{n}" for n in range(2, len(stages)))
        lines.append(f'@kerf_grid_plan_{number} = internal addrspace(1) constant [{len(text)} x i8] c"{text}"')
    return "\n".join(lines)


def element_module(shape: str, size: int, triple: str) -> tuple[str, list[str]]:
    """A script and the flags for its plans. Kernel 0 and the reduction's accumulator have the shape's body."""
    body, (count, plans) = BODIES.get(shape, _SMALL), _counts(shape, size)
    code = "\n".join(body.code(size, "ptr"))
    head = "%wide = and i32 %value, 1\n%id = zext i32 %wide to i64\n%in = getelementptr i8, ptr @table, i64 0"
    lines = [f'target triple = "{triple}"', *body.definitions(size, "ptr")]
    lines.append(f"@table = constant [{size + 8} x i32] zeroinitializer")
    lines.append(f"define i32 @k0(i32 %value) {{\n%out = alloca [2 x i32]\n{head}\n{code}")
    lines.append("%result = load i32, ptr %out\nret i32 %result\n}")
    lines += [f"define i32 @k{n}(i32 %v) {{\n%r = mul i32 %v, {n}\nret i32 %r\n}}" for n in range(1, count)]
    lines.append(f"define void @fold(ptr %out, i32 %value) {{\n{head}\n{code}\nret void\n}}")
    lines.append("define void @join(ptr %a, ptr %b) {\n%v = load i64, ptr %b\nstore i64 %v, ptr %a\nret void\n}")
    reductions = count if shape == "kernels" else 1
    for n in range(1, reductions):
        lines.append(f"define void @fold{n}(ptr %p, i32 %v) {{\n%a = load i32, ptr %p\n%b = add i32 %a, %v")
        lines.append("store i32 %b, ptr %p\nret void\n}")
    lines.append("define void @reset() {\nret void\n}")
    lists = {
        "func": ['!"reset"'],
        "foreach_name": ['!"root"', *(f'!"k{n}"' for n in range(count))],
        "foreach": ['!"0"', *['!"35"'] * count],
        "reduce": ['!"total", !"8", !{!"fold", !"1"}, null, !"join"']
        + [f'!"total{n}", !"4", !{{!"fold{n}", !"1"}}' for n in range(1, reductions)],
    }
    first = 0
    for name, entries in lists.items():
        lines.append(f"!\\23rs_export_{name} = !{{{', '.join(f'!{first + n}' for n in range(len(entries)))}}}")
        lines += [f"!{first + n} = !{{{entry}}}" for n, entry in enumerate(entries)]
        first += len(entries)
    slots = (".".join(f"0,{stage + 1}" for stage in stages) for stages in plans)
    return "\n".join(lines), [f"-kerf-merge=fused{number}:{text}" for number, text in enumerate(slots)]


@dataclass(frozen=True)
class Route:
    """Passes that, between them, take one kind of kernel to one target."""

    kind: str
    triple: str
    passes: str

    def __str__(self) -> str:
        return f"{self.kind} {self.triple.split('-')[0]}"

    def module(self, shape: str, size: int) -> tuple[str, list[str]]:
        if self.kind != "element":
            return grid_module(shape, size, self.triple), []
        return element_module(shape, size, self.triple)


_LAYOUT = "kerf-layout<json=layout.json;apply;profile=unlimited>"
ROUTES = (
    Route("element", CPU, "kerf-rename-invoke<name=again;function=reset>,kerf-cpu,kerf-internalize"),
    Route("element", NVPTX, "kerf-nvptx"),
    Route("grid", NVPTX, f"kerf-nvptx,{_LAYOUT}"),
    Route("grid", AMDGPU, "kerf-amdgpu<small-buffers>"),
    Route("grid", SPIR, f"kerf-work-items,kerf-stateful<buffer-offset>,{_LAYOUT}"),
    Route("vulkan", SPIR, "kerf-vulkan<out=shaders>"),
)
