"""Adds morph targets to vertices on their way to being skinned.

The vertices go through in short runs. One that no active target touches is skinned from where it lies.
"""

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.simd import (
    LANES,
    Vector,
    last_column,
    load,
    load_quad,
    load_triples,
    splat,
    store,
    store_quad,
)
from sprue.kernels.skin import skin_run

_RUN = 512
"""How many vertices are morphed before they are skinned: few enough to stay in the first-level cache."""
_STRIDE = 16
"""How many deltas are added in one step."""

Targets = tuple[Array, Ints, Floats]
"""M morph targets end to end: where each starts, (M + 1,); their N vertices; and their (N + 2, 3) deltas."""


@kernel
def skin_morphed(
    palettes: Floats,
    bindings: Ints,
    weights: Floats,
    points: Floats,
    out: Floats,
    first: int,
    targets: Targets,
    amounts: Doubles,
) -> None:
    """Do as `skin` does, after adding each target m to the points, times `amounts[i, m]`."""
    spare, active = np.empty(_RUN * 4 + LANES, np.float32), np.empty((amounts.shape[1], 2), np.int64)
    start = -np.intp(spare.ctypes.data) % 64 // 4
    morphed = spare[start : start + _RUN * 4].reshape(_RUN, 4)
    for i in range(len(palettes)):
        count = 0
        for m in range(len(active)):
            if amounts[i, m]:
                active[count, 0], active[count, 1], count = m, targets[0][m], count + 1
        _skin_wearer(
            palettes[i],
            bindings,
            weights,
            points,
            out[i, first:],
            targets,
            amounts[i],
            active[:count],
            morphed,
        )


@helper
def _skin_wearer(
    palette: Floats,
    bindings: Ints,
    weights: Floats,
    points: Floats,
    out: Floats,
    targets: Targets,
    amounts: Doubles,
    active: Array,
    morphed: Floats,
) -> None:
    """`active` has a row for each target with a weight: its number, and that of its next delta."""
    starts, rows, deltas = targets
    for low in range(0, len(points), _RUN):
        high, is_morphed = min(low + _RUN, len(points)), False
        for k in range(len(active)):
            m, n = active[k, 0], active[k, 1]
            if n < starts[m + 1] and rows[n] < high:
                if not is_morphed:
                    _copy(points, low, high, morphed)
                is_morphed, active[k, 1] = (
                    True,
                    _add(morphed, low, rows, deltas, n, starts[m + 1], amounts[m]),
                )
        run = morphed[: high - low] if is_morphed else points[low:high]
        skin_run(palette, 0, bindings[low:], weights[low:], run, out[low:])


@helper
def _copy(points: Floats, low: int, high: int, run: Floats) -> None:
    """Copy the points from `low` up to `high` to the start of a run."""
    whole = (high - low) // 4 * 4
    for v in range(0, whole, 4):
        store(run, v * 4, load(points, (low + v) * 4))
    for v in range(whole, high - low):
        store_quad(run, v * 4, load_quad(points, (low + v) * 4))


@helper
def _add(run: Floats, low: int, rows: Ints, deltas: Floats, n: int, end: int, amount: float) -> int:
    """Add the deltas from `n` up to `end` to the run from vertex `low`, and return the first past it."""
    factor = splat(amount) - last_column(splat(amount))  # a fourth number belongs to the next delta
    if n + _RUN <= end and rows[np.uint64(n + _RUN - 1)] < low + _RUN:  # all of it moves: `rows` stays unread
        for k in range(0, _RUN, 4):
            _add_four(run, k, deltas, n + k, factor)
        return n + _RUN
    while n + _STRIDE <= end and rows[np.uint64(n + _STRIDE - 1)] < low + _RUN:
        at = rows[np.uint64(n)] - low
        if rows[np.uint64(n + _STRIDE - 1)] - low == at + _STRIDE - 1:  # neighbours go four at a time
            for k in range(0, _STRIDE, 4):
                _add_four(run, at + k, deltas, n + k, factor)
        else:
            for k in range(_STRIDE):
                _add_one(run, rows[np.uint64(n + k)] - low, deltas, n + k, factor)
        n += _STRIDE
    while n < end and rows[np.uint64(n)] < low + _RUN:
        _add_one(run, rows[np.uint64(n)] - low, deltas, n, factor)
        n += 1
    return n


@helper
def _add_four(run: Floats, v: int, deltas: Floats, n: int, factor: Vector) -> None:
    store(run, v * 4, load_triples(deltas, n * 3) * factor + load(run, v * 4))


@helper
def _add_one(run: Floats, v: int, deltas: Floats, n: int, factor: Vector) -> None:
    store_quad(run, v * 4, load_quad(deltas, n * 3) * factor + load_quad(run, v * 4))
