"""The kit's one texture: a grid of swatches, each a gradient from a lit colour down to a shaded one."""

from collections.abc import Mapping

import numpy as np
from PIL import ImageColor

from sprue.core.arrays import Array, Doubles, Pixels
from sprue.core.png import encode_png

Swatch = tuple[str, str]
"""The colours at the top and at the bottom of a gradient."""

SWATCHES: dict[str, Swatch] = {
    "fur": ("#ff9d3c", "#e85d1c"),
    "cream": ("#fffaf0", "#f8dcc0"),
    "socks": ("#6a4038", "#40262c"),
    "ear": ("#ffe3cf", "#e88f7e"),
    "ink": ("#2a2030", "#17121e"),
    "eye": ("#17121e", "#6a3420"),
    "white": ("#ffffff", "#e4e8f4"),
    "pink": ("#ff9c8c", "#f0706c"),
    "green": ("#74c050", "#2c7e48"),
    "moss": ("#3f9450", "#1e5c42"),
    "leather": ("#b4743e", "#74402a"),
    "wood": ("#8c5a38", "#553222"),
    "gold": ("#ffe070", "#e8961e"),
    "steel": ("#eaf2fa", "#8496b4"),
    "iron": ("#76849e", "#404a66"),
    "blue": ("#4496f4", "#2650b8"),
    "red": ("#f4524a", "#b02038"),
    "purple": ("#9668ea", "#4c2ea0"),
    "navy": ("#3c4670", "#20243e"),
    "sand": ("#f4dca4", "#cca468"),
    "glow": ("#c4fff8", "#20c8e8"),
    "teal": ("#3cc8c0", "#167c94"),
}

_COLUMNS, _ROWS = 8, 4
_CELL = 16, 32
"""A swatch's width and height in pixels."""
_INSET = 0.2
"""The share of a cell's height at each end that the gradient leaves flat, so that mipmaps do not bleed."""


def swatch_uvs(swatches: Array, shades: Array) -> Doubles:
    """Return (n, 2) UVs for (n,) swatch numbers, and (n,) shades from 0 at the top to 1 at the bottom."""
    row, column = np.divmod(swatches, _COLUMNS)
    return np.column_stack([(column + 0.5) / _COLUMNS, (row + _INSET + shades * (1 - 2 * _INSET)) / _ROWS])


def palette_png(changes: Mapping[str, Swatch] | None = None) -> bytes:
    """Return the texture as a PNG file, with the swatches in `changes` recoloured."""
    width, height = _CELL
    pixels: Pixels = np.full((_ROWS * height, _COLUMNS * width, 4), 255, np.uint8)
    shades = (((np.arange(height) + 0.5) / height - _INSET) / (1 - 2 * _INSET)).clip(0, 1)[:, None, None]
    for number, swatch in enumerate({**SWATCHES, **(changes or {})}.values()):
        top, bottom = np.array([ImageColor.getrgb(colour) for colour in swatch])
        y, x = number // _COLUMNS * height, number % _COLUMNS * width
        pixels[y : y + height, x : x + width, :3] = np.rint(top + (bottom - top) * shades)
    return encode_png(pixels, trim_alpha=True)
