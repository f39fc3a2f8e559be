"""Encodes the depth of trimmed frames, and packs them into one image or several."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Floats, Pixels

_GAP = 2
"""Clear pixels between frames, so that a filtering sampler never mixes two."""
_OPEN_SHELVES = 8
_STEPS_PER_PIXEL, _AT_ORIGIN, _NOTHING = 256, 1 << 23, (1 << 24) - 1
"""Depth is the three bytes of an opaque pixel, which any browser and engine reads back exactly."""

Size = tuple[int, int]
"""A width and a height in pixels."""


class Cel(NamedTuple):
    """What is left of a frame once its clear border is trimmed."""

    x: int
    y: int
    """The cel's top left corner lay at (`x`, `y`) in the whole frame."""
    color: Pixels
    """(height, width, 4) RGBA."""
    depth: Pixels | None = None
    """(height, width, 3), as `encode_depth` gives it."""
    normal: Pixels | None = None
    """(height, width, 4): the opaque pixels of a normal map."""

    @property
    def size(self) -> Size:
        """The width and height."""
        return self.color.shape[1], self.color.shape[0]


class Atlas(NamedTuple):
    """Where each cel lies. Cels with the same pixels share a place."""

    width: int
    height: int
    places: list[tuple[int, int]]

    def paint(self, images: Sequence[Pixels], background: int | tuple[int, ...]) -> Pixels:
        """Return the (height, width, channels) sheet, given one image for each cel."""
        sheet = np.empty((self.height, self.width, images[0].shape[2]), np.uint8)
        sheet[:] = np.full(sheet.shape[1:], background, np.uint8)
        for (x, y), image in zip(self.places, images, strict=True):
            sheet[y : y + image.shape[0], x : x + image.shape[1]] = image
        return sheet


def encode_depth(depth: Floats) -> Pixels:
    """Encode (h, w) depths, in pixels behind the origin, as (h, w, 3), red first. White is nothing."""
    steps = np.rint(depth * np.float32(_STEPS_PER_PIXEL) + np.float32(_AT_ORIGIN)).clip(0, _NOTHING)
    return steps.astype(">u4", order="C").view(np.uint8).reshape(*depth.shape, 4)[..., 1:]


def mean_depth(encoded: Pixels) -> float:
    """Return the mean depth of what is drawn, in pixels; or the greatest depth, if nothing is."""
    steps = encoded @ np.array([1 << 16, 1 << 8, 1])
    drawn = steps[steps != _NOTHING]
    return round(((float(drawn.mean()) if len(drawn) else _NOTHING) - _AT_ORIGIN) / _STEPS_PER_PIXEL, 2)


def arrange(cels: Sequence[Cel], run: int, most: int) -> Iterator[tuple[range, Atlas]]:
    """Pack cels on pages of at most `most` pixels a side, which each cel must fit by itself.

    Yields the cels of each page, which follow each other, and their places. A page ends with a whole `run`
    of cels, which is one direction, unless it has no room for that.
    """
    firsts: dict[tuple[object, ...], int] = {}
    originals = [firsts.setdefault(_identity(cel), index) for index, cel in enumerate(cels)]
    sizes = [cel.size for cel in cels]

    def page(start: int, stop: int) -> Atlas | None:
        distinct = dict.fromkeys(originals[start:stop])
        if (atlas := pack([sizes[index] for index in distinct], most)) is None:
            return None
        places = dict(zip(distinct, atlas.places, strict=True))
        return atlas._replace(places=[places[index] for index in originals[start:stop]])

    start, stop, atlas = 0, len(cels), page(0, len(cels))
    while start < len(cels):
        if atlas is None:
            stop = _last_stop(partial(page, start), start, len(cels))
            whole = stop - stop % run
            stop = whole if whole > start and page(start, whole) else stop
        atlas = atlas or page(start, stop)
        assert atlas
        yield range(start, stop), atlas
        start, atlas = stop, None


def _last_stop(page: Callable[[int], Atlas | None], start: int, end: int) -> int:
    """Return a stop, up to `end`, for which the cels from `start` make a page, and one more would not."""
    fitting = 1
    while start + 2 * fitting < end and page(start + 2 * fitting):
        fitting *= 2
    stops = range(start + fitting + 1, min(start + 2 * fitting, end) + 1)
    return start + fitting + bisect_left(stops, True, key=lambda stop: page(stop) is None)


def pack(sizes: Sequence[Size], most: int) -> Atlas | None:
    """Put sizes on shelves, tallest first, in a roughly square sheet. Return `None` if they do not fit."""
    if sum(map(math.prod, sizes)) > most**2:
        return None
    order = sorted(range(len(sizes)), key=lambda index: -sizes[index][1])
    spaced = [(sizes[index][0] + _GAP, sizes[index][1] + _GAP) for index in order]
    side, widest = math.sqrt(sum(w * h for w, h in spaced)), max(w for w, _ in spaced)
    for width in (round(side * 1.05), most + _GAP):
        atlas = _shelve(spaced, max(widest, min(width, most + _GAP)))
        if max(atlas.width, atlas.height) <= most:
            return atlas._replace(
                places=[place for _, place in sorted(zip(order, atlas.places, strict=True))]
            )
    return None


def _identity(cel: Cel) -> tuple[object, ...]:
    """Return a key that is equal for cels that can share a place."""
    return cel.color.shape, *[image.tobytes() for image in cel[2:] if image is not None]


def _shelve(sizes: Sequence[Size], width: int) -> Atlas:
    """Put each size on a recent shelf that has room. Sizes include the gap, and heights never rise."""
    shelves: list[list[int]] = []
    places, bottom = [], 0
    for w, h in sizes:
        shelf = next((shelf for shelf in shelves[-_OPEN_SHELVES:] if shelf[0] + w <= width), None)
        if shelf is None:
            shelves.append(shelf := [0, bottom])
            bottom += h
        places.append((shelf[0], shelf[1]))
        shelf[0] += w
    return Atlas(max(x for x, _ in shelves) - _GAP, bottom - _GAP, places)
