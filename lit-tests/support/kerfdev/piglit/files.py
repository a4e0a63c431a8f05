"""The sections of a piglit program test: one `[config]`, then a `[test]` for each launch."""

import enum
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kerfdev.piglit.values import Values

# What an output buffer holds before the launch, so that a store that never happens is noticed.
_UNWRITTEN = b"\xcd"

Section = list[tuple[str, str]]


class Kind(enum.Enum):
    VALUE = "value"
    BUFFER = "buffer"
    LOCAL = "local"
    IMAGE = "image"
    SAMPLER = "sampler"


@dataclass(frozen=True)
class Argument:
    index: int
    kind: Kind
    data: bytes  # The value, or the buffer's first contents. Of local memory only the length counts.
    expected: Values | None = None
    settings: Mapping[str, str] | None = None  # Of an image or a sampler, under piglit's names.


@dataclass(frozen=True)
class Test:
    """One launch. Each range has as many numbers as the launch has dimensions."""

    name: str
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None  # None leaves the choice to the runner.
    global_offset: tuple[int, ...]
    arguments: tuple[Argument, ...]  # In order of index.

    def check(self, buffers: Mapping[int, bytes]) -> list[str]:
        """Describes each wrong value, given the buffers after the launch by argument index.

        `tolerance N ulp` means that here. piglit's own runner allows an absolute error of N instead.
        """
        return [
            f"argument {argument.index}{mismatch}"
            for argument in self.arguments
            if argument.expected
            for mismatch in argument.expected.mismatches(buffers[argument.index])
        ]


@dataclass(frozen=True)
class Config:
    source: Path
    clang_options: tuple[str, ...]
    extensions: tuple[str, ...]  # What the device must support.
    device_regex: str | None  # Set in tests that are meant for one vendor.
    needs_images: bool


@dataclass(frozen=True)
class TestFile:
    path: Path
    config: Config
    tests: tuple[Test, ...]


def parse(path: Path) -> TestFile:
    defaults, *tests = _sections(path)
    return TestFile(path, _config(path, dict(defaults)), tuple(_test(defaults + test) for test in tests))


def parse_config(path: Path) -> Config:
    return _config(path, dict(_sections(path)[0]))


def _sections(path: Path) -> list[Section]:
    """The configuration, then the tests. A `.cl` file has them in a `/*! ... !*/` comment."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        text = text.partition("/*!")[2].partition("!*/")[0]
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[Section] = [[]]
    for line in map(str.strip, text.splitlines()):
        key, colon, value = line.partition(":")
        if line == "[test]":
            sections.append([])
        elif colon:
            sections[-1].append((key.strip(), value.strip()))
        elif line not in ("", "[config]"):
            raise ValueError(f"{path}: cannot read '{line}'")
    return sections


def _config(path: Path, settings: Mapping[str, str]) -> Config:
    standard = "CL2.0" if int(settings.get("clc_version_min", 10)) >= 20 else "CL1.2"
    return Config(
        source=path.parent / settings.get("program_source_file", path.name),
        clang_options=(f"-cl-std={standard}", *shlex.split(settings.get("build_options", ""))),
        extensions=tuple(settings.get("require_device_extensions", "").split()),
        device_regex=settings.get("device_regex"),
        needs_images=settings.get("need_image_support") == "true",
    )


def _test(section: Section) -> Test:
    settings = dict(section)
    dimensions = int(settings.get("dimensions", 1))

    def extent(text: str) -> tuple[int, ...]:
        return tuple(int(word) for word in text.split()[:dimensions])

    local_size = settings.get("local_size", "NULL")
    return Test(
        name=settings.get("name", settings["kernel_name"]),
        kernel=settings["kernel_name"],
        global_size=extent(settings.get("global_size", "1 1 1")),
        local_size=None if local_size == "NULL" else extent(local_size),
        global_offset=extent(settings.get("global_offset", "0 0 0")),
        arguments=_arguments(section),
    )


def _arguments(section: Section) -> tuple[Argument, ...]:
    """Joins the `arg_in` and the `arg_out` line of each argument."""
    lines = [(key, *value.split(maxsplit=1)) for key, value in section if key in ("arg_in", "arg_out")]
    inputs = {int(index): rest.split() for key, index, rest in lines if key == "arg_in"}
    outputs = {int(index): rest.split() for key, index, rest in lines if key == "arg_out"}
    return tuple(_argument(index, inputs.get(index, []), outputs.get(index, [])) for index in sorted(inputs | outputs))


def _argument(index: int, before: list[str], after: list[str]) -> Argument:
    words = before or after
    if words[0] in ("image", "sampler"):
        first = next(at for at, word in enumerate(words) if word in ("image_type", "normalized_coords"))
        settings = dict(zip(words[first::2], words[first + 1 :: 2], strict=True))
        if words[0] == "sampler":
            return Argument(index, Kind.SAMPLER, b"", None, settings)
        count = int(settings["image_width"]) * int(settings["image_height"])
        texels = Values.parse([f"{words[1]}[{count}]", *words[2:first]])
        data = texels.to_bytes() if before else _UNWRITTEN * texels.size
        return Argument(index, Kind.IMAGE, data, texels if after else None, settings)
    if words[0] != "buffer":
        return Argument(index, Kind.VALUE, Values.parse(words).to_bytes())
    values = Values.parse(words[1:])
    if not values.numbers:
        return Argument(index, Kind.LOCAL, bytes(values.size))
    data = values.to_bytes() if before else _UNWRITTEN * values.size
    return Argument(index, Kind.BUFFER, data, Values.parse(after[1:]) if after else None)
