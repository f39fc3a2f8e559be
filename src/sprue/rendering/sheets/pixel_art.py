"""Turns the samples of a canvas into pixel art. There is no dither, and no colour is ever blended."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Floats, Ints, Pixels, frozen
from sprue.kernels import raster_ramps, raster_thin, raster_votes
from sprue.kernels.raster_votes import TABLE_BITS, VOTE
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.canvas import Canvas
from sprue.rendering.lights import KEY, LIGHTS
from sprue.rendering.sheets.oklab import EMPHASIS, squared_distances, to_oklab
from sprue.rendering.sheets.style import Inks, packed

_DARK_BONUS = 1.8
"""How much more a black sample counts than a white one, so that eyes and seams survive."""


class Planes(NamedTuple):
    """The (H, W) pixels of a whole frame."""

    colours: Array
    normals: Array
    """Like `colours`, packed in uint32 with red lowest."""
    nearness: Floats
    """In pixels in front of the origin, or minus infinity."""


class _Tables(NamedTuple):
    """Inks as the kernels take them. Swatch 0 is clear."""

    swatch_of: Pixels
    weights: Ints
    distances: Floats
    ramps: Array


class PixelArt:
    """Makes the frames of one direction, in order. A pixel that has hardly changed keeps its colour."""

    def __init__(self, inks: Inks, view: Camera) -> None:
        self._tables, self._turn = _tables(inks), view.turn
        self._camera: Camera | None = None
        self._votes = np.zeros((0, 0), VOTE)
        towards = normalised(np.array(LIGHTS[KEY].direction)) @ view.level
        self._light = np.asarray(view.turn @ towards, np.float32)

    def planes(self, canvas: Canvas, camera: Camera) -> Planes:
        """Return the next frame, from an unlit canvas with normals and `raster_votes.SAMPLES`."""
        if camera is not self._camera:
            self._follow(camera)
        (colours, nearness, facings), tables, votes = canvas.samples(), self._tables, self._votes
        swatches, picks = np.empty(colours.shape, np.uint8), np.empty((*votes.shape, 2), np.int32)
        raster_votes.label(colours, tables.swatch_of, swatches)
        raster_thin.find_thin(swatches, nearness, camera.zoom, tables.distances, picks)
        raster_votes.vote(swatches, nearness, facings, picks, tables.weights, self._turn, camera.zoom, votes)
        steps = np.full(shape := votes.shape, raster_ramps.BASE, np.uint8)
        raster_ramps.choose_steps(votes, self._light, steps)
        planes = Planes(np.empty(shape, np.uint32), np.empty(shape, np.uint32), np.empty(shape, np.float32))
        raster_ramps.colour(votes, steps, tables.ramps, *planes)
        raster_ramps.remove_orphans(votes, tables.distances, planes.colours)
        return planes

    def _follow(self, camera: Camera) -> None:
        """Move to another canvas, in which each vote keeps its place from the origin."""
        old, self._votes = self._votes, np.zeros((camera.height, camera.width), VOTE)
        if self._camera:
            left, top = (int(new - was) for new, was in zip(camera.origin, self._camera.origin, strict=True))
            place = self._votes[max(top, 0) :, max(left, 0) :][: len(old), : old.shape[1]]
            if min(left, top) >= 0 and place.shape == old.shape:
                place[:] = old
        self._camera = camera


@lru_cache(maxsize=4)
def _tables(inks: Inks) -> _Tables:
    swatches, side = to_oklab(inks.swatches) * EMPHASIS, 1 << TABLE_BITS
    cells = to_oklab((np.indices((side,) * 3).reshape(3, -1).T + 0.5) * (256 / side) - 0.5) * EMPHASIS
    nearest = (cells @ (-2 * swatches.T) + (swatches**2).sum(1)).argmin(1)
    distances = np.pad(np.sqrt(squared_distances(swatches, swatches)), (1, 0))
    ramps = np.pad([[*map(packed, ramp)] for ramp in inks.ramps], ((1, 0), (0, 0)))
    weights = np.pad(16 * (1 + _DARK_BONUS * (1 - swatches[:, 0]) ** 2), (1, 0))
    return _Tables(
        frozen(nearest + 1, np.uint8),
        frozen(weights, np.int32),
        frozen(distances, np.float32),
        frozen(ramps, np.uint32),
    )
