"""The passes and their options, as `print<kerf-help>` lists them."""

import functools
import random
import re
import subprocess

from kerfdev import toolchain

EDGE_NUMBERS = (0, 1, 2, 3, 7, 16, 255, 4097, 65536, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1, 2**64 - 1)
_OUTPUTS = ("json=FILE", "out=DIR")


@functools.cache
def listed() -> dict[str, list[str]]:
    """Each pass and pipeline, with the usage of each of its options."""
    command = [*toolchain.opt(), "-disable-output", "-passes=print<kerf-help>"]
    listing = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    entries = re.findall(r"^(\S*kerf-\S+).*\n((?: +.*\n)*)", listing, re.MULTILINE)
    return {name: [line.split()[0] for line in options.splitlines()] for name, options in entries}


def spell(name: str, options: list[str]) -> str:
    if not options:
        return name
    return f"{name[:-1]};{';'.join(options)}>" if name.endswith(">") else f"{name}<{';'.join(options)}>"


def with_random_options(name: str, symbols: list[str], rng: random.Random) -> str:
    """Half of the time, only the options that name an output. Those that name a function draw on `symbols`."""
    usages = listed()[name]
    chance = rng.choice([0, 2 / (len(usages) + 2)])
    chosen = [usage for usage in usages if usage in _OUTPUTS or rng.random() < chance]
    if "name=NAME" in usages[:1] and set(chosen) & set(usages[:2]):
        chosen = list(dict.fromkeys(usages[:2] + chosen))  # The first two go together.
    return spell(name, [_fill(usage, symbols or ["missing"], rng) for usage in chosen])


def _fill(usage: str, symbols: list[str], rng: random.Random) -> str:
    if "[" in usage:
        usage = rng.choice([usage.split("[")[0], usage.replace("[", "").rstrip("]")])
    name, _, value = usage.partition("=")
    if value in ("FILE", "DIR", "NAME"):
        return f"{name}={name}"
    if value == "N":
        return f"{name}={rng.choice(EDGE_NUMBERS)}"
    if value == "FUNCTION":
        return f"{name}={rng.choice(symbols)}"
    if "+" in value:
        items = re.findall(r"\d+", value) or (["0", "1", f"{symbols[0]}:0"] if "ARG" in value else symbols)
        return f"{name}={'+'.join(rng.choices(items, k=rng.randint(1, 3)))}"
    return f"{name}={rng.choice(value.split('|'))}" if value else name
