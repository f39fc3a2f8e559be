"""Textures in the form that the rasteriser filters.

A picture reads only the levels that suit its size, and of the finer ones only the parts that it magnifies.
So the mipmaps of a large image lie in a temporary file, and only the pages that are read take memory.
"""

import io
import mmap
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np
from PIL import Image

from sprue.assets.color import to_linear
from sprue.core.arrays import Array, Ints, Pixels, frozen
from sprue.formats.images import STRIP_ROWS, Strips

_MOST_IN_MEMORY = 1024 * 1024
"""The pixels of the largest image whose mipmaps are kept in memory."""

_BYTES = np.arange(256)
_ROOTS = np.rint(255 * np.sqrt(to_linear(np.tile(_BYTES[:, None] / 255, 4)))).astype(int).T.ravel().tolist()
"""For each byte of red, green, blue and alpha in turn, the square root of what it means in linear light."""
_SQUARES = (_BYTES**2).tolist()


class Mipmaps(NamedTuple):
    """An image at every size down to one texel. Alpha is premultiplied, so that holes lend no colour."""

    texels: Array
    """uint32 RGBA: the levels end to end, each inside a border of one wrapped texel."""
    levels: Ints
    """(L, 3): each level's start, width and height."""


UNTEXTURED = Mipmaps(frozen([], np.uint32), frozen(np.zeros((0, 3)), np.int32))


def mipmaps_of(
    image: Pixels | Strips, *, alpha: bool = True, linear: bool = False, in_memory: bool = False
) -> Mipmaps:
    """Make the mipmaps of (H, W, 4) RGBA or of its strips, with or without its alpha.

    With `linear` the image is sRGB that is to be filtered in linear light. Its red, green and blue are then
    stored as the square roots of that light, which are as fine as sRGB and far quicker to undo.

    Unless `in_memory`, a large image needs a temporary file, and raises `OSError` if it cannot have one.
    """
    if not isinstance(image, Strips):
        image = Strips(image.shape[1], image.shape[0], iter([image]))
    if in_memory or image.width * image.height <= _MOST_IN_MEMORY:
        levels = _write_levels(memory := io.BytesIO(), image, alpha, linear)
        return Mipmaps(np.frombuffer(memory.getvalue(), np.uint32), levels)
    with tempfile.TemporaryFile(prefix="sprue-") as file:  # the mapping outlives it
        levels = _write_levels(file, image, alpha, linear)
        file.flush()
        return Mipmaps(np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint32), levels)


def _write_levels(file: IO[bytes], image: Strips, alpha: bool, linear: bool) -> Ints:
    """Write `Mipmaps.texels`, and return `Mipmaps.levels`."""
    levels, width, height = [], image.width, image.height
    strips: Iterator[Image.Image] = (_premultiplied(rows, alpha, linear) for rows in image.rows)
    while True:
        levels.append((file.tell() // 4, width, height))
        half = _write_level(file, width, height, strips, _shrunk_in_light if linear else _shrunk)
        if width == height == 1:
            return frozen(levels, np.int32)
        (width, height), strips = half.size, _cut(half)


def _premultiplied(rows: Pixels, alpha: bool, linear: bool) -> Image.Image:
    strip = Image.fromarray(rows)
    if not alpha:
        strip.putalpha(255)
    if not linear:
        return strip.convert("RGBa")
    roots = strip.point(_ROOTS).convert("RGBa")
    return Image.merge("RGBa", (*roots.split()[:3], strip.getchannel("A"))) if alpha else roots


def _shrunk(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.BOX)


def _shrunk_in_light(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Shrink an image whose colours are square roots, by averaging their squares."""
    *colours, alpha = image.split()
    means = (np.asarray(_shrunk(band.point(_SQUARES, "F"), size)) for band in colours)
    roots = (Image.fromarray((np.sqrt(mean) + np.float32(0.5)).astype(np.uint8)) for mean in means)
    return Image.merge("RGBa", (*roots, _shrunk(alpha, size)))


def _cut(image: Image.Image) -> Iterator[Image.Image]:
    for top in range(0, image.height, STRIP_ROWS):
        yield image.crop((0, top, image.width, min(top + STRIP_ROWS, image.height)))


def _write_level(
    file: IO[bytes],
    width: int,
    height: int,
    strips: Iterator[Image.Image],
    shrunk: Callable[[Image.Image, tuple[int, int]], Image.Image],
) -> Image.Image:
    """Write one level inside its border, and return it at half the size."""
    step = 2 - height % 2  # with an odd height, a row of the half may straddle two strips
    half, top, start = Image.new("RGBa", (max(1, width // 2), height // step), None), 0, file.tell()
    file.write(bytes(4 * (width + 2)))
    for strip in strips:
        words = np.frombuffer(strip.tobytes(), np.uint32).reshape(-1, width)
        bordered = np.hstack([words[:, -1:], words, words[:, :1]])
        file.write(bordered.data)
        if not top:
            first_row = bordered[0]
        half.paste(shrunk(strip, (half.width, strip.height // step)), (0, top // step))
        top += strip.height
    file.write(first_row.data)
    file.seek(start)
    file.write(bordered[-1].data)
    file.seek(0, io.SEEK_END)
    return half if step == 2 else shrunk(half, (half.width, max(1, height // 2)))
