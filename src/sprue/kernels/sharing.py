"""Lets several threads pose the rows of one mixer, with no lock and no Python between them.

Each thread takes a few rows at a time until none is left, so one that starts late only does less. The
caller's thread takes them from the front and its helpers from the back, so that each keeps meeting the rows
that are in its own cache.

They meet at a *board*, on which the caller posts the address of its arguments. A helper that is still waiting
in its kernel reads them from there, which saves it the 20 to 50 µs of a call from Python.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Floats
from sprue.kernels.atomics import add, address_of, kind_of, read, value_at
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

Job = tuple[Work, Any, Any]
"""Work, `bending` and `writing`. `bending` is `None`, or the goals and the chains for `solve`. `writing` is
`None`, or the fields of a `Writing`: then only the rows of its jobs are posed, no time passes, and their
matrices are not kept."""

_NUMBER, _KIND, _ADDRESS, _HELPERS, _DOOR, _TAKEN, _TAKEN_BY_HELPERS = range(7)
"""A board's fields. `_DOOR` counts 1 while helpers may enter, and 2 for each that is inside."""

_UNIT = 16
"""Rows are taken in multiples of this, as many as go through `solve` at once."""
_PART = 8
"""A thread takes this part of what is left, so that shares start large and all threads end together."""
_LINGERING = 500_000
"""How often a helper looks for its next job before it goes to sleep. That takes about 0.2 ms."""


def new_board() -> Array:
    """Return the counters through which threads divide jobs, one at a time."""
    return np.zeros(7, np.int64)


@kernel
def pose_shared(job: Job, board: Array, is_helper: bool, number: int) -> None:
    """Do a job with so large a `number` of helpers, or else be the helper of that `number`, from 1.

    It is one kernel, so that no helper is still compiling when the program ends.
    """
    if is_helper:
        _help(job, board, is_helper, number)
        return
    board[_KIND], board[_ADDRESS], board[_HELPERS] = kind_of(job), address_of(job), number
    board[_TAKEN] = board[_TAKEN_BY_HELPERS] = 0
    add(board, _DOOR, 1)
    add(board, _NUMBER, 1)
    _do_shares(is_helper, job[0], job[1], job[2], board)
    add(board, _DOOR, -1)
    while read(board, _DOOR):
        pass


@kernel
def _help(like: Job, board: Array, is_helper: bool, own_number: int) -> None:
    """Join each job that has the types of `like`. Return at any other, or when none has come for a while."""
    seen, patience = 0, _LINGERING
    while patience:
        patience, number = patience - 1, read(board, _NUMBER)
        if number != seen:
            is_open = add(board, _DOOR, 2) & 1
            is_ours = read(board, _KIND) == kind_of(like) and own_number <= read(board, _HELPERS)
            if is_open and is_ours:
                work, bending, writing = value_at(board[_ADDRESS], like)
                _do_shares(is_helper, work, bending, writing, board)
            add(board, _DOOR, -2)
            seen, patience = number, _LINGERING * is_ours


@kernel
def _do_shares(is_helper: bool, work: Work, bending: Any, writing: Any, board: Array) -> None:
    _, playheads, _, out, _, constants = work
    spare = aligned_floats(SCRATCH_ROOMS * len(Rig(*constants[0]).rest))
    terms, which = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM), np.empty(_UNIT, np.int32)
    size = 0 if writing is None else _UNIT * out.shape[1] * 16
    few = aligned_floats(size)[:size].reshape(-1, out.shape[1], 4, 4)
    goals = np.empty((_UNIT, 0 if bending is None else bending[0].shape[1]), GOAL)
    _take_shares(is_helper, work, bending, writing, board, (spare, terms, which, few, goals))


@helper
def _take_shares(is_helper: bool, work: Work, bending: Any, writing: Any, board: Array, buffers: Any) -> None:
    count = len(work[0])
    units, front = -(-count // _UNIT), 0
    while True:
        wanted = max((units - read(board, _TAKEN)) // _PART, 1)
        size = min(wanted, units - add(board, _TAKEN, wanted))
        if size <= 0:
            break
        unit = units - size - add(board, _TAKEN_BY_HELPERS, size) if is_helper else front
        first, end = unit * _UNIT, min((unit + size) * _UNIT, count)
        if writing is None:
            _pose_span(work, bending, slice(first, end), buffers)
        else:
            _write_span(work, bending, Writing(*writing), first, end, buffers)
        front += size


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
