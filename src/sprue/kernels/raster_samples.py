"""Clears the samples of `raster`'s canvas, and turns them into pixels."""

import numpy as np

from sprue.core.arrays import Array, Floats, Pixels
from sprue.kernels.jit import helper, kernel

CHANNELS = np.uint64(0x00FF00FF00FF00FF)


@kernel
def clear(colours: Array, nearness: Floats, facings: Array) -> None:
    """Make every sample clear and infinitely far, with no normal."""
    words, distances, normals = colours.ravel(), nearness.ravel(), facings.ravel()
    for at in range(len(words)):
        words[at], distances[at] = 0, -np.inf
    for at in range(len(normals)):
        normals[at] = 0


@helper
def spread(packed: np.uint32) -> np.uint64:
    """Spread four bytes over a uint64, as red, blue, green and alpha, with room to sum them all at once."""
    return (np.uint64(packed) | np.uint64(packed) << 24) & CHANNELS


@helper
def _channel(spread: np.uint64, shift: int) -> np.float32:
    return np.float32(np.int32(spread >> shift & 0xFFFF))


@helper
def _byte(value: np.float32) -> np.int32:
    return np.int32(value + np.float32(0.5))


@kernel
def resolve(colours: Array, shadow: Pixels, pixels: Array) -> None:
    """Average up to 16 × 16 samples into each of (H, W) packed pixels, whose alpha is not premultiplied.

    They lie over black, with the (H, W) alpha of `shadow`, unless that is empty.
    """
    height, width = pixels.shape
    side = len(colours) // height
    count, full = np.float32(side * side), np.float32(255)
    sums, totals = np.empty(width * side, np.uint64), np.empty(width, np.uint64)
    for row in range(height):
        for y in range(side):
            for x in range(width * side):
                sums[x] = spread(colours[row * side + y, x]) + (sums[x] if y else np.uint64(0))
        for x in range(side):
            for column in range(width):
                totals[column] = sums[np.uint32(column * side + x)] + (totals[column] if x else np.uint64(0))
        for column in range(width):
            total = totals[column]
            alpha = _channel(total, 48) / count
            if len(shadow):
                alpha += (full - alpha) * np.float32(shadow[row, column]) / full
            scale = full / max(alpha * count, np.float32(1))
            red, green = _byte(_channel(total, 0) * scale), _byte(_channel(total, 32) * scale)
            blue = _byte(_channel(total, 16) * scale)
            pixels[row, column] = red | green << 8 | blue << 16 | _byte(alpha) << 24


@kernel
def nearest(nearness: Floats, pixels: Floats) -> None:
    """Give each of (H, W) pixels the greatest nearness of its samples."""
    height, width = pixels.shape
    side = len(nearness) // height
    pixels[:] = -np.inf
    for row in range(height * side):
        samples, line = nearness[row], pixels[row // side]
        for x in range(side):
            for column in range(width):
                line[column] = max(line[column], samples[np.uint32(column * side + x)])
