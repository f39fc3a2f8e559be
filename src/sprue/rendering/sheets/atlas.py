"""Trims frames, encodes their depth, and packs them into one image."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from sprue.core.arrays import Floats, Pixels
from sprue.core.errors import LimitError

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

    @property
    def size(self) -> Size:
        """The width and height."""
        return self.color.shape[1], self.color.shape[0]


class Atlas(NamedTuple):
    """Where each cel lies. Cels with the same pixels share a place."""

    width: int
    height: int
    places: list[tuple[int, int]]

    def paint(self, images: Sequence[Pixels], background: int) -> Pixels:
        """Return the (height, width, channels) sheet, given one image for each cel."""
        sheet = np.full((self.height, self.width, images[0].shape[2]), background, np.uint8)
        for (x, y), image in zip(self.places, images, strict=True):
            sheet[y : y + image.shape[0], x : x + image.shape[1]] = image
        return sheet


def covered(color: Pixels) -> tuple[slice, slice]:
    """Return the rows and columns that are not clear, and at least one pixel, since engines need one."""
    image = Image.frombuffer("RGBA", color.shape[1::-1], color, "raw", "RGBA", 0, 1)
    left, top, right, bottom = image.getbbox() or (0, 0, 1, 1)
    return slice(top, bottom), slice(left, right)


def encode_depth(depth: Floats) -> Pixels:
    """Encode (h, w) depths, in pixels behind the origin, as (h, w, 3), red first. White is nothing."""
    steps = np.rint(depth * np.float32(_STEPS_PER_PIXEL) + np.float32(_AT_ORIGIN)).clip(0, _NOTHING)
    return steps.astype(">u4", order="C").view(np.uint8).reshape(*depth.shape, 4)[..., 1:]


def mean_depth(encoded: Pixels) -> float:
    """Return the mean depth of what is drawn, in pixels; or the greatest depth, if nothing is."""
    steps = encoded @ np.array([1 << 16, 1 << 8, 1])
    drawn = steps[steps != _NOTHING]
    return round(((float(drawn.mean()) if len(drawn) else _NOTHING) - _AT_ORIGIN) / _STEPS_PER_PIXEL, 2)


def arrange(cels: Sequence[Cel], most: int, name: str) -> Atlas:
    """Pack cels in a sheet of at most `most` pixels a side, or refuse the sheet by its name."""
    firsts: dict[tuple[object, ...], int] = {}
    originals = [firsts.setdefault(identity(cel), index) for index, cel in enumerate(cels)]
    atlas = pack([cels[index].size for index in firsts.values()], most)
    if atlas is None:
        raise too_large(name, most)
    places = dict(zip(firsts.values(), atlas.places, strict=True))
    return atlas._replace(places=[places[index] for index in originals])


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


def capacity(size: Size, most: int) -> int:
    """Return how many cels of one size fit in a sheet of `most` pixels a side."""
    return math.prod((most + _GAP) // (side + _GAP) for side in size)


def most_drawn_pixels(most: int) -> int:
    """Return the most pixels in all the cels of a sheet. Repeats share a place, but memory needs a bound."""
    return 4 * most**2


def too_large(name: str, most: int) -> LimitError:
    """Return the error for a sheet whose frames do not fit."""
    return LimitError(
        f"the frames of {name} do not fit in a sheet of {most:,} × {most:,} pixels",
        "lower `fps`, `directions` or `scale`, or raise `max_size`",
    )


def identity(cel: Cel) -> tuple[object, ...]:
    """Return a key that is equal for cels that can share a place."""
    return cel.color.shape, cel.color.tobytes(), None if cel.depth is None else cel.depth.tobytes()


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
