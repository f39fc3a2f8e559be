"""Draws faces that are shaded sample by sample, on the canvas of `raster`.

Shading costs far more than finding what is in front. So an opaque face is drawn in two steps: `claim` writes
its number in place of a colour, and once everything solid is on the canvas, `draw` shades only the samples
that still hold that number. A solid colour has an alpha of 255, so no colour is taken for a number.
"""

import math
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels import raster_queue as q
from sprue.kernels.jit import helper, kernel
from sprue.kernels.raster import commit
from sprue.kernels.raster_edges import (
    Corners,
    Point,
    Triangle,
    area_of,
    corners_of,
    edges_of,
    extent_of,
    is_drawn,
    span_of,
    triangle_of,
)
from sprue.kernels.raster_light import Factors, Studio, Textures, Vector3, pack_normals, shade
from sprue.kernels.raster_queue import lookup, store_group
from sprue.kernels.raster_shade import INVERSE_W, NEARNESS
from sprue.kernels.raster_texture import level_of_detail
from sprue.kernels.simd import LANES, Vector, load, splat, store

_Plane = tuple[np.float32, np.float32, np.float32]
"""A value at a face's first column and row, and its steps in x and y."""


class Varyings(NamedTuple):
    """What is interpolated between V vertices. Directions are in the world."""

    positions: Floats
    normals: Floats
    tangents: Floats
    """(V, 4), with the sign of the bitangent. Where that is 0, or with no rows, a face finds its own."""
    colors: Floats
    """(V, 4) linear colours and alpha."""
    uvs: tuple[Floats, ...]
    """The (V, 2) places in each of the five maps."""


@kernel
def claim(
    faces: Ints, points: Doubles, attributes: Floats, cull: bool, first: int, colours: Array, nearness: Floats
) -> Ints:
    """Mark the samples at which each of (T, 3) faces is the nearest so far, and return the faces with any.

    Those are numbered from `first`, which is at least 1.
    """
    rows, columns = colours.shape
    marks, nearest, kept, count = colours.ravel(), nearness.ravel(), np.empty((len(faces), 3), np.int32), 0
    for face in range(len(faces)):
        corners = corners_of(faces, face)
        triangle = triangle_of(points, corners)
        if not is_drawn(area_of(triangle), cull):
            continue
        left, top, bottom = extent_of(triangle, rows, columns)
        edges, plane = edges_of(triangle), _nearness(attributes, corners, triangle, (left + 0.5, top + 0.5))
        shows = False
        for row in range(top, bottom):
            start, end = span_of(edges, row, columns)
            for column in range(start, end):
                at, near = np.uint32(row * columns + column), _at(plane, column - left, row - top)
                if near > nearest[at]:
                    marks[at], nearest[at], shows = first + count, near, True
        kept[count, 0], kept[count, 1], kept[count, 2] = corners
        count += shows
    return kept[:count]


@kernel
def draw(
    faces: Ints,
    points: Doubles,
    attributes: Floats,
    varyings: Varyings,
    textures: Textures,
    factors: Factors,
    studio: Studio,
    first: int,
    cull: bool,
    cutoff: int,
    blend: bool,
    colours: Array,
    tested: Floats,
    written: Floats,
    facings: Array,
) -> None:
    """Shade the samples that `claim` marked for (T, 3) faces, which it numbered from `first`.

    If `first` is 0, the faces claimed nothing, and are tested, cut off and blended as in `raster.draw`.
    If `facings` has samples, it takes the normals, as the normal map has bent them.
    """
    rows, columns = colours.shape
    queue = np.zeros(q.SIZE, np.float32)
    words, canvas = queue.view(np.uint32), (colours.ravel(), tested.ravel(), written.ravel(), facings.ravel())
    face = row = column = 0  # where to go on once a full queue has been shaded
    while face < len(faces):
        count = 0
        while face < len(faces) and count < q.CAPACITY:
            corners, start = corners_of(faces, face), count
            triangle = triangle_of(points, corners)
            if is_drawn(area_of(triangle), cull):
                left, top, bottom = extent_of(triangle, rows, columns)
                origin, edges, row = (left + 0.5, top + 0.5), edges_of(triangle), max(row, top)
                plane, mark = _nearness(attributes, corners, triangle, origin), np.uint32(first + face)
                while row < bottom and count < q.CAPACITY:
                    column, end = _to_visit(span_of(edges, row, columns), column, columns, first > 0)
                    stop = min(end, column + q.CAPACITY - count)
                    for x in range(column, stop):
                        at, near = np.uint32(row * columns + x), _at(plane, x - left, row - top)
                        queue[np.uint32(q.X + count)], queue[np.uint32(q.Y + count)] = x, row
                        words[np.uint32(q.OFFSET + count)], queue[np.uint32(q.NEAR + count)] = at, near
                        count += canvas[0][at] == mark if first else near > canvas[1][at]
                    row, column = (row, stop) if stop < end else (row + 1, 0)
                if count > start:
                    _interpolate(
                        queue, start, count, corners, triangle, origin, attributes, varyings, textures
                    )
                if row < bottom:
                    break
            face, row = face + 1, 0
        shade(queue, count, textures, factors, studio)
        if len(facings):
            pack_normals(queue, count, factors, studio)
        if first:
            for n in range(count):
                canvas[0][words[np.uint32(q.OFFSET + n)]] = words[np.uint32(q.PACKED + n)] | 0xFF000000
            for n in range(count if len(facings) else 0):
                canvas[3][words[np.uint32(q.OFFSET + n)]] = words[np.uint32(q.NORMAL + n)]
        else:
            commit(queue, words, (q.OFFSET, q.NEAR, q.PACKED, q.NORMAL), count, cutoff, blend, canvas)


@helper
def _to_visit(span: tuple[int, int], column: int, columns: int, claimed: bool) -> tuple[int, int]:
    """The rest of a span from a column on. A claimed one is wider, lest `claim` rounded an edge otherwise."""
    return max(span[0] - claimed, column), min(span[1] + claimed, columns)


@helper
def _plane(triangle: Triangle, origin: Point, at_a: float, at_b: float, at_c: float) -> _Plane:
    """Lay a plane through a value at each corner."""
    (a, b, c), scale = triangle, 1 / area_of(triangle)
    to_b, to_c = (at_b - at_a) * scale, (at_c - at_a) * scale
    across, down = to_b * (c[1] - a[1]) + to_c * (a[1] - b[1]), to_b * (a[0] - c[0]) + to_c * (b[0] - a[0])
    value = at_a + across * (origin[0] - a[0]) + down * (origin[1] - a[1])
    return np.float32(value), np.float32(across), np.float32(down)


@helper
def _at(plane: _Plane, column: int, row: int) -> np.float32:
    return np.float32(column) * plane[1] + (np.float32(row) * plane[2] + plane[0])


@helper
def _nearness(attributes: Floats, corners: Corners, triangle: Triangle, origin: Point) -> _Plane:
    i, j, k = corners
    return _plane(
        triangle, origin, attributes[i, 0, NEARNESS], attributes[j, 0, NEARNESS], attributes[k, 0, NEARNESS]
    )


@helper
def _interpolate(
    queue: Floats,
    start: int,
    stop: int,
    corners: Corners,
    triangle: Triangle,
    origin: Point,
    attributes: Floats,
    varyings: Varyings,
    textures: Textures,
) -> None:
    """Fill in the normal, tangent, colour and places in the maps of one face's samples."""
    (i, j, k), area = corners, area_of(triangle)
    a = _plane(triangle, origin, attributes[i, 0, INVERSE_W], 0.0, 0.0)
    b = _plane(triangle, origin, 0.0, attributes[j, 0, INVERSE_W], 0.0)
    c = _plane(triangle, origin, 0.0, 0.0, attributes[k, 0, INVERSE_W])
    side = np.float32(-1 if area > 0 else 1)  # seen from behind, the whole frame of a normal map is reversed
    bumpy = len(textures.levels[q.NORMAL_MAP]) > 0
    has_tangents = len(varyings.tangents) > 0 and varyings.tangents[i, 3] != 0
    for at in range(start, stop, LANES):
        x, y = load(queue, q.X + at) - (origin[0] - 0.5), load(queue, q.Y + at) - (origin[1] - 0.5)
        wa, wb, wc = x * a[1] + y * a[2] + a[0], x * b[1] + y * b[2] + b[0], x * c[1] + y * c[2] + c[0]
        scale = 1 / (wa + wb + wc)
        weights = wa * scale, wb * scale, wc * scale
        for n in range(3):
            store(queue, q.NORMAL + n * q.ROW + at, _mixed(varyings.normals, corners, n, weights) * side)
        for n in range(4):
            store(queue, q.COLOUR + n * q.ROW + at, _mixed(varyings.colors, corners, n, weights))
        if bumpy and has_tangents:
            for n in range(4):
                store(
                    queue, q.TANGENT + n * q.ROW + at, _mixed(varyings.tangents, corners, n, weights) * side
                )
        for texture in range(q.MAP_COUNT):
            if len(textures.levels[texture]):
                uvs = varyings.uvs[texture]
                store_group(
                    queue,
                    lookup(texture) + at,
                    (_mixed(uvs, corners, 0, weights), _mixed(uvs, corners, 1, weights)),
                )
    for texture in range(q.MAP_COUNT):
        levels = textures.levels[texture]
        if len(levels):
            mapped = area_of(triangle_of(varyings.uvs[texture], corners))
            detail, nearest = level_of_detail(levels, textures.filterings[texture], abs(mapped / area))
            for at in range(start, stop, LANES):
                store_group(queue, lookup(texture) + 2 * q.ROW + at, (splat(detail), splat(nearest)))
    if bumpy and not has_tangents:
        tx, ty, tz, sign = _own_tangent(varyings, corners, side)
        for at in range(start, stop, LANES):
            store_group(queue, q.TANGENT + at, (splat(tx), splat(ty), splat(tz), splat(sign)))


@helper
def _mixed(values: Floats, corners: Corners, column: int, weights: Vector3) -> Vector:
    i, j, k = corners
    return weights[0] * values[i, column] + weights[1] * values[j, column] + weights[2] * values[k, column]


@helper
def _own_tangent(varyings: Varyings, corners: Corners, side: np.float32) -> tuple[float, float, float, float]:
    """The way in which U grows across a face, and the sign that turns normal × tangent towards −V.

    Unlike a tangent of a vertex, it is right on both sides of a seam at which the map is mirrored.
    """
    (i, j, k), p = corners, varyings.positions
    a, b, c = mapped = triangle_of(varyings.uvs[q.NORMAL_MAP], corners)
    from_b, from_c = float(c[1] - a[1]), float(a[1] - b[1])
    x = (p[j, 0] - p[i, 0]) * from_b + (p[k, 0] - p[i, 0]) * from_c
    y = (p[j, 1] - p[i, 1]) * from_b + (p[k, 1] - p[i, 1]) * from_c
    z = (p[j, 2] - p[i, 2]) * from_b + (p[k, 2] - p[i, 2]) * from_c
    area = area_of(mapped)
    sign = float(side) * math.copysign(1.0, area)
    scale = sign / math.sqrt(x * x + y * y + z * z + 1e-300) if area else 0.0
    return x * scale, y * scale, z * scale, -sign
