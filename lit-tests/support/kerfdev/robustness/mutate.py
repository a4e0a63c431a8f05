"""Damages what kerf reads besides instructions: metadata, marks, plans, annotations and attributes."""

import random
import re
from collections.abc import Callable

from kerfdev.robustness.passes import EDGE_NUMBERS

Edit = Callable[[str, str, random.Random], str]

_STRING = r'"[^"\n]*"'
_NOISE = (
    "",
    " ",
    ",",
    ";",
    "(",
    ")",
    "<",
    "=",
    "-",
    ".",
    ":",
    "{",
    "[",
    "null",
    "temp ",
    r"\00",
    r"\0A",
    r"\22",
    r"\FF",
)


def _number(old: str, module: str, rng: random.Random) -> str:
    return str(rng.choice([*EDGE_NUMBERS, -1, int(old) + 1, int(old) * 2, int(old) ^ 1 << rng.randrange(8)]))


def _another(pattern: str, *extra: str) -> Edit:
    return lambda old, module, rng: rng.choice([rng.choice(re.findall(pattern, module) or [old])] * 3 + list(extra))


def _text(old: str, module: str, rng: random.Random) -> str:
    pieces = re.findall(r"\\..|\w+|.", old[1:-1]) or [""]
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(pieces))
        other = _number(pieces[at], module, rng) if pieces[at].isdigit() else rng.choice(pieces)
        pieces[at] = rng.choice([other, other, rng.choice(_NOISE), pieces[at] + rng.choice(_NOISE)])
    return f'"{"".join(pieces)}"'


def _operands(old: str, module: str, rng: random.Random) -> str:
    operands = old[2:-1].split(", ")
    at = rng.randrange(len(operands))
    operands[at : at + 1] = rng.choice([[], ["null"], ["!{}"], ["i32 1"], ['!"1"'], [operands[at]] * 2])
    return f"!{{{', '.join(operands)}}}"


# Which lines, which part of such a line, and what becomes of it.
_MUTATIONS: list[tuple[str, str, Edit]] = [
    (r"^[@!]", r"(?:(?<=i32 )|(?<=i64 )|(?<=align ))\d+", _number),
    (r"^!", _STRING, _text),
    (r"^!", rf"!{_STRING}", _another(rf"!{_STRING}")),
    (r"^!", r"!\{[^{}]*\}$", _operands),
    (r"^(!|define)", r"(?<=[ {])!\d+", _another(r"!\d+")),
    (r'^@.* c"', rf"(?<=c){_STRING}", _text),
    (r'^@.* c".*(RW[GR]|\\0A)', rf"(?<=c){_STRING}", _text),
    (r"^[@!]", r"(?<= )@[\w.]+", _another(r"@[\w.]+", "null", "undef")),
    (r"^[@!]", r"(?<= )null", _another(r"@[\w.]+", "poison")),
    (r"^@", r"\b(constant|global)\b", lambda old, module, rng: "global" if old == "constant" else "constant"),
    (r"^(@|define)", r"\b(internal|private)\b", lambda old, module, rng: rng.choice(["weak", "available_externally"])),
    (r"^attributes", _STRING, _text),
    (r"^![\\a-z]", r".*", lambda old, module, rng: ""),
    (r"^define", r"!kerf\S* !\d+|!kernel_arg\S* !\d+|#\d+|\w+_kernel ", lambda old, module, rng: ""),
]


def mutant(module: str, rng: random.Random) -> str:
    """The result may well be invalid IR."""
    lines = module.splitlines()
    for _ in range(rng.choice([1, 1, 2, 4])):
        where, part, edit = rng.choice(_MUTATIONS)
        places = [(n, it) for n, line in enumerate(lines) if re.search(where, line) for it in re.finditer(part, line)]
        if places:
            n, found = rng.choice(places)
            lines[n] = lines[n][: found.start()] + edit(found[0], module, rng) + lines[n][found.end() :]
    return re.sub(rf"\[\d+ x i8\] c({_STRING})", _with_true_length, "\n".join(lines) + "\n")


def _with_true_length(string: re.Match[str]) -> str:
    length = len(re.findall(r"\\\\|\\..|.", string[1][1:-1]))
    return f"[{length} x i8] c{string[1]}"
