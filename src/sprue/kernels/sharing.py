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
from sprue.kernels.chains import Chains
from sprue.kernels.ik import solve
from sprue.kernels.jit import aligned_floats, helper, kernel
from sprue.kernels.layering import Rig
from sprue.kernels.pose import SCRATCH_ROOMS, Constants, pose_rows
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD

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
    is_helper: bool, rows: Array, playheads: Array, overrides: Array, out: Floats, seconds: float,
    constants: Constants, goals: Array | None, chains: Chains | None, tally: Array, posted: Array, job: int,
) -> None:  # fmt: skip
    """Do shares of `pose`, and of `solve` if there are `goals`. Threads differ only in `is_helper`.

    The caller's thread writes the number of the `job` to the (1,) array `posted`, and returns when all rows
    are done. A helper returns when a later job is posted, or else after a short while.
    """
    if not is_helper:
        _add(posted, 0, job - _read(posted, 0))
    spare = aligned_floats(SCRATCH_ROOMS * len(Rig(*constants[0]).rest))
    terms = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM)
    _take_shares(
        rows, playheads, overrides, out, seconds, constants, spare, terms, goals, chains, tally, is_helper
    )
    if is_helper:
        _linger(posted, job)
    while not is_helper and _read(tally, _DONE) < len(rows):
        pass


@helper
def _take_shares(
    rows: Array, playheads: Array, overrides: Array, out: Floats, seconds: float, constants: Constants,
    spare: Floats, terms: Array, goals: Any, chains: Any, tally: Array, is_helper: bool,
) -> None:  # fmt: skip
    rig, clips, parents, parent_rows, bone, shared = constants
    units, front, done = -(-len(rows) // _UNIT), 0, 0
    while True:
        wanted = max((units - _read(tally, _TAKEN)) // _PART, 1)
        size = min(wanted, units - _add(tally, _TAKEN, wanted))
        if size <= 0:
            break
        first, front = (
            units - size - _add(tally, _TAKEN_BY_HELPERS, size) if is_helper else front,
            front + size,
        )
        span = slice(first * _UNIT, (first + size) * _UNIT)
        own = rig, clips, parents, parent_rows[span], bone, shared
        pose_rows(rows[span], playheads[span], overrides[span], out[span], seconds, own, spare, terms)
        if goals is not None:
            solve(goals[span], chains, out[span])
        done += len(rows[span])
    _add(tally, _DONE, done)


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
