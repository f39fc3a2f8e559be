"""Shrinks images, by what their numbers mean: colours, directions or plain data."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from sprue.assets.color import to_linear, to_srgb
from sprue.assets.material import BASE_COLOR, EMISSIVE, EXTENSION_MAP, NORMAL
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Pixels

Kind = Literal["color", "normal", "data"]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in texels."""

_COLOR_WORDS = "color", "diffuse", "specularglossiness", "shademultiply", "matcap", "rimmultiply"
"""What the names of those maps of glTF's extensions hold that are sRGB."""
_LEAST_WEIGHT = 1e-4
"""The weight of a clear texel, so that a region that is all clear keeps its colour."""
_LIGHT_STEPS = 65535
_BYTES = np.arange(256, dtype=np.float32)
_LIGHT = to_linear(_BYTES[:, None] / 255)[:, 0].astype(np.float32)


class Filter(NamedTuple):
    """How the texels of one image are mixed."""

    kind: Kind
    by_alpha: bool = False
    """Whether a colour counts for less as it is clearer."""
    cutoff: float | None = None
    """The alpha from which a cut-out is solid. The same part of the image then stays solid."""
    nearest: bool = False
    """Whether texels are picked, and never mixed."""


def kind_of(name: str) -> Kind:
    """Return what the numbers of a material's map mean."""
    own = name.rpartition("/")[2].lower() if name.startswith(EXTENSION_MAP) else ""
    if name == NORMAL or own.endswith("normaltexture"):
        return "normal"
    is_color = name in (BASE_COLOR, EMISSIVE) or any(word in own for word in _COLOR_WORDS)
    return "color" if is_color else "data"


def shrunk(
    pixels: Pixels, size: tuple[int, int], how: Filter, box: Box | None = None, used: Array | None = None
) -> Pixels:
    """Return (height, width, 4) RGBA at a smaller width and height.

    `box` is the part of the image to take. Texels outside the (height, width) mask `used` lend no colour.
    """
    box = box or (0, 0, pixels.shape[1], pixels.shape[0])
    if how.nearest:
        return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST, box))
    # At a whole ratio a box gives what a mipmap does. At any other it would take uneven numbers of texels.
    is_whole = not any(
        number % 1 for number in (*box, (box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1])
    )
    window = Image.Resampling.BOX if is_whole else Image.Resampling.HAMMING

    def resized(values: Array) -> Array:
        return np.asarray(Image.fromarray(values).resize(size, window, box))

    def means(table: Array, channels: range, weights: Array | None) -> Array:
        planes = (table[pixels[..., channel]] for channel in channels)
        if weights is None:
            return np.dstack([*map(resized, planes)])
        totals = np.maximum(resized(weights), np.float32(1e-12))
        return np.dstack([resized(plane * weights) / totals for plane in planes])

    weights = None if used is None else used.astype(np.float32)
    alpha = np.full((*size[::-1], 1), 255, np.float32)
    if pixels[..., 3].min() < 255:
        alpha = means(_BYTES, range(3, 4), weights)
        if how.cutoff is not None:
            inside = None if weights is None else resized(weights) > 0.5
            alpha *= _gain(_within(pixels[..., 3], used), _within(alpha, inside), how.cutoff * 255)
        if how.by_alpha:
            solidity = np.maximum(_BYTES / 255, np.float32(_LEAST_WEIGHT))[pixels[..., 3]]
            weights = solidity if weights is None else solidity * weights
    colors = means(_LIGHT if how.kind == "color" else _BYTES, range(3), weights)
    if how.kind == "color":
        colors = _srgb_bytes()[(colors.clip(0, 1) * _LIGHT_STEPS + 0.5).astype(np.uint16)]
    elif how.kind == "normal":
        colors = unit_normals(colors)
    return np.dstack([to_bytes(colors), to_bytes(alpha)])


def unit_normals(texels: Array, scale: float = 1.0) -> Pixels:
    """Return (..., 3) texels of a normal map at unit length, with X and Y multiplied by `scale` first."""
    vectors = (texels / np.float32(127.5) - 1) * np.array([scale, scale, 1], np.float32)
    vectors[..., 2] += np.abs(vectors).sum(-1) < 0.02  # opposite normals leave no direction
    return to_bytes((normalised(vectors) + 1) * 127.5)


def to_bytes(values: Array) -> Pixels:
    """Round numbers from 0 to 255."""
    return values if values.dtype == np.uint8 else np.asarray((values + 0.5).clip(0, 255), np.uint8)


def _within(values: Array, mask: Array | None) -> Array:
    return values.ravel() if mask is None else values[mask].ravel()


def _gain(before: Array, after: Array, cutoff: float) -> float:
    """Return the factor on the alphas `after` that lets as large a part pass the cutoff as did `before`."""
    solid = round(np.count_nonzero(before >= cutoff) / len(before) * len(after))
    if not 0 < solid < len(after):
        return 1.0
    faintest_solid, boldest_clear = np.partition(after, (-solid - 1, -solid))[[-solid, -solid - 1]].tolist()
    if boldest_clear < cutoff <= faintest_solid or not faintest_solid:
        return 1.0
    return float(np.ceil(cutoff) / faintest_solid)


@cache
def _srgb_bytes() -> Pixels:
    """Return the sRGB byte of each step of linear light."""
    return to_bytes(to_srgb(np.linspace(0, 1, _LIGHT_STEPS + 1)[:, None])[:, 0] * 255)
