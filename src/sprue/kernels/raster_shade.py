"""Colours of samples, sixteen at a time: interpolation, texture filtering and shading."""

import math

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper
from sprue.kernels.simd import Vector, floor, gather_pairs, greater, lesser, offsets, pack, splat, unpack

NEARNESS, INVERSE_W, U, V, RED, GREEN, BLUE, ALPHA = range(8)
"""What is interpolated across a face. From `U` on, each is divided by w, which makes it linear on screen."""

Rgba = tuple[Vector, Vector, Vector, Vector]


@helper
def interpolate(planes: Floats, which: int, x: Vector, y: Vector) -> Vector:
    """One attribute at some samples. The (3, 16) planes hold each one's value, and its steps in x and y."""
    return x * planes[1, which] + (y * planes[2, which] + planes[0, which])


@helper
def level_of_detail(levels: Ints, uv_per_sample: float) -> np.float32:
    """The mipmap, with a fraction towards the next, in which a sample covers the area of one texel."""
    texels = np.float32(uv_per_sample * levels[0, 1] * levels[0, 2])
    if not texels > 1:
        return np.float32(0)
    return np.float32(min(0.5 * math.log2(texels), len(levels) - 1))


@helper
def shade(planes: Floats, x: Vector, y: Vector, texels: Array, levels: Ints, detail: np.float32) -> Vector:
    """Shade queued samples into packed colours, whose alpha is not premultiplied."""
    w = 1 / interpolate(planes, INVERSE_W, x, y)
    red = green = blue = alpha = w * 255
    if len(levels):
        u, v = interpolate(planes, U, x, y) * w, interpolate(planes, V, x, y) * w
        u, v = _clamp(u - floor(u), 1), _clamp(v - floor(v), 1)
        level = int(detail)
        texel = _bilinear(texels, levels, level, u, v)
        if detail > level:
            texel = _mix(texel, _bilinear(texels, levels, level + 1, u, v), splat(detail - level))
        scale = alpha / greater(texel[3], splat(1e-3))
        red, green, blue, alpha = texel[0] * scale, texel[1] * scale, texel[2] * scale, texel[3] * w
    return pack(
        (
            _clamp(red * interpolate(planes, RED, x, y) + 0.5, 255),
            _clamp(green * interpolate(planes, GREEN, x, y) + 0.5, 255),
            _clamp(blue * interpolate(planes, BLUE, x, y) + 0.5, 255),
            _clamp(alpha * interpolate(planes, ALPHA, x, y) + 0.5, 255),
        )
    )


@helper
def _clamp(value: Vector, most: float) -> Vector:
    """Clamp each lane to the range from 0 to `most`. NaN gives 0."""
    return lesser(greater(value, splat(0)), splat(most))


@helper
def _mix(a: Rgba, b: Rgba, t: Vector) -> Rgba:
    return (
        a[0] + (b[0] - a[0]) * t,
        a[1] + (b[1] - a[1]) * t,
        a[2] + (b[2] - a[2]) * t,
        a[3] + (b[3] - a[3]) * t,
    )


@helper
def _bilinear(texels: Array, levels: Ints, level: int, u: Vector, v: Vector) -> Rgba:
    """The colours at (u, v), both from 0 to 1. The level's border makes every neighbour exist."""
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = u * width + 0.5, v * height + 0.5
    where, across = offsets(x, y, width + 2), x - floor(x)
    left, right = gather_pairs(texels, start, where)
    upper = _mix(unpack(left), unpack(right), across)
    left, right = gather_pairs(texels, start + width + 2, where)
    return _mix(upper, _mix(unpack(left), unpack(right), across), y - floor(y))
