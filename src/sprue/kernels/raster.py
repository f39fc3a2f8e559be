"""The rasteriser: vertices to samples.

A canvas is two (rows, columns) arrays of samples: premultiplied RGBA packed in uint32, red lowest, and a
float32 *nearness*, which is greater for what is nearer and is linear across the screen. Vertices snap to
1/256 of a sample, and a sample on an edge belongs to the face below it or to its right, as on a GPU.
A third array, which may be empty, takes each sample's normal, as `raster_normals` packs it.

Indices are trusted. Coordinates are not: a face with a corner that is not finite, is absurdly far out, or
is not in front of the eye is left out, and every address that comes from a float is clamped first.
"""

import math

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import helper, kernel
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
from sprue.kernels.raster_normals import LIT, packed_normal
from sprue.kernels.raster_samples import CHANNELS, spread
from sprue.kernels.raster_shade import ALPHA, BLUE, GREEN, INVERSE_W, NEARNESS, RED, U, V, interpolate, shade
from sprue.kernels.raster_texture import Filtering, level_of_detail
from sprue.kernels.simd import LANES, Vector, load, offsets, splat, store
from sprue.kernels.vector3 import Vector3

SUBSAMPLES = 256
FARTHEST = 1e9
"""No vertex is placed farther from the canvas's corner than this many samples."""
NEAREST = 1e-3
"""The least homogeneous w that counts as in front of the eye."""

# A face's samples are queued as x and y, so that short spans fill whole vectors. These are the queue's rows.
_QUEUE = 512
_X, _Y, _OFFSET, _NEAR, _COLOUR, _NORMAL, _END = range(0, 7 * (_QUEUE + LANES), _QUEUE + LANES)
_STEPS = np.arange(LANES, dtype=np.float32)

_HALVES = np.uint64(0x0080008000800080)


@kernel
def transform(
    positions: Floats,
    normals: Floats,
    uvs: Floats,
    colors: Floats,
    matrix: Doubles,
    lights: Floats,
    points: Doubles,
    attributes: Floats,
) -> None:
    """Project and light V vertices, for `draw`.

    The (4, 4) matrix gives x, y and nearness, times w. Each of the (L, 7) lights gives its linear RGB times
    `max(0, normal · direction + wrap)`; the square root of their sum suits the gamma of the (V, 4) colours.
    `points` is (V, 2), and NaN for an unusable vertex. `attributes` is (V + 1, 2, 8), for front and back;
    the spare row lets the last one be loaded as a whole vector.
    """
    m, zero = matrix, np.float32(0)
    attributes[len(positions)] = 0
    for i in range(len(positions)):
        x, y, z = positions[i, 0], positions[i, 1], positions[i, 2]
        w = m[3, 0] * x + m[3, 1] * y + m[3, 2] * z + m[3, 3]
        column = (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) / w
        row = (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) / w
        usable = w > NEAREST and abs(column) < FARTHEST and abs(row) < FARTHEST
        points[i, 0] = np.floor(column * SUBSAMPLES + 0.5) / SUBSAMPLES if usable else np.nan
        points[i, 1] = np.floor(row * SUBSAMPLES + 0.5) / SUBSAMPLES if usable else np.nan
        nearness, inverse = (m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]) / w, np.float32(1 / w)
        for side in range(2):
            red = green = blue = zero
            for k in range(len(lights)):
                cosine = normals[i, 0] * lights[k, 0] + normals[i, 1] * lights[k, 1]
                cosine += normals[i, 2] * lights[k, 2]
                amount = (-cosine if side else cosine) + lights[k, 3]
                amount = amount if amount > zero else zero
                red += amount * lights[k, 4]
                green += amount * lights[k, 5]
                blue += amount * lights[k, 6]
            attributes[i, side, NEARNESS], attributes[i, side, INVERSE_W] = nearness, inverse
            attributes[i, side, U], attributes[i, side, V] = uvs[i, 0] * inverse, uvs[i, 1] * inverse
            attributes[i, side, RED] = colors[i, 0] * math.sqrt(red) * inverse
            attributes[i, side, GREEN] = colors[i, 1] * math.sqrt(green) * inverse
            attributes[i, side, BLUE] = colors[i, 2] * math.sqrt(blue) * inverse
            attributes[i, side, ALPHA] = colors[i, 3] * inverse


@kernel
def draw(
    faces: Ints,
    points: Doubles,
    attributes: Floats,
    uvs: Floats,
    normals: Floats,
    texels: Array,
    levels: Ints,
    filtering: Filtering,
    cull: bool,
    cutoff: int,
    blend: bool,
    colours: Array,
    tested: Floats,
    written: Floats,
    facings: Array,
) -> None:
    """Draw (T, 3) faces, in order, wherever they are nearer than `tested`, and record that in `written`.

    `texels` and `levels` are a texture as `raster_texture` reads it. With no levels, there is no texture.
    Samples with an alpha under `cutoff`, out of 255, are left out. The others are blended, or made opaque.
    If `facings` has samples, the (V, 3) `normals` are interpolated into it, with no regard to perspective.
    """
    rows, columns = colours.shape
    queue, planes = np.zeros(_END, np.float32), np.empty((3, LANES), np.float32)
    words, canvas = queue.view(np.uint32), (colours.ravel(), tested.ravel(), written.ravel(), facings.ravel())
    for face in range(len(faces)):
        i, j, k = corners = corners_of(faces, face)
        triangle = triangle_of(points, corners)
        area = area_of(triangle)
        if not is_drawn(area, cull):
            continue
        left, top, bottom = extent_of(triangle, rows, columns)
        side = 8 * (area > 0)
        starts = i * LANES + side, j * LANES + side, k * LANES + side
        _fit(attributes, starts, triangle, (left + 0.5, top + 0.5), planes)
        detail = np.float32(0), False
        if len(levels):
            detail = level_of_detail(levels, filtering, abs(area_of(triangle_of(uvs, corners)) / area))

        edges = edges_of(triangle)
        row, column, end, count = top - 1, 0, 0, 0
        while row < bottom:
            if column >= end:
                row += 1
                column, end = span_of(edges, row, columns)
                end = end if row < bottom else 0
            store(queue, _X + count, load(_STEPS, 0) + (column - left))
            store(queue, _Y + count, splat(row - top))
            count += max(0, min(end - column, LANES))
            column += LANES
            if count >= _QUEUE or row == bottom:
                for at in range(0, count, LANES):
                    xs, ys = load(queue, _X + at), load(queue, _Y + at)
                    store(queue, _OFFSET + at, offsets(xs + left, ys + top, splat(columns)))
                    store(queue, _NEAR + at, interpolate(planes, NEARNESS, xs, ys))
                    store(queue, _COLOUR + at, shade(planes, xs, ys, texels, levels, filtering, detail))
                    if len(facings):
                        normal = _normal(normals, corners, triangle, xs + (left + 0.5), ys + (top + 0.5))
                        store(queue, _NORMAL + at, packed_normal(normal, LIT))
                commit(queue, words, (_OFFSET, _NEAR, _COLOUR, _NORMAL), count, cutoff, blend, canvas)
                count = 0


@helper
def commit(
    queue: Floats,
    words: Array,
    rows: tuple[int, int, int, int],
    count: int,
    cutoff: int,
    blend: bool,
    canvas: tuple[Array, Floats, Floats, Array],
) -> None:
    """Write the shaded samples that pass both tests.

    `words` is the queue as integers. `rows` says where its offsets, nearnesses, colours and normals start.
    A sample that is more than half clear leaves the normal of what lies behind it.
    """
    colours, tested, written, facings = canvas
    for at in range(count):
        offset, colour = words[np.uint32(rows[0] + at)], words[np.uint32(rows[2] + at)]
        nearness, alpha = queue[np.uint32(rows[1] + at)], np.int64(colour >> 24)
        if nearness > tested[offset] and alpha >= cutoff:
            colour = np.uint32(colour | 0xFF000000)
            if blend:
                under, weight = spread(colours[offset]), np.uint64(alpha + (alpha >> 7))
                mixed = ((under << 8) + (spread(colour) - under) * weight + _HALVES) >> 8 & CHANNELS
                colour, nearness = np.uint32(mixed | mixed >> 24), max(nearness, written[offset])
            colours[offset], written[offset] = colour, nearness
            if len(facings) and (not blend or alpha >= 128 or not facings[offset]):
                facings[offset] = words[np.uint32(rows[3] + at)]


@helper
def _normal(normals: Floats, corners: Corners, triangle: Triangle, x: Vector, y: Vector) -> Vector3:
    """The normal of the side of a face that shows, at some places on the canvas."""
    (a, b, c), (i, j, k), area = triangle, corners, area_of(triangle)
    scale, x, y = -1 / abs(area), x - a[0], y - a[1]
    of_b = x * ((c[1] - a[1]) * scale) + y * ((a[0] - c[0]) * scale)
    of_c = x * ((a[1] - b[1]) * scale) + y * ((b[0] - a[0]) * scale)
    of_a = area * scale - of_b - of_c
    return (
        of_a * normals[i, 0] + of_b * normals[j, 0] + of_c * normals[k, 0],
        of_a * normals[i, 1] + of_b * normals[j, 1] + of_c * normals[k, 1],
        of_a * normals[i, 2] + of_b * normals[j, 2] + of_c * normals[k, 2],
    )


@helper
def _fit(attributes: Floats, at: Corners, triangle: Triangle, origin: Point, planes: Floats) -> None:
    """Lay a plane through each attribute of three corners, all at once."""
    (a, b, c), first, scale = triangle, load(attributes, at[0]), 1 / area_of(triangle)
    to_b, to_c = load(attributes, at[1]) - first, load(attributes, at[2]) - first
    store(
        planes, 0, first + to_b * (area_of((a, origin, c)) * scale) + to_c * (area_of((a, b, origin)) * scale)
    )
    store(planes, LANES, to_b * ((c[1] - a[1]) * scale) + to_c * ((a[1] - b[1]) * scale))
    store(planes, 2 * LANES, to_b * ((a[0] - c[0]) * scale) + to_c * ((b[0] - a[0]) * scale))
