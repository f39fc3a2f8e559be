"""Adds morph targets to vertices on their way to being skinned.

The vertices go through in short runs. One that no active target touches is skinned from where it lies.
"""

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import aligned_floats, helper, kernel
from sprue.kernels.simd import (
    LANES,
    Vector,
    last_column,
    load,
    load_index,
    load_number,
    load_quad,
    load_triples,
    splat,
    store,
    store_quad,
)
from sprue.kernels.skin import skin_run
from sprue.kernels.skin_five import FIVE, WEARERS, interleave_palettes, skin_five

_RUN = 512
"""How many vertices are morphed before they are skinned: few enough to stay in the first-level cache."""
_RUN_OF_FIVE = 64
"""The same for five wearers at once, whose vertices each take four vectors."""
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
    spare, active = aligned_floats(_RUN_OF_FIVE * 64), np.empty((amounts.shape[1], 2), np.int64)
    morphed, fives = spare[: _RUN * 4].reshape(_RUN, 4), len(palettes) - len(palettes) % FIVE
    if fives:
        columns, factors = aligned_floats(palettes.shape[1] * 64), np.zeros((len(active), LANES), np.float32)
        spread = spare[: _RUN_OF_FIVE * 64].reshape(_RUN_OF_FIVE, 4, LANES)
        for i in range(0, fives, FIVE):
            interleave_palettes(palettes, i, columns)
            chosen = active[: _list_active(amounts[i : i + FIVE], targets[0], active)]
            for k in range(len(chosen)):
                for n in range(LANES):
                    factors[k, n] = amounts[i + WEARERS[n], chosen[k, 0]]
            _skin_five(columns, bindings, weights, points, out, i, first, targets, factors, chosen, spread)
    for i in range(fives, len(palettes)):
        chosen, target = active[: _list_active(amounts[i : i + 1], targets[0], active)], out[i, first:]
        _skin_wearer(palettes[i], bindings, weights, points, target, targets, amounts[i], chosen, morphed)


@helper
def _list_active(amounts: Doubles, starts: Array, active: Array) -> int:
    """Write the number and first delta of each target that any wearer has a weight for, and count them."""
    count = 0
    for m in range(len(active)):
        for amount in amounts[:, m]:
            if amount:
                active[count, 0], active[count, 1], count = m, starts[m], count + 1
                break
    return count


@helper
def _skin_five(
    columns: Floats, bindings: Ints, weights: Floats, points: Floats, out: Floats, wearer: int, first: int,
    targets: Targets, factors: Floats, active: Array, spread: Floats,
) -> None:  # fmt: skip
    """Do `_skin_wearer` for five. `factors` has a vector of their weights for each row of `active`."""
    starts, rows, deltas = targets
    for low in range(0, len(points), _RUN_OF_FIVE):
        high, is_morphed = min(low + _RUN_OF_FIVE, len(points)), False
        for k in range(len(active)):
            n, end, factor = active[k, 1], starts[active[k, 0] + 1], load(factors, k * LANES)
            if n < end and rows[n] < high and not is_morphed:
                is_morphed = True
                for at in range((high - low) * 4):
                    store(spread, at * LANES, splat(load_number(points, low * 4 + at)))
            while n < end and load_index(rows, n) < high:
                vertex = (load_index(rows, n) - low) * 4 * LANES
                for axis in range(3):
                    at = vertex + axis * LANES
                    store(spread, at, factor * load_number(deltas, n * 3 + axis) + load(spread, at))
                n += 1
            active[k, 1] = n
        if is_morphed:
            skin_five(columns, bindings[low:], weights[low:], spread[: high - low], out, wearer, first + low)
        else:
            skin_five(columns, bindings[low:], weights[low:], points[low:high], out, wearer, first + low)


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
                is_morphed = True
                active[k, 1] = _add(morphed, low, rows, deltas, n, starts[m + 1], amounts[m])
        run = morphed[: high - low] if is_morphed else points[low:high]
        skin_run(palette, bindings[low:], weights[low:], run, out[low:])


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
