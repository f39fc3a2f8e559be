"""Colours of samples of plain materials, sixteen at a time: a texture times light from the vertices."""

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper
from sprue.kernels.raster_texture import Filtering, clamp, sample_face
from sprue.kernels.simd import Vector, greater, pack, splat

NEARNESS, INVERSE_W, U, V, RED, GREEN, BLUE, ALPHA = range(8)
"""What is interpolated across a face. From `U` on, each is divided by w, which makes it linear on screen."""


@helper
def interpolate(planes: Floats, which: int, x: Vector, y: Vector) -> Vector:
    """One attribute at some samples. The (3, 16) planes hold each one's value, and its steps in x and y."""
    return x * planes[1, which] + (y * planes[2, which] + planes[0, which])


@helper
def shade(
    planes: Floats,
    x: Vector,
    y: Vector,
    texels: Array,
    levels: Ints,
    filtering: Filtering,
    detail: tuple[np.float32, bool],
) -> Vector:
    """Shade queued samples into packed colours, whose alpha is not premultiplied."""
    w = 1 / interpolate(planes, INVERSE_W, x, y)
    red = green = blue = alpha = w * 255
    if len(levels):
        u, v = interpolate(planes, U, x, y) * w, interpolate(planes, V, x, y) * w
        texel = sample_face(texels, levels, filtering, detail, u, v)
        scale = alpha / greater(texel[3], splat(1e-3))
        red, green, blue, alpha = texel[0] * scale, texel[1] * scale, texel[2] * scale, texel[3] * w
    return pack(
        (
            clamp(red * interpolate(planes, RED, x, y) + 0.5, 255),
            clamp(green * interpolate(planes, GREEN, x, y) + 0.5, 255),
            clamp(blue * interpolate(planes, BLUE, x, y) + 0.5, 255),
            clamp(alpha * interpolate(planes, ALPHA, x, y) + 0.5, 255),
        )
    )
