"""From joint matrices to palettes, skinned vertices and boxes."""

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import row_sums, times
from sprue.kernels.simd import Vector, greater, lane, load, load_quad, magnitude, splat, store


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
    for i in range(len(palettes)):
        skin_run(palettes, i * palettes.shape[1] * 16, bindings, weights, points, out[i, first:])


@helper
def skin_run(
    palettes: Floats, palette: int, bindings: Ints, weights: Floats, points: Floats, target: Floats
) -> None:
    """Skin all the points by the palette that starts at one offset."""
    influences = bindings.shape[1]
    if influences == 4:  # a count that the compiler knows is unrolled
        for v in range(len(points)):
            _put(target, v, _blend(palettes, palette, bindings, weights, v, 4) * load_quad(points, v * 4))
    else:
        for v in range(len(points)):
            blended = _blend(palettes, palette, bindings, weights, v, influences)
            _put(target, v, blended * load_quad(points, v * 4))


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
def _blend(
    palettes: Floats, palette: int, bindings: Ints, weights: Floats, v: int, influences: int
) -> Vector:
    blended = load(palettes, palette + bindings[v, 0] * 16) * weights[v, 0]
    for k in range(1, influences):
        blended = load(palettes, palette + bindings[v, k] * 16) * weights[v, k] + blended
    return blended


@helper
def _put(target: Floats, v: int, products: Vector) -> None:
    sums = row_sums(products)
    target[v, 0], target[v, 1], target[v, 2] = lane(sums, 0), lane(sums, 4), lane(sums, 8)
