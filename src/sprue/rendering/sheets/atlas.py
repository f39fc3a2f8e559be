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


class Cel(NamedTuple):
    """What is left of a frame once its clear border is trimmed."""

    x: int
    y: int
    """The cel's top left corner lay at (`x`, `y`) in the whole frame."""
    color: Pixels
    """(height, width, 4) RGBA."""
    depth: Pixels | None = None
    """(height, width, 3), as `encode_depth` gives it."""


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
    """Pack cels on shelves, tallest first, in a roughly square sheet of at most `most` pixels a side."""
    firsts: dict[tuple[object, ...], int] = {}
    originals = [firsts.setdefault(_identity(cel), index) for index, cel in enumerate(cels)]
    order = sorted(firsts.values(), key=lambda index: -cels[index].color.shape[0])
    sizes = [(cels[i].color.shape[1] + _GAP, cels[i].color.shape[0] + _GAP) for i in order]
    side, widest = math.sqrt(sum(w * h for w, h in sizes)), max(w for w, _ in sizes)
    trials = (
        _shelve(sizes, max(widest, min(width, most + _GAP))) for width in (round(side * 1.05), most + _GAP)
    )
    best = next((trial for trial in trials if max(trial.width, trial.height) <= most), None)
    if best is None:
        raise too_large(name, most)
    places = dict(zip(order, best.places, strict=True))
    return best._replace(places=[places[index] for index in originals])


def too_large(name: str, most: int) -> LimitError:
    """Return the error for a sheet whose frames do not fit."""
    return LimitError(
        f"the frames of {name} do not fit in a sheet of {most:,} × {most:,} pixels",
        "lower `fps`, `directions` or `scale`, or raise `max_size`",
    )


def _identity(cel: Cel) -> tuple[object, ...]:
    return cel.color.shape, cel.color.tobytes(), None if cel.depth is None else cel.depth.tobytes()


def _shelve(sizes: Sequence[tuple[int, int]], width: int) -> Atlas:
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
