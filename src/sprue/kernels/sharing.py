"""Lets several threads pose the rows of one mixer, with no lock and no Python between them.

Each thread takes a few rows at a time until none is left, so one that starts late only does less. The
caller's thread takes them from the front and its helpers from the back, so that each keeps meeting the rows
that are in its own cache.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from sprue.core.arrays import Array, Floats
from sprue.kernels.chains import GOAL
from sprue.kernels.ik import solve
from sprue.kernels.jit import aligned_floats, helper, kernel
from sprue.kernels.layering import Rig
from sprue.kernels.palettes import ROW, Writing, first_job, next_rows, write_job
from sprue.kernels.pose import SCRATCH_ROOMS, Constants, pose_rows
from sprue.kernels.simd import load_index
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD

Work = tuple[Array, Array, Array, Floats, float, Constants]
"""The arguments of `pose`."""

_TAKEN, _TAKEN_BY_HELPERS, _DONE = range(3)

_UNIT = 16
"""Rows are taken in multiples of this, as many as go through `solve` at once."""
_PART = 8
"""A thread takes this part of what is left, so that shares start large and all threads end together."""
_LINGERING = 500_000
"""How often a helper looks for its next job before it goes to sleep. That takes about 0.2 ms."""


def new_tally() -> Array:
    """Return the counters through which threads divide one job."""
    return np.zeros(3, np.int64)


@kernel
def pose_shares(
    is_helper: bool, work: Work, bending: Any, writing: Any, tally: Array, posted: Array, job: int
) -> None:
    """Do shares of `pose`. All threads give the same arguments, but for `is_helper`.

    `bending` is `None`, or the goals and the chains for `solve`. `writing` is `None`, or the fields of a
    `Writing`: then only the rows of its jobs are posed, no time passes, and their matrices are not kept.

    The caller's thread writes the number of the `job` to the (1,) array `posted`, and returns when all rows
    are done. A helper returns when a later job is posted, or else after a short while.
    """
    if not is_helper:
        _add(posted, 0, job - _read(posted, 0))
    rows, playheads, _, out, _, constants = work
    spare = aligned_floats(SCRATCH_ROOMS * len(Rig(*constants[0]).rest))
    terms, which = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM), np.empty(_UNIT, np.int32)
    size = 0 if writing is None else _UNIT * out.shape[1] * 16
    few = aligned_floats(size)[:size].reshape(-1, out.shape[1], 4, 4)
    goals = np.empty((_UNIT, 0 if bending is None else bending[0].shape[1]), GOAL)
    _take_shares(is_helper, work, bending, writing, tally, (spare, terms, which, few, goals))
    if is_helper:
        _linger(posted, job)
    while not is_helper and _read(tally, _DONE) < len(rows):
        pass


@helper
def _take_shares(is_helper: bool, work: Work, bending: Any, writing: Any, tally: Array, buffers: Any) -> None:
    count = len(work[0])
    units, front, done = -(-count // _UNIT), 0, 0
    while True:
        wanted = max((units - _read(tally, _TAKEN)) // _PART, 1)
        size = min(wanted, units - _add(tally, _TAKEN, wanted))
        if size <= 0:
            break
        unit = units - size - _add(tally, _TAKEN_BY_HELPERS, size) if is_helper else front
        first, end = unit * _UNIT, min((unit + size) * _UNIT, count)
        if writing is None:
            _pose_span(work, bending, slice(first, end), buffers)
        else:
            _write_span(work, bending, Writing(*writing), first, end, buffers)
        front, done = front + size, done + end - first
    _add(tally, _DONE, done)


@helper
def _pose_span(work: Work, bending: Any, span: slice, buffers: Any) -> None:
    rows, playheads, overrides, out, seconds, (rig, clips, parents, parent_rows, bone, shared) = work
    own, (spare, terms, which, _, _) = (rig, clips, parents, parent_rows[span], bone, shared), buffers
    pose_rows(rows[span], playheads[span], overrides[span], out[span], seconds, own, spare, terms, which[:0])
    if bending is not None:
        solve(bending[0][span], bending[1], out[span])


@helper
def _write_span(work: Work, bending: Any, writing: Writing, first: int, end: int, buffers: Any) -> None:
    (rows, playheads, overrides, _, _, constants), (spare, terms, which, few, goals) = work, buffers
    job, last = first_job(writing.jobs, first), first_job(writing.jobs, end)
    while job < last:
        count = next_rows(writing.jobs, job, last, which)
        pose_rows(rows, playheads, overrides, few[:count], 0.0, constants, spare, terms, which[:count])
        if bending is not None:
            for i in range(count):
                for column in range(goals.shape[1]):
                    goals[i, column] = bending[0][which[i], column]
            solve(goals[:count], bending[1], few[:count])
        for i in range(count):
            while job < last and load_index(writing.jobs, job * 3 + ROW) == which[i]:
                write_job(writing, job, few, i)
                job += 1


@helper
def _linger(posted: Array, job: int) -> None:
    for _ in range(_LINGERING):
        if _read(posted, 0) > job:
            break


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]]
    )


@intrinsic  # type: ignore[untyped-decorator]
def _add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to a counter atomically, and return what it was."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw(
            "add", _address(context, builder, signature, arguments), arguments[2], "acq_rel"
        )

    return types.int64(counters, types.intp, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _read(typing: Any, counters: Any, index: Any) -> Any:
    """Read a counter that other threads change."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(counters, types.intp), emit
