"""From joint matrices to palettes, skinned vertices and boxes."""

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import row_sums, times
from sprue.kernels.simd import (
    Vector,
    greater,
    lane,
    last_column,
    load,
    load_quad,
    magnitude,
    splat,
    store,
    store_quad,
)

_RUN = 512
"""How many vertices are morphed before they are skinned: few enough to stay in the first-level cache."""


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
    influences = bindings.shape[1]
    for i in range(len(palettes)):
        palette, target = i * palettes.shape[1] * 16, out[i, first:]
        if influences == 4:  # a count that the compiler knows is unrolled
            for v in range(len(points)):
                _put(target, v, _blend(palettes, palette, bindings, weights, v, 4) * load_quad(points, v * 4))
        else:
            for v in range(len(points)):
                blended = _blend(palettes, palette, bindings, weights, v, influences)
                _put(target, v, blended * load_quad(points, v * 4))


@kernel
def skin_morphed(
    palettes: Floats,
    bindings: Ints,
    weights: Floats,
    points: Floats,
    out: Floats,
    first: int,
    targets: tuple[Array, Ints, Floats],
    amounts: Doubles,
) -> None:
    """Do as `skin` does, after adding each of M morph targets to the points, times `amounts[i, m]`.

    `targets` has the `starts`, the `rows` and one array of `deltas` of a `BatchMorphs`.
    """
    starts, rows, deltas = targets
    influences = bindings.shape[1]
    morphed, cursors = np.empty((_RUN, 4), np.float32), np.empty(len(starts), np.int64)
    for i in range(len(palettes)):
        palette = i * palettes.shape[1] * 16
        for m in range(len(starts) - 1):
            cursors[m] = starts[m] if amounts[i, m] else starts[m + 1]
        for low in range(0, len(points), _RUN):
            high = min(low + _RUN, len(points))
            run, is_morphed = points[low:high], False
            for m in range(len(starts) - 1):
                if cursors[m] < starts[m + 1] and rows[cursors[m]] < high:
                    for v in range(0 if is_morphed else len(run)):
                        store_quad(morphed, v * 4, load_quad(run, v * 4))
                    is_morphed = True
                    cursors[m] += _add(
                        morphed, low, rows[cursors[m] : starts[m + 1]], deltas[cursors[m] :], amounts[i, m]
                    )
            source, target = morphed if is_morphed else run, out[i, first + low :]
            own, shares = bindings[low:], weights[low:]
            if influences == 4:
                for v in range(len(run)):
                    _put(target, v, _blend(palettes, palette, own, shares, v, 4) * load_quad(source, v * 4))
            else:
                for v in range(len(run)):
                    blended = _blend(palettes, palette, own, shares, v, influences)
                    _put(target, v, blended * load_quad(source, v * 4))


@helper
def _add(run: Floats, low: int, rows: Ints, deltas: Floats, amount: float) -> int:
    """Add deltas to the points from `low` on, as far as the run reaches, and return how many were added."""
    factor = splat(amount) - last_column(splat(amount))  # the fourth number belongs to the next delta
    for n in range(len(rows)):
        at = np.int64(rows[n]) - low
        if at >= _RUN:
            return n
        store_quad(run, at * 4, load_quad(deltas, n * 3) * factor + load_quad(run, at * 4))
    return len(rows)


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
