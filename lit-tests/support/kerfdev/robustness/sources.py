"""The kinds of case. Each function returns the cases of one input, which its number alone decides."""

import functools
import random
import re
from pathlib import Path

from kerfdev import corpus
from kerfdev.robustness import mutate, passes, shapes, stress
from kerfdev.robustness.stress import AMDGPU, CPU, GPUS, NVPTX, SPIR
from kerfdev.robustness.verdict import Case, normalized, run_opt
from kerfdev.toolchain import ROOT, ToolError, clang, llvm_major, llvm_tool, run

SEEDS = Path(__file__).with_name("seeds")
PIPELINES = {CPU: "kerf-cpu", SPIR: "kerf-vulkan", NVPTX: "kerf-nvptx", AMDGPU: "kerf-amdgpu"}
_GRID_PASSES = ["kerf-fuse", "kerf-work-items", "kerf-layout", "print<kerf-layout>", "kerf-stateful"]


def _cases(origin: str, module: str, names: list[str], rng: random.Random, *flags: str) -> list[Case]:
    symbols = re.findall(r"^define [^@]*@([\w.]+)", module, re.MULTILINE)
    spelled = [(name, passes.with_random_options(name, symbols, rng)) for name in names]
    reflect = {"kerf-reflect": ("-kerf-reflect=reflected.json",)}
    return [Case(origin, module, text, flags + reflect.get(name, ())) for name, text in spelled]


def _choose(likely: list[str], every_pass: bool, rng: random.Random) -> list[str]:
    """The passes that have work to do, and one or all of the others."""
    others = [name for name in passes.listed() if name not in likely]
    return likely + (others if every_pass else [rng.choice(others)])


def _valid(module: str) -> str:
    if (text := normalized(module)) is None:
        raise ToolError(run_opt(Case("", module, ""), "verify").messages)
    return text


@functools.cache
def _piglit_inputs() -> list[tuple[corpus.Program, str]]:
    """Shuffled, so that any range of numbers is a fair sample. The hand-written programs come first."""
    suites = [[(each, gpu) for each in corpus.programs(suite) for gpu in GPUS] for suite in corpus.PIGLIT_SUITES]
    return [each for inputs in suites for each in random.Random(0).sample(inputs, len(inputs))]


def piglit(number: int, every_pass: bool) -> list[Case]:
    if number >= len(_piglit_inputs()):
        return []
    (program, triple), rng = _piglit_inputs()[number], random.Random(number)
    try:
        module = run(llvm_tool("opt"), "-S", corpus.compile_ir(program, triple))
    except corpus.Rejected:
        return []
    return _cases(
        f"{program} for {triple}", module, _choose([PIPELINES[triple], *_GRID_PASSES[1:]], every_pass, rng), rng
    )


def stressed(number: int, every_pass: bool) -> list[Case]:
    rng = random.Random(number)
    forms = [("plain", CPU), *(("grid", it) for it in GPUS), *(("element", it) for it in PIPELINES if it != SPIR)]
    form, triple = forms[number % len(forms)]
    if form == "plain":
        module, likely, flags = stress.function("plain", rng), [], []
    elif form == "grid":
        module, likely = stress.grid_kernels(triple, rng), [PIPELINES[triple], *_GRID_PASSES]
        flags = rng.choice([[], [], [stress.PLAN], [f"{stress.PLAN}; coarsen 2"]])
    else:
        module, likely, flags = stress.element_kernels(triple, rng), [PIPELINES[triple]], [stress.MERGE]
    return _cases(f"{form} for {triple}", _valid(module), _choose(likely, every_pass, rng), rng, *flags)


# A file, its target, the passes that run before the damage is done, and those that read what is damaged.
_READERS = ["kerf-layout", "print<kerf-layout>", "kerf-stateful"]
_SCRIPT_PASSES = ["kerf-cpu", "kerf-internalize", "kerf-rename-invoke", "kerf-fuse"]
_STARTS = [
    ("marks.c", CPU, "verify", ["kerf-cpu", "kerf-combiner"]),
    ("marks.c", CPU, "kerf-fuse", ["kerf-cpu", "kerf-expand"]),
    ("marks.c", NVPTX, "verify", ["kerf-nvptx", "kerf-entries"]),
    ("marks.c", AMDGPU, "kerf-amdgpu", _READERS),
    ("script.ll", CPU, "verify", _SCRIPT_PASSES),
    ("script.ll", NVPTX, "verify", ["kerf-nvptx", "kerf-embed-info"]),
    ("script.ll", CPU, "kerf-cpu", _SCRIPT_PASSES),
    ("amdil.ll", "", "verify", _READERS),
    ("amdil.ll", "", "kerf-layout<apply>", _READERS),
    ("grid.cl", SPIR, "verify", ["kerf-vulkan", "kerf-fuse", "kerf-layout"]),
    ("grid.cl", SPIR, "kerf-fuse,kerf-work-items,kerf-stateful<buffer-offset>", _GRID_PASSES),
    ("grid.cl", SPIR, "kerf-vulkan" if llvm_major() >= 22 else "verify", ["kerf-vulkan", "kerf-vulkan-emit"]),
    ("grid.cl", NVPTX, "kerf-nvptx,kerf-layout<apply>", ["kerf-nvptx", *_READERS]),
    ("grid.cl", AMDGPU, "verify", ["kerf-amdgpu", *_READERS]),
]


@functools.cache
def _start(file: str, triple: str, earlier: str) -> str:
    if file.endswith(".ll"):
        module = f'target triple = "{triple}"\n{(SEEDS / file).read_text()}'
    else:
        flags = ["-O1", "-ffreestanding", "-nogpulib", "-w", "-I", str(ROOT / "include"), "-S", "-emit-llvm", "-o", "-"]
        # The plugin repairs clang 21's OpenCL kernels; the empty list keeps it from running its passes.
        flags += ["-mllvm", "-kerf-passes="]
        module = run(*clang(), f"--target={triple}", *flags, f"-ffile-prefix-map={SEEDS}=.", SEEDS / file)
    outcome = run_opt(Case(file, module, earlier), earlier)
    if outcome.status != 0:
        raise ToolError(outcome.messages)
    return outcome.module


def mutated(number: int, every_pass: bool) -> list[Case]:
    rng = random.Random(number)
    file, triple, earlier, likely = _STARTS[number % len(_STARTS)]
    start, module = _start(file, triple, earlier), None
    while module is None:
        mutant = mutate.mutant(start, rng)
        module = normalized(mutant) if mutant != start else None
        # LLVM prints a quotation mark in an attribute's name unescaped, and cannot read that back.
        module = module and normalized(module)
    flags = ["-kerf-merge=both:0,1.0,2", "-kerf-invoke=again:0,0"] if file == "script.ll" and rng.random() < 0.5 else []
    return _cases(f"{file} for '{triple}' after {earlier}", module, _choose(likely, every_pass, rng), rng, *flags)


_CHAINS = ("GEP chain", "expression", "call chain", "constant chain", "nested type")
_DEPTH = 2048
# LLVM itself recurses on types.
_NESTING = 64


def deep(number: int, every_pass: bool) -> list[Case]:
    """Each shape on each route, with so little stack that 64 bytes for each link of a chain overflow it."""
    if number >= len(_CHAINS) * len(shapes.ROUTES):
        return []
    shape, route = _CHAINS[number // len(shapes.ROUTES)], shapes.ROUTES[number % len(shapes.ROUTES)]
    module, flags = route.module(shape, _NESTING if shape == "nested type" else _DEPTH)
    return [Case(f"{shape} for {route}", module, route.passes, tuple(flags), stack_kibibytes=_DEPTH * 64 // 1024)]


SOURCES = {"piglit": piglit, "stress": stressed, "mutations": mutated, "depth": deep}
