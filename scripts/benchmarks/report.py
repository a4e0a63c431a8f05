"""Prints measurements beside their targets."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measured figure, usually a ratio to a peer, and the bound that it should meet."""

    case: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def verdict(self) -> str:
        if self.at_least is not None:
            return f">= {self.at_least:g}{self.unit} {'met' if self.value >= self.at_least else 'MISSED'}"
        if self.at_most is not None:
            return f"<= {self.at_most:g}{self.unit} {'met' if self.value <= self.at_most else 'MISSED'}"
        return ""


def print_table(title: str, rows: Sequence[Row]) -> None:
    lines = [("case", "measured", "target", "")]
    lines += [(row.case, f"{row.value:.2f}{row.unit}", row.verdict(), row.detail) for row in rows]
    case, value, target = (max(len(line[column]) for line in lines) for column in range(3))
    print(f"\n{title}")
    for line in lines:
        print(f"  {line[0]:{case}}  {line[1]:>{value}}  {line[2]:{target}}  {line[3]}".rstrip(), flush=True)
