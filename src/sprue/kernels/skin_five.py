"""Skins five wearers of one mesh at once.

A vector holds one column of five matrices. Each quad starts with the three numbers of one wearer, and the
fifth wearer has the last lane of the first three quads. So the five share the reading of each weight and
index, no lane is spent on the matrices' last row, and no sum runs across lanes.
"""

from sprue.core.arrays import Floats, Ints
from sprue.kernels.jit import helper
from sprue.kernels.simd import (
    LANES,
    Vector,
    lane,
    load,
    load_index,
    load_number,
    load_quad,
    multiply_add,
    permute,
    splat,
    store_quad,
)

FIVE = 5
WEARERS = (0, 0, 0, 4, 1, 1, 1, 4, 2, 2, 2, 4, 3, 3, 3, 4)
"""The wearer that each lane belongs to."""

_column_0, _column_1, _column_2, _column_3 = (permute((k, 4 + k, 8 + k, LANES + k)) for k in range(4))
_second, _third, _fourth = (permute(range(k, k + 4)) for k in (4, 8, 12))
_fifth = permute((3, 7, 11, 11))


@helper
def interleave_palettes(palettes: Floats, first: int, columns: Floats) -> None:
    """Write four vectors for each binding: the columns of five of (n, B, 4, 4) palettes, from `first` on."""
    size = palettes.shape[1] * 16
    for quad in range(4):
        for b in range(palettes.shape[1]):
            matrix, at = load(palettes, (first + quad) * size + b * 16), b * 64 + quad * 4
            row = load_quad(palettes, (first + 4) * size + b * 16 + quad * 4)
            store_quad(columns, at, _column_0(matrix, row))
            store_quad(columns, at + LANES, _column_1(matrix, row))
            store_quad(columns, at + 2 * LANES, _column_2(matrix, row))
            store_quad(columns, at + 3 * LANES, _column_3(matrix, row))


@helper
def skin_five(
    columns: Floats, bindings: Ints, weights: Floats, points: Floats, out: Floats, wearer: int, first: int
) -> None:
    """Skin points into `out[wearer : wearer + 5, first:]`.

    `points` is (V, 4), or (V, 4, 16) if each wearer has its own, with each coordinate in its three lanes.
    """
    stride, influences = out.shape[1] * 3, bindings.shape[1]
    room = min(len(points), len(bindings) - 1) if influences == 4 else 0  # each store runs one float over
    for v in range(room):
        posed, at = _posed(columns, bindings, weights, points, v, 4), wearer * stride + (first + v) * 3
        store_quad(out, at, posed)
        store_quad(out, at + stride, _second(posed, posed))
        store_quad(out, at + 2 * stride, _third(posed, posed))
        store_quad(out, at + 3 * stride, _fourth(posed, posed))
        store_quad(out, at + 4 * stride, _fifth(posed, posed))
    for v in range(max(room, 0), len(points)):
        posed = _posed(columns, bindings, weights, points, v, influences)
        for axis in range(3):
            out[wearer + 4, first + v, axis] = lane(posed, axis * 4 + 3)
            for quad in range(4):
                out[wearer + quad, first + v, axis] = lane(posed, quad * 4 + axis)


@helper
def _posed(columns: Floats, bindings: Ints, weights: Floats, points: Floats, v: int, count: int) -> Vector:
    """One vertex of `count` influences, on each of the five wearers."""
    posed = _blended(columns, bindings, weights, v, count, 3) * _coordinate(points, v * 4 + 3)
    for column in range(3):
        blended = _blended(columns, bindings, weights, v, count, column)
        posed = multiply_add(blended, _coordinate(points, v * 4 + column), posed)
    return posed


@helper
def _blended(columns: Floats, bindings: Ints, weights: Floats, v: int, count: int, column: int) -> Vector:
    at = column * LANES
    blended = load(columns, load_index(bindings, v * count) * 64 + at) * load_number(weights, v * count)
    for k in range(v * count + 1, (v + 1) * count):
        blended = multiply_add(
            load(columns, load_index(bindings, k) * 64 + at), splat(load_number(weights, k)), blended
        )
    return blended


@helper
def _coordinate(points: Floats, at: int) -> Vector:
    return load(points, at * LANES) if points.ndim == 3 else splat(load_number(points, at))
