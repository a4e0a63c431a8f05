"""Checks the imports of the Rust code, and prints each fault: python3 -m kerfdev.layers SOURCE_FOLDER

It reads paths, not types, so a dependence through a method call alone goes unseen.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Each imports only those after it.
LAYERS = ["plugin", "passes", "rewrite", "analysis", "kernel", "builtins", "target", "llvm"]
# What lies in `passes` and is no pass.
SHARED_BY_PASSES = {"definition", "options"}
# LLVM's own types refer to each other: a value has a type, a function has blocks, and a block has a function.
MAY_HAVE_CIRCLES = {"llvm"}

Name = tuple[str, ...]  # A path from the crate's root.

COMMENT_OR_LITERAL = re.compile(r'//.*|\br#"(?s:.*?)"#|"(?:[^"\\]|\\(?s:.))*"|\'(?:[^\'\\]|\\.)\'')
USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([^;]*);")


def expand(tree: str) -> Iterator[str]:
    """`a::{b, c::{self, d}}` is `a::b`, `a::c::self` and `a::c::d`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = [group[1] + item.strip() for item in group[2].split(",") if item.strip()]
        tree = tree[: group.start()] + ",".join(paths) + tree[group.end() :]
    yield from tree.split(",")


@dataclass
class Module:
    imports: list[Name]
    bindings: dict[str, Name]  # What each name that a `use` brings in stands for.


def read_module(name: Name, text: str) -> Module:
    """Leaves out the unit tests. A `pub use` is an import only if the module's own code has the name too."""
    text = COMMENT_OR_LITERAL.sub("", text.split("#[cfg(test)]\nmod tests {")[0])
    children = re.findall(r"\bmod (\w+);", text)
    code = re.sub(r"\bmod \w+;|\bpub\([^)]*\)", "", USE.sub("", text))

    def absolute(path: str) -> Name | None:
        parts = tuple(path.split("::"))
        if parts[0] not in ("crate", "super", "self", *children):
            return None
        start = () if parts[0] == "crate" else name[: len(name) - parts.count("super")]
        return start + tuple(part for part in parts if part not in ("crate", "super", "self"))

    imports = [target for path in re.findall(r"\w+(?:::\w+)+", code) if (target := absolute(path))]
    bindings = {}
    for is_public, tree in USE.findall(text):
        for item in expand(tree):
            path, _, alias = item.partition(" as ")
            if target := absolute(path):
                bound = alias or target[-1]
                bindings[bound] = target
                if not is_public or re.search(rf"\b{re.escape(bound)}\b", code):
                    imports.append(target)
    return Module(imports, bindings)


def read_crate(root: Path) -> dict[Name, Module]:
    modules = {}
    for file in sorted(root.rglob("*.rs")):
        parts = file.relative_to(root).with_suffix("").parts
        name = parts[:-1] if parts[-1] in ("mod", "lib") else parts
        modules[name] = read_module(name, file.read_text())
    return modules


def home(path: Name, modules: dict[Name, Module]) -> Name:
    """The module that defines what a path names, behind any re-exports."""
    depth = max(length for length in range(len(path) + 1) if path[:length] in modules)
    module, rest = path[:depth], path[depth:]
    if rest and rest[0] != "*" and (target := modules[module].bindings.get(rest[0])):
        return home(target + rest[1:], modules)
    return module


def stray_code(root: Path) -> Iterator[str]:
    """The programs in `bin` are crates of their own, which cannot import the plugin's code."""
    for entry in sorted(root.iterdir()):
        if entry.name not in (*LAYERS, "lib.rs", "bin"):
            yield f"{entry.name} is no known layer; give it a place in LAYERS"
    for file in sorted(root.glob("*/**/*.rs")):
        relative = file.relative_to(root)
        if relative.parts[0] != "llvm" and re.search(r'feature = "llvm|allow\(unsafe_code', file.read_text()):
            yield f"{relative} has a version guard or unsafe code, which belong in llvm"


def forbidden_import(importer: Name, imported: Name) -> str | None:
    if not importer or not imported or not {importer[0], imported[0]} <= set(LAYERS):
        return None
    if LAYERS.index(imported[0]) < LAYERS.index(importer[0]):
        return "a higher layer"
    if importer[0] == imported[0] == "passes" and len(importer) > 1 and len(imported) > 1:
        return None if imported[1] in (importer[1], *SHARED_BY_PASSES) else "another pass"
    return None


def circles(imports: list[tuple[Name, Name]]) -> Iterator[str]:
    """One for each folder that has any. A subfolder counts as one module, and the folder's own file is `mod`."""
    folders: dict[Name, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for importer, imported in imports:
        depth = next(i for i, (a, b) in enumerate(zip((*importer, ""), (*imported, ""), strict=False)) if a != b)
        folders[importer[:depth]][(*importer, "mod")[depth]].append((*imported, "mod")[depth])
    for folder, graph in sorted(folders.items()):
        if folder and folder[0] not in MAY_HAVE_CIRCLES:
            try:
                graphlib.TopologicalSorter(graph).prepare()
            except graphlib.CycleError as error:
                yield f"{'/'.join(folder)} has a circle of imports: {' -> '.join(reversed(error.args[1]))}"


def faults(root: Path) -> Iterator[str]:
    yield from stray_code(root)
    modules = read_crate(root)
    pairs = {(name, home(path, modules)) for name, module in modules.items() for path in module.imports}
    imports = sorted((importer, imported) for importer, imported in pairs if importer != imported)
    for importer, imported in imports:
        if what := forbidden_import(importer, imported):
            yield f"{'/'.join(importer)} imports {'/'.join(imported)}, which is in {what}"
    yield from circles(imports)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
