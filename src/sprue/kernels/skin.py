"""From joint matrices to palettes, skinned vertices and boxes."""

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import aligned_floats, helper, kernel
from sprue.kernels.matrix import row_sums, times, top_row_sums
from sprue.kernels.simd import (
    Vector,
    greater,
    lane,
    load,
    load_index,
    load_number,
    load_quad,
    magnitude,
    multiply_add,
    splat,
    store,
)
from sprue.kernels.skin_five import FIVE, interleave_palettes, skin_five


@kernel
def fill_palettes(
    matrices: Floats, rows: Array, joints: Ints, offsets: Floats, out: Floats, first: int
) -> None:
    """Set `out[i, first + b] = matrices[rows[i], joints[b]] · offsets[b]`, all of them 4×4."""
    for i in range(len(rows)):
        source, target = rows[i] * matrices.shape[1] * 16, (i * out.shape[1] + first) * 16
        for b in range(len(joints)):
            store(out, target + b * 16, times(load(matrices, source + joints[b] * 16), offsets, b * 16, 4))


@kernel
def skin(palettes: Floats, bindings: Ints, weights: Floats, points: Floats, out: Floats, first: int) -> None:
    """Set `out[i, first + v] = Σ weights[v, k] · palettes[i, bindings[v, k]] · points[v]`.

    `points` is (V, 4), ending in 1 for a position and 0 for a direction. `out` is (n, any, 3).
    """
    fives = len(palettes) - len(palettes) % FIVE
    if fives:
        columns = aligned_floats(palettes.shape[1] * 64)
        for i in range(0, fives, FIVE):
            interleave_palettes(palettes, i, columns)
            skin_five(columns, bindings, weights, points, out, i, first)
    for i in range(fives, len(palettes)):
        skin_run(palettes[i], bindings, weights, points, out[i, first:])


@helper
def skin_run(palette: Floats, bindings: Ints, weights: Floats, points: Floats, target: Floats) -> None:
    """Skin all the points by one palette."""
    influences = bindings.shape[1]
    fours = max(len(points) - 2, 0) // 4 * 4 if influences == 4 else 0  # each store runs four floats over
    for v in range(0, fours, 4):
        sums = top_row_sums(
            _products(palette, bindings, weights, points, v, 4),
            _products(palette, bindings, weights, points, v + 1, 4),
            _products(palette, bindings, weights, points, v + 2, 4),
            _products(palette, bindings, weights, points, v + 3, 4),
        )
        store(target, v * 3, sums)
    for v in range(fours, len(points)):
        sums = row_sums(_products(palette, bindings, weights, points, v, influences))
        target[v, 0], target[v, 1], target[v, 2] = lane(sums, 0), lane(sums, 4), lane(sums, 8)


@kernel
def grow_boxes(matrices: Floats, rows: Array, joints: Ints, boxes: Floats, out: Floats) -> None:
    """Grow the (2, 3) box `out[i]` around boxes that ride on joints of `matrices[rows[i]]`.

    `boxes` is (B, 2, 4): each centre followed by 1, and each half size followed by 0. It is (n, B, 2, 4) if
    each row has its own.
    """
    for i in range(len(rows)):
        source, own = rows[i] * matrices.shape[1] * 16, i * len(joints) * 8 * (boxes.ndim - 3)
        high = below = splat(-np.inf)  # `below` is the least corner, negated
        for b in range(len(joints)):
            matrix = load(matrices, source + joints[b] * 16)
            centre = row_sums(matrix * load_quad(boxes, own + b * 8))
            reach = row_sums(magnitude(matrix) * load_quad(boxes, own + b * 8 + 4))
            high, below = greater(high, centre + reach), greater(below, reach - centre)
        for axis in range(3):
            out[i, 0, axis] = min(out[i, 0, axis], -lane(below, axis * 4))
            out[i, 1, axis] = max(out[i, 1, axis], lane(high, axis * 4))


@helper
def _products(palette: Floats, bindings: Ints, weights: Floats, points: Floats, v: int, count: int) -> Vector:
    """The blend of a vertex's `count` matrices, with each column times the vertex's coordinate."""
    blended = load(palette, load_index(bindings, v * count) * 16) * load_number(weights, v * count)
    for k in range(v * count + 1, (v + 1) * count):
        blended = multiply_add(
            load(palette, load_index(bindings, k) * 16), splat(load_number(weights, k)), blended
        )
    return blended * load_quad(points, v * 4)
