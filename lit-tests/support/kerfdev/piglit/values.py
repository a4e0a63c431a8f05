"""The typed values of piglit's `arg_in` and `arg_out` lines: their bytes, and how results compare with them."""

import itertools
import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass

_INTEGERS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
_FLOATS = {"half": "e", "float": "f", "double": "d"}
_FORMATS = _INTEGERS | _FLOATS

Number = int | float


@dataclass(frozen=True)
class Values:
    """An array of scalars or vectors. A three-lane vector has three numbers and takes the room of four."""

    scalar: str
    lanes: int
    length: int
    numbers: tuple[Number, ...]  # Empty for NULL.
    tolerance: float = 0
    in_ulps: bool = False

    @staticmethod
    def parse(words: Sequence[str]) -> "Values":
        """Reads `TYPE[LENGTH] [repeat] NUMBER... [tolerance T [ulp]]`."""
        shape = re.fullmatch(r"([a-z]+)(\d*)(?:\[(\d+)\])?", words[0])
        if not shape or shape[1] not in _FORMATS:
            raise ValueError(f"unknown type '{words[0]}'")
        scalar, lanes, length = shape[1], int(shape[2] or 1), int(shape[3] or 1)
        end = words.index("tolerance") if "tolerance" in words else len(words)
        given, tolerance = words[1:end], words[end + 1 :]
        numbers = [_number(word, scalar) for word in given if word not in ("repeat", "NULL")]
        if given[0] == "repeat":
            numbers = list(itertools.islice(itertools.cycle(numbers), lanes * length))
        if given[0] != "NULL" and len(numbers) != lanes * length:
            raise ValueError(f"'{words[0]}' has {len(numbers)} values")
        return Values(
            scalar, lanes, length, tuple(numbers), float(tolerance[0]) if tolerance else 0, "ulp" in tolerance
        )

    @property
    def _element(self) -> struct.Struct:
        code = _FORMATS[self.scalar]
        return struct.Struct(f"<{self.lanes}{code}{struct.calcsize(code) if self.lanes == 3 else 0}x")

    @property
    def size(self) -> int:
        return self._element.size * self.length

    def to_bytes(self) -> bytes:
        starts = range(0, len(self.numbers), self.lanes)
        return b"".join(self._element.pack(*self.numbers[start : start + self.lanes]) for start in starts)

    def mismatches(self, data: bytes) -> list[str]:
        results = itertools.chain.from_iterable(self._element.iter_unpack(data[: self.size]))
        return [
            f"[{position}] is {result!r}, expected {expected!r}"
            for position, (result, expected) in enumerate(zip(results, self.numbers, strict=True))
            if not self._close(result, expected)
        ]

    def _close(self, result: Number, expected: Number) -> bool:
        if math.isnan(expected) or math.isnan(result):
            return math.isnan(expected) and math.isnan(result)
        if math.isinf(expected) or math.isinf(result):
            return result == expected
        if self.in_ulps:
            return abs(_rank(result, self.scalar) - _rank(expected, self.scalar)) <= self.tolerance
        return abs(result - expected) <= self.tolerance


def _rank(value: float, scalar: str) -> int:
    """The value's position among the numbers of its type, counted from zero."""
    magnitude = int.from_bytes(struct.pack(f"<{_FLOATS[scalar]}", abs(value)), "little")
    return -magnitude if value < 0 else magnitude


def _number(word: str, scalar: str) -> Number:
    """Reads a literal as C would, and converts it to the type."""
    layout = struct.Struct(f"<{_FORMATS[scalar]}")
    converted: Number
    if scalar in _INTEGERS:
        integer = int(word, 8 if re.fullmatch(r"[-+]?0\d+", word) else 0) % (1 << 8 * layout.size)
        (converted,) = layout.unpack(integer.to_bytes(layout.size, "little"))
        return converted
    real = float.fromhex(word) if "x" in word.lower() else float(word)
    try:
        (converted,) = layout.unpack(layout.pack(real))
    except OverflowError:
        converted = math.copysign(math.inf, real)
    return converted
