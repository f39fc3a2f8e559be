"""Textures in the form that the rasteriser filters."""

import weakref
from typing import NamedTuple

import numpy as np
from PIL import Image

from sprue.core.arrays import Array, Ints, Pixels, frozen


class Mipmaps(NamedTuple):
    """An image at every size down to one texel. Alpha is premultiplied, so that holes lend no colour."""

    texels: Array
    """uint32 RGBA: the levels end to end, each inside a border of one wrapped texel."""
    levels: Ints
    """(L, 3): each level's start, width and height."""


UNTEXTURED = Mipmaps(frozen([], np.uint32), frozen(np.zeros((0, 3)), np.int32))

_made: dict[tuple[int, bool], Mipmaps] = {}


def mipmaps_of(pixels: Pixels, *, alpha: bool = True) -> Mipmaps:
    """Make the mipmaps of (H, W, 4) RGBA, with or without its alpha. They are kept while the array lives."""
    key = id(pixels), alpha
    if key not in _made:
        _made[key] = _build(pixels, alpha)
        weakref.finalize(pixels, _made.pop, key, None)
    return _made[key]


def _build(pixels: Pixels, alpha: bool) -> Mipmaps:
    image = Image.fromarray(pixels)
    if not alpha:
        image.putalpha(255)
    images = [image.convert("RGBa")]
    while max((last := images[-1]).size) > 1:
        images.append(last.resize((max(1, last.width // 2), max(1, last.height // 2)), Image.Resampling.BOX))
    words = (np.frombuffer(image.tobytes(), np.uint32).reshape(image.height, -1) for image in images)
    bordered = [np.pad(level, 1, "wrap").ravel() for level in words]
    starts = np.cumsum([0, *map(len, bordered[:-1])])
    levels = [(start, *image.size) for start, image in zip(starts, images, strict=True)]
    return Mipmaps(frozen(np.concatenate(bordered), np.uint32), frozen(levels, np.int32))
