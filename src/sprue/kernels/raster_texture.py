"""Reads textures, sixteen samples at a time.

`texels` holds every mipmap of a texture as packed RGBA, red lowest, each inside a border of one wrapped
texel. `levels` is (L, 3): where each starts, and its width and height.
"""

import math

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper
from sprue.kernels.simd import (
    LANES,
    Vector,
    add_words,
    floor,
    gather_pairs,
    greater,
    largest,
    lesser,
    load,
    look_up,
    magnitude,
    offsets,
    splat,
    unpack,
)

Rgba = tuple[Vector, Vector, Vector, Vector]

Filtering = tuple[int, int, int, int, int]
"""How a texture is read: the wrap of U and of V, and the filter when magnified, when minified and between
mipmaps."""

REPEAT, CLAMP, MIRROR = range(3)
LINEAR, NEAREST, NO_MIPMAPS = range(3)


@helper
def level_of_detail(levels: Ints, filtering: Filtering, uv_per_sample: float) -> tuple[np.float32, bool]:
    """Choose the mipmap in which a sample covers the area of one texel, with a fraction towards the next.

    Returns it, and whether the nearest texel is to be taken in place of a mix of four.
    """
    magnified, minified, between = filtering[2:]
    texels = np.float32(uv_per_sample * levels[0, 1] * levels[0, 2])
    if not texels > 1:
        return np.float32(0), magnified == NEAREST
    detail = np.float32(0 if between == NO_MIPMAPS else min(0.5 * math.log2(texels), len(levels) - 1))
    return np.rint(detail) if between == NEAREST else detail, minified == NEAREST


@helper
def sample_face(
    texels: Array, levels: Ints, filtering: Filtering, detail: tuple[np.float32, bool], u: Vector, v: Vector
) -> Rgba:
    """Return a texture's bytes, filtered, at samples that share one result of `level_of_detail`."""
    u, v, level = _wrapped(u, filtering[0]), _wrapped(v, filtering[1]), int(detail[0])
    texel = _in_level(texels, levels, level, filtering, detail[1], u, v)
    if detail[0] > level:
        coarse = _in_level(texels, levels, level + 1, filtering, detail[1], u, v)
        return _mix(texel, coarse, splat(detail[0] - level))
    return texel


@helper
def _in_level(
    texels: Array, levels: Ints, level: int, filtering: Filtering, nearest: bool, u: Vector, v: Vector
) -> Rgba:
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = _place(u, splat(width), filtering[0]), _place(v, splat(height), filtering[1])
    if nearest:
        x, y = _centre(x, splat(width)), _centre(y, splat(height))
    where, across = offsets(x, y, splat(width + 2)), x - floor(x)
    upper = _across(gather_pairs(texels, start, where), across, False)
    return _mix(upper, _across(gather_pairs(texels, start + width + 2, where), across, False), y - floor(y))


@helper
def sample_lanes(
    texels: Array, table: Floats, filtering: Filtering, squared: bool, places: Rgba, count: int
) -> Rgba:
    """Return a texture's bytes, filtered, at samples that each have a mipmap of their own.

    `table` is (3, 16): the `count` levels transposed, with the starts as words. `places` holds U, V and the
    two results of `level_of_detail`. With `squared`, red, green and blue are squared before they are mixed.
    """
    u, v = _wrapped(places[0], filtering[0]), _wrapped(places[1], filtering[1])
    detail, nearest = clamp(places[2], count - 1), clamp(places[3], 1)
    level = floor(detail)
    fraction = detail - level
    texel = u, u, u, u
    for coarse in range(1 + (largest(fraction) > 0)):
        width, height = look_up(load(table, LANES), level), look_up(load(table, 2 * LANES), level)
        x, y = _place(u, width, filtering[0]), _place(v, height, filtering[1])
        if NEAREST in filtering[2:4]:
            x, y = x + (_centre(x, width) - x) * nearest, y + (_centre(y, height) - y) * nearest
        start, across, row = look_up(load(table, 0), level), x - floor(x), floor(y)
        upper = gather_pairs(texels, 0, add_words(start, offsets(x, row, width + 2)))
        lower = gather_pairs(texels, 0, add_words(start, offsets(x, row + 1, width + 2)))
        found = _mix(_across(upper, across, squared), _across(lower, across, squared), y - row)
        texel = _mix(texel, found, fraction) if coarse else found
        level = lesser(level + 1, splat(count - 1))
    return texel


@helper
def clamp(value: Vector, most: float) -> Vector:
    """Clamp each lane to the range from 0 to `most`. NaN gives 0."""
    return lesser(greater(value, splat(0)), splat(most))


@helper
def _wrapped(coordinate: Vector, wrap: int) -> Vector:
    """Bring coordinates into the range from 0 to 1."""
    if wrap == REPEAT:
        coordinate = coordinate - floor(coordinate)
    elif wrap == MIRROR:
        coordinate = magnitude(coordinate - 2 * floor(coordinate * 0.5 + 0.5))
    return clamp(coordinate, 1)


@helper
def _place(coordinate: Vector, size: Vector, wrap: int) -> Vector:
    """Turn coordinates into texels, whose centres lie at 1 to `size`. Only repeating reaches the border."""
    place = coordinate * size + 0.5
    return place if wrap == REPEAT else lesser(greater(place, splat(1)), size)


@helper
def _centre(place: Vector, size: Vector) -> Vector:
    """The centres of the texels that some places lie in."""
    return lesser(floor(place + 0.5), size)


@helper
def _across(pair: tuple[Vector, Vector], t: Vector, squared: bool) -> Rgba:
    """Mix each of some packed texels with its right neighbour."""
    a, b = unpack(pair[0]), unpack(pair[1])
    if squared:
        a, b = (a[0] * a[0], a[1] * a[1], a[2] * a[2], a[3]), (b[0] * b[0], b[1] * b[1], b[2] * b[2], b[3])
    return _mix(a, b, t)


@helper
def _mix(a: Rgba, b: Rgba, t: Vector) -> Rgba:
    return (
        a[0] + (b[0] - a[0]) * t,
        a[1] + (b[1] - a[1]) * t,
        a[2] + (b[2] - a[2]) * t,
        a[3] + (b[3] - a[3]) * t,
    )
