"""Draws the headline figures as target/bench/speed.svg. Each part replaces its own panel, and keeps the others."""

import json
import math
from collections.abc import Iterator
from xml.sax.saxutils import escape

from kerfdev import toolchain

FOLDER = toolchain.TARGET / "bench"
WIDTH, LINE, PARITY, PER_DOUBLING = 820, 22, 400, 80

# A title, and each bar's label and ratio.
Panel = tuple[str, dict[str, float]]


def update(part: str, panel: Panel) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    data = FOLDER / "speed.json"
    panels = (json.loads(data.read_text()) if data.exists() else {}) | {part: panel}
    data.write_text(json.dumps(panels))
    (FOLDER / "speed.svg").write_text("\n".join(draw([panels[name] for name in sorted(panels)])) + "\n")


def draw(panels: list[Panel]) -> Iterator[str]:
    height = LINE * (sum(len(bars) + 2 for _, bars in panels) + 1)
    font = 'font-family="sans-serif" font-size="13"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {font}>'
    yield '<rect width="100%" height="100%" fill="white"/>'
    y = 0
    for title, bars in panels:
        y += LINE
        yield f'<text x="10" y="{y}" font-weight="bold">{escape(title)}</text>'
        yield f'<path d="M{PARITY} {y + 6}v{LINE * len(bars)}" stroke="#444"/>'
        for label, ratio in bars.items():
            y += LINE
            left, right = sorted([PARITY, PARITY + round(PER_DOUBLING * math.log2(ratio))])
            yield f'<text x="{PARITY - 20}" y="{y}" text-anchor="end">{escape(label)}</text>'
            yield f'<rect x="{left}" y="{y - 12}" width="{right - left}" height="15" fill="#2f6fb0"/>'
            yield f'<text x="{right + 6}" y="{y}">{ratio:.2f}x</text>'
        y += LINE
    yield f'<text x="10" y="{y + 8}" fill="#555">Speed over the peer. The scale is logarithmic.</text>'
    yield "</svg>"
