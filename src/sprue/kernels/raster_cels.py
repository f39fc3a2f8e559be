"""Measures, outlines and trims the frames of sprite sheets. Pixels are packed RGBA, not premultiplied."""

import numpy as np

from sprue.core.arrays import Array, Floats, Pixels
from sprue.kernels.jit import helper, kernel

SIDES = ((0, -1), (0, 1), (-1, 0), (1, 0))
"""The steps, down and right, to the four neighbours of a pixel."""


@kernel
def swept_extent(points: Floats, centre: Floats, cosine: float, sine: float, extent: Floats) -> None:
    """Widen an extent around (n, 3) points, as they turn about the vertical through a (3,) centre.

    `extent` is how far they reach sideways, up and down in a view whose pitch has this `cosine` and `sine`,
    and how far they are above or below the centre. A point that is not finite makes it infinite.
    """
    rise, lean = np.float32(cosine), np.float32(abs(sine))
    wide, up, down, high, finite = extent[0], extent[1], extent[2], extent[3], True
    for n in range(len(points)):
        x, y, z = points[n, 0] - centre[0], points[n, 1] - centre[1], points[n, 2] - centre[2]
        radius = np.sqrt(x * x + z * z)
        wide, high, finite = max(wide, radius), max(high, abs(y)), finite and radius + abs(y) < np.inf
        up, down = max(up, radius * lean + y * rise), max(down, radius * lean - y * rise)
    extent[0], extent[1], extent[2], extent[3] = wide if finite else np.inf, up, down, high


@kernel
def trim(pixels: Array) -> tuple[int, int, Pixels]:
    """Return the top, left and (h, w, 4) bytes of what is not clear in (H, W) pixels, or of one pixel."""
    height, width = pixels.shape
    columns, top, bottom = np.zeros(width, np.uint32), height, 0
    for row in range(height):
        alphas = np.uint32(0)
        for column in range(width):
            alpha = np.uint32(pixels[row, column] >> 24)
            columns[column] |= alpha
            alphas |= alpha
        if alphas:
            top, bottom = min(top, row), row + 1
    if not bottom:
        top, bottom, columns[0] = 0, 1, 1
    used = np.flatnonzero(columns)
    left, cel = used[0], np.empty((bottom - top, used[-1] + 1 - used[0]), np.uint32)
    for row in range(cel.shape[0]):
        for column in range(cel.shape[1]):
            cel[row, column] = pixels[np.uint32(top + row), np.uint32(left + column)]
    return top, left, cel.view(np.uint8).reshape(cel.shape[0], cel.shape[1], 4)


@kernel
def outline(pixels: Array, colour: int, normals: Array, nearness: Floats) -> None:
    """Fill each of (H, W) pixels with a colour, until it is as solid as the most solid beside it.

    A pixel that was clear takes that neighbour's normal and nearness, unless those arrays are empty.
    """
    height, width = pixels.shape
    alphas = np.zeros((height + 2, width + 2), np.int32)
    for row in range(height):
        for column in range(width):
            alphas[row + 1, column + 1] = pixels[row, column] >> 24
    for row in range(height):
        for column in range(width):
            own = most = alphas[row + 1, column + 1]
            source = row, column
            for down, right in SIDES:
                alpha = alphas[np.uint32(row + 1 + down), np.uint32(column + 1 + right)]
                if alpha > most:
                    most, source = alpha, (row + down, column + right)
            if most > own:
                pixels[row, column] = _filled(pixels[row, column], colour, most)
                if len(normals) and not own:
                    normals[row, column] = normals[source]
                if len(nearness) and not own:
                    nearness[row, column] = nearness[source]


@kernel
def underlay(pixels: Array, colour: int, alphas: Pixels) -> None:
    """Lay (H, W) pixels over a colour that has (H, W) alphas."""
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            under = int(np.int64(alphas[row, column]))
            if under:
                own = int(np.int64(pixels[row, column] >> 24))
                pixels[row, column] = _filled(
                    pixels[row, column], colour, own + ((255 - own) * under + 127) // 255
                )


@helper
def _filled(pixel: np.uint32, colour: int, alpha: int) -> np.uint32:
    """A pixel with as much of a colour added as raises its alpha to this, which is above 0."""
    own, mixed = np.int64(pixel >> 24), np.int64(alpha) << 24
    for shift in (0, 8, 16):
        total = np.int64(pixel >> shift & 255) * own + (colour >> shift & 255) * (alpha - own)
        mixed |= (total + alpha // 2) // alpha << shift
    return np.uint32(mixed)
