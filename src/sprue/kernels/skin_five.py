"""Skins five wearers of one mesh at once.

A vector holds one column of five matrices, three numbers to a wearer. So the five share the reading of each
weight and index, no lane is spent on the matrices' last row, and no sum runs across lanes.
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
    multiply_add,
    permute,
    splat,
    store,
    store_quad,
)

FIVE = 5

_column_0, _column_1, _column_2, _column_3 = (permute(range(k, LANES, 4)) for k in range(4))
_first_two, _second_two, _fifth = (
    permute(vertex * LANES + wearer * 3 + axis for wearer in pair for vertex in range(2) for axis in range(3))
    for pair in ((0, 1), (2, 3), (4,))
)
_former, _latter = (permute([*range(k, k + 6), *range(LANES + k, LANES + k + 6)]) for k in (0, 6))


@helper
def interleave_palettes(palettes: Floats, first: int, columns: Floats) -> None:
    """Write four vectors for each binding: the columns of five of (n, B, 4, 4) palettes, from `first` on."""
    for wearer in range(FIVE):
        for b in range(palettes.shape[1]):
            matrix, at = load(palettes, ((first + wearer) * palettes.shape[1] + b) * 16), b * 64 + wearer * 3
            store_quad(columns, at, _column_0(matrix, matrix))
            store_quad(columns, at + LANES, _column_1(matrix, matrix))
            store_quad(columns, at + 2 * LANES, _column_2(matrix, matrix))
            store_quad(columns, at + 3 * LANES, _column_3(matrix, matrix))


@helper
def skin_five(
    columns: Floats, bindings: Ints, weights: Floats, points: Floats, out: Floats, wearer: int, first: int
) -> None:
    """Skin points into `out[wearer : wearer + 5, first:]`.

    `points` is (V, 4), or (V, 4, 16) if each wearer has its own, with each coordinate in its three lanes.
    """
    stride, influences = out.shape[1] * 3, bindings.shape[1]
    room = min(len(points), len(bindings) - 2)  # each store runs four floats over
    fours = max(room, 0) // 4 * 4 if influences == 4 else 0
    for v in range(0, fours, 4):
        a = _posed(columns, bindings, weights, points, v, 4)
        b = _posed(columns, bindings, weights, points, v + 1, 4)
        c = _posed(columns, bindings, weights, points, v + 2, 4)
        d = _posed(columns, bindings, weights, points, v + 3, 4)
        at = wearer * stride + (first + v) * 3
        store(out, at, _former(_first_two(a, b), _first_two(c, d)))
        store(out, at + stride, _latter(_first_two(a, b), _first_two(c, d)))
        store(out, at + 2 * stride, _former(_second_two(a, b), _second_two(c, d)))
        store(out, at + 3 * stride, _latter(_second_two(a, b), _second_two(c, d)))
        store(out, at + 4 * stride, _former(_fifth(a, b), _fifth(c, d)))
    for v in range(fours, len(points)):
        posed = _posed(columns, bindings, weights, points, v, influences)
        for k in range(FIVE * 3):
            out[wearer + k // 3, first + v, k % 3] = lane(posed, k)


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
