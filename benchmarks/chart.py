"""Draw the chart of docs/performance.md from its own table: `python -m benchmarks.chart`."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
_PEERS = "Panda3D|NumPy|llvmpipe"
_RACE = re.compile(rf"` \| ([^|]+) \| ([\d.]+)× faster than [^|]*({_PEERS})[^|]*\| (?:≥ ([\d.]+))?")
_TITLE = "Times as fast as a peer, in the same run. A tick marks the target."
_WIDTH, _ROW, _ONE, _DECADE = 860, 30, 470, 120
"""Pixels: of the picture, of a row, to a ratio of 1, and to each factor of ten."""


def chart(page: str) -> str:
    """An SVG with a bar for each peer that is beaten, on a logarithmic scale."""
    races = _RACE.findall(page)
    bottom = _ROW * (len(races) + 1.5)
    shapes = ['<rect width="100%" height="100%" rx="8" fill="#fff"/>', _text(20, 26, _TITLE, weight=600)]
    for ratio in (1, 10, 100):
        shapes += [
            _line(_x(ratio), 40, bottom, "#d5dae1"),
            _text(_x(ratio), bottom + 16, f"{ratio}×", "middle"),
        ]
    for row, (work, ratio, peer, target) in enumerate(races):
        top, end = _ROW * (row + 1.5), _x(float(ratio))
        shapes += [
            _text(_ONE - 30, top + 15, work.replace("`", ""), "end"),
            f'<path d="M{_ONE} {top + 10:.0f}H{end:.0f}" stroke="#f08a24" stroke-width="20"/>',
            _line(_x(float(target)), top - 3, top + 23, "#24292f") if target else "",
            _text(max(end, _x(float(target or 1))) + 8, top + 15, f"{ratio}× {peer}", weight=600),
        ]
    frame = f'viewBox="0 0 {_WIDTH} {bottom + 28:.0f}" font-family="sans-serif" font-size="13" fill="#24292f"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *filter(None, shapes), "</svg>\n"])


def _x(ratio: float) -> float:
    return _ONE + _DECADE * math.log10(ratio)


def _line(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x:.0f} {top:.0f}V{bottom:.0f}" stroke="{colour}" stroke-width="1.5"/>'


def _text(x: float, y: float, text: str, anchor: str = "start", weight: int = 400) -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}">{escape(text)}</text>'
    )


if __name__ == "__main__":
    svg = chart((DOCS / "performance.md").read_text("utf-8"))
    (DOCS / "images" / "performance.svg").write_text(svg, "utf-8")
