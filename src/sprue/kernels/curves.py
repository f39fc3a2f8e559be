"""Samples the curves of morph weights at the playheads of some rows, and fades them as their clips fade."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.clock import ADDITIVE, OWN_FIRST_FRAME, SLACK, clip_time
from sprue.kernels.jit import helper, kernel
from sprue.kernels.sample import Clips, interval_at
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD, list_terms

CURVE = np.dtype(
    [
        ("times", np.uint64),  # where its times start; curves with equal times share them
        ("values", np.uint64),  # where its first key lies: a value, and if it is cubic the slopes in and out
        ("count", np.int32),  # its keys; 0 where the clip does not drive the target
        ("is_stepped", np.bool_),
        ("is_cubic", np.bool_),
    ],
    align=True,
)

Curves = tuple[Array, Doubles, Floats, bool]
"""The curves of a model that has C clips and S morph targets.

- (C + 1, S) `CURVE`s, whose last row is empty and is what `NO_CLIP` selects
- the times and the values of all curves, end to end
- whether the model interpolates
"""


@kernel
def play_curves(
    playheads: Array, rows: Array, slots: Ints, curves: Curves, clip_fields: Any, shift: int, out: Doubles
) -> None:
    """Lay the tracks of (k,) `rows` over the (k, M) weights in `out`, which start as the mesh file's.

    `slots` is (M,): the model's target for each column, or -1 to leave the column alone. The share that a
    mask gives a target lies among the keys of the `Clips`, at `mask + shift + slot`.
    """
    table, times, values, interpolate = curves
    clips, below, rest = Clips(*clip_fields), np.empty(len(slots)), np.empty(len(slots))
    terms = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM)
    for i in range(len(rows)):
        own = playheads[rows[i]]
        for k in range(list_terms(own, clips.tables, clips.cells, interpolate, terms)):
            term = terms[k]
            head, duration = own[term.playhead], clips.tables[term.clip].duration
            for column in range(len(slots) if k == 0 or terms[k - 1].track != term.track else 0):
                below[column], rest[column] = out[i, column], rest[column] if k else out[i, column]
            time, located = clip_time(head, head.position, term.offset, duration)[1], np.int64(-1)
            key, span, t = 0, 0.0, 0.0
            for column, slot in enumerate(slots):
                curve = table[term.clip, slot]
                if slot < 0 or not curve.count:
                    continue
                value, origin = np.float64(values[curve.values]), below[column]
                if head.flags & ADDITIVE:
                    first = curve if head.reference == OWN_FIRST_FRAME else table[head.reference, slot]
                    origin = values[first.values] if first.count else rest[column]
                if curve.count > 1:
                    if located != np.int64(curve.times):
                        located, (key, span, t) = np.int64(curve.times), _place(curve, times, time, duration)
                    value = _between(curve, values, key, span, t)
                out[i, column] += (value - origin) * term.weight * clips.keys[head.mask + shift + slot]


@helper
def _place(curve: Any, times: Doubles, time: float, duration: float) -> tuple[int, float, float]:
    """Return the key before a time, the seconds from there to the next, and the fraction that has passed."""
    key = interval_at(time, duration, times, curve.times, curve.count - 2)
    start, end = times[np.int64(curve.times) + key], times[np.int64(curve.times) + key + 1]
    return (
        key,
        end - start,
        1.0 if time + SLACK >= end else (time - start) / (end - start) if time > start else 0.0,
    )


@helper
def _between(curve: Any, values: Floats, key: int, span: float, t: float) -> Any:
    """Interpolate from a key towards the next, `span` seconds later, by the fraction `t`."""
    stride = 3 if curve.is_cubic else 1
    at = np.int64(curve.values) + key * stride
    a, b = np.float64(values[at]), np.float64(values[at + stride])
    if curve.is_stepped:
        return b if t == 1 else a
    if curve.is_cubic:
        slopes = (1 - t) * values[at + 2] - t * values[at + 4]
        return a + t * t * (3 - 2 * t) * (b - a) + span * t * (1 - t) * slopes
    return a + t * (b - a)
