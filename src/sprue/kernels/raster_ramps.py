"""The second half of pixel art: each pixel of `raster_votes` takes a step of its swatch's ramp."""

import numpy as np

from sprue.core.arrays import Array, Floats, Pixels
from sprue.kernels.jit import helper, kernel
from sprue.kernels.raster_cels import SIDES
from sprue.kernels.raster_normals import FLAT, normal_pixel
from sprue.kernels.raster_thin import CONTRAST

CONTOUR, SHADE, BASE, HIGHLIGHT = range(4)
"""The steps of a ramp, from the darkest."""
SHADE_BELOW, HIGHLIGHT_ABOVE = 0.38, 0.87
"""The cosines, between a normal and the way to the light, at which the step changes."""
CONTOUR_DEPTH = 2.0
"""A pixel that lies this many pixels behind its neighbour draws the line round that."""
_AROUND = (*SIDES, (-1, -1), (-1, 1), (1, -1), (1, 1))


@kernel
def choose_steps(votes: Array, light: Floats, steps: Pixels) -> None:
    """Give each of (H, W) pixels a step, by a (3,) unit vector to the light. The border is left alone.

    The light is averaged with that of the neighbours on the same surface, so that steps form clusters.
    """
    for row in range(1, votes.shape[0] - 1):
        for column in range(1, votes.shape[1] - 1):
            own = votes[row, column]
            if not own.swatch or own.is_unlit:
                continue
            total, count, is_behind = 2 * _lit(own.normal, light), 2, False
            for down, right in SIDES:
                other, beyond = votes[row + down, column + right], votes[row - down, column - right]
                ahead = other.nearness - own.nearness
                if other.swatch and abs(ahead) <= CONTOUR_DEPTH:
                    total, count = total + _lit(other.normal, light), count + 1
                elif other.swatch and beyond.swatch and not other.is_thin and not own.is_thin:
                    # On a surface that is merely steep, the pixel on the other side is as far back again.
                    is_behind |= ahead - max(own.nearness - beyond.nearness, 0) > CONTOUR_DEPTH
            step = SHADE + (total >= SHADE_BELOW * count) + (total > HIGHLIGHT_ABOVE * count)
            steps[row, column] = CONTOUR if is_behind else step


@helper
def _lit(normal: Floats, light: Floats) -> float:
    return float(normal[0] * light[0] + normal[1] * light[1] + normal[2] * light[2])


@kernel
def colour(
    votes: Array, steps: Pixels, ramps: Array, pixels: Array, normals: Array, nearness: Floats
) -> None:
    """Fill (H, W) pixels from (swatches, 4) packed ramps, and their normals and nearness from the votes."""
    for row in range(votes.shape[0]):
        for column in range(votes.shape[1]):
            own = votes[row, column]
            pixels[row, column] = ramps[own.swatch, steps[row, column]]
            normal = own.normal[0], own.normal[1], own.normal[2]
            normals[row, column] = normal_pixel(normal) if own.swatch else FLAT
            nearness[row, column] = own.nearness if own.swatch else -np.inf


@kernel
def remove_orphans(votes: Array, distances: Floats, pixels: Array) -> None:
    """Give each of (H, W) pixels that has no neighbour of its colour the colour of the likest neighbour.

    That is one of its own swatch or of a near one, and of those one with the most pixels around. A pixel
    that is far darker than all by the swatches' `distances`, as an eye is, stays. A lone one is cleared.
    """
    for row in range(1, votes.shape[0] - 1):
        for column in range(1, votes.shape[1] - 1):
            own, swatch = pixels[row, column], votes[row, column].swatch
            if not own or _count(pixels, row, column, own):
                continue
            chosen, best = np.uint32(0) if _count(pixels, row, column, np.uint32(0)) == 8 else own, -np.inf
            for down, right in _AROUND:
                other, theirs = pixels[row + down, column + right], votes[row + down, column + right].swatch
                distance = distances[swatch, theirs]
                if other and (distance <= CONTRAST or theirs < swatch):
                    score = _count(pixels, row, column, other) + 0.5 * (not down or not right) - 30 * distance
                    chosen, best = (other, score) if score > best else (chosen, best)
            pixels[row, column] = chosen


@helper
def _count(pixels: Array, row: int, column: int, pixel: np.uint32) -> int:
    """How many of a place's eight neighbours are this pixel."""
    count = 0
    for down, right in _AROUND:
        count += pixels[row + down, column + right] == pixel
    return count
