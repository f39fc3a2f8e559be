"""Draw the chart of docs/performance.md from that page's tables."""

import math
import re
from html import escape

_PEERS = "Panda3D|NumPy|llvmpipe"
_RACE = re.compile(rf"(?m)^\| ([^|]+) \| ([\d.]+)× faster than [^|]*({_PEERS})")
_TITLE = "Times as fast as a peer, in the same run"
_WIDTH, _ROW, _ONE, _DECADE = 860, 30, 470, 120
"""Pixels: of the picture, of a row, to a ratio of 1, and to each factor of ten."""


def chart(page: str) -> str:
    """Return an SVG with a bar for each row that is faster than a peer, on a logarithmic scale."""
    races = _RACE.findall(page)
    bottom = _ROW * (len(races) + 1.5)
    shapes = ['<rect width="100%" height="100%" rx="8" fill="#fff"/>', _text(20, 26, _TITLE, weight=600)]
    for ratio in (1, 10, 100):
        shapes += [
            f'<path d="M{_x(ratio):.0f} 40V{bottom:.0f}" stroke="#d5dae1" stroke-width="1.5"/>',
            _text(_x(ratio), bottom + 16, f"{ratio}×", "middle"),
        ]
    for row, (work, ratio, peer) in enumerate(races):
        top, end = _ROW * (row + 1.5), _x(float(ratio))
        shapes += [
            _text(_ONE - 30, top + 15, work.replace("`", ""), "end"),
            f'<path d="M{_ONE} {top + 10:.0f}H{end:.0f}" stroke="#f08a24" stroke-width="20"/>',
            _text(end + 8, top + 15, f"{ratio}× {peer}", weight=600),
        ]
    frame = f'viewBox="0 0 {_WIDTH} {bottom + 28:.0f}" font-family="sans-serif" font-size="13" fill="#24292f"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])


def _x(ratio: float) -> float:
    return _ONE + _DECADE * math.log10(ratio)


def _text(x: float, y: float, text: str, anchor: str = "start", weight: int = 400) -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}">{escape(text)}</text>'
    )
