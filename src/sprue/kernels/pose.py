"""The pose kernel: from the playheads of rows of one rig to their joint-to-model matrices.

Each row goes through all the stages in a scratch buffer that stays in the cache: run the clocks, list the
terms, sample and blend them, compose local matrices, override joints, and multiply down the hierarchy.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.clock import take_step
from sprue.kernels.hierarchy import (
    apply_override,
    copy_local,
    follow_parent,
    four_to_model_space,
    to_model_space,
)
from sprue.kernels.jit import aligned_floats, helper, kernel
from sprue.kernels.layering import Rig, Scratch, lay_terms
from sprue.kernels.matrix import times
from sprue.kernels.sample import Clips
from sprue.kernels.simd import LANES, load, load_index, store
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD, list_terms

SCRATCH_ROOMS = 10
"""How many times the size of a rig's rest pose a `Scratch` takes."""

Constants = tuple[tuple[Any, ...], tuple[Any, ...], Floats, Ints, int, Ints]
"""What all rows share. Numba takes four times as long to receive a named tuple, so these are plain ones.

- the fields of a `Rig`, and those of its `Clips`
- the (p, K, 4, 4) matrices of the parent's rows, or none
- (n,): the one of those that each row hangs on; and the joint that its root hangs on
- (J,) or empty: the parent's joint that each joint follows instead of its own parent, or -1
"""


@kernel
def pose(
    rows: Array, playheads: Array, overrides: Array, out: Floats, seconds: float, constants: Constants
) -> None:
    """Advance (n,) `rows` with their (n, p) `playheads` and (n, m) `overrides`. `out` is (n, J, 4, 4)."""
    room = len(Rig(*constants[0]).rest)
    terms = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM)
    spare = aligned_floats(SCRATCH_ROOMS * room)
    pose_rows(rows, playheads, overrides, out, seconds, constants, spare, terms, constants[3][:0])


@helper
def pose_rows(
    rows: Array, playheads: Array, overrides: Array, out: Floats, seconds: float, constants: Constants,
    spare: Floats, terms: Array, which: Array,
) -> None:  # fmt: skip
    """Do the work of `pose` in its buffers. As a helper it counts no references, which views would cost.

    `out` gets the rows that `which` names, or all rows if that is empty.
    """
    rig_fields, clip_fields, parents, parent_rows, bone, shared = constants
    rig, clips = Rig(*rig_fields), Clips(*clip_fields)
    plan, rest, room = rig.plan, rig.rest, len(rig.rest)
    scratch = Scratch(
        spare[6 * room :], spare, spare[room:], spare[2 * room :], spare[3 * room :], spare[4 * room :],
        spare[5 * room :],
    )  # fmt: skip
    size, parent_size, last_moving = out.shape[1] * 16, parents.shape[1] * 16, -1
    for i in range(len(out)):
        r = np.uint64(load_index(which, i) if len(which) else i)
        row, own_playheads, local = rows[r], playheads[r], scratch.locals[i % 4 * room :]
        if seconds > 0:
            take_step(playheads, r, row, seconds, clips.cells)
        count = list_terms(own_playheads, clips.tables, clips.cells, rig.interpolate, terms)
        if i < 4 or overrides.shape[1] or (count == 0 and last_moving >= i - 4):
            for offset in range(0, room, LANES):
                store(local, offset, load(rest, offset))
        if count:
            last_moving = i
            soon = (i - i % 4 + 2) * size + i % 4 * size // 2  # a quarter of the last two of these four rows
            lay_terms(own_playheads, terms, count, row.root_motion, rig, clips, scratch, local, out, soon)
            for k in range(len(rig.sheared)):
                if not scratch.driven[rig.sheared[k]]:
                    copy_local(rest, local, rig.sheared[k])
        for k in range(overrides.shape[1]):
            apply_override(local, overrides[r, k], scratch.weights)

        own, parent = i * size, parent_rows[r] * parent_size if len(parents) else 0
        root = times(load(parents, parent + bone * 16), row.base, 0, 4) if len(parents) else load(row.base, 0)
        store(out, own, root)
        if len(shared):
            follow_parent(plan, local, out, own, shared, parents, parent)
        elif i >= len(out) - len(out) % 4:
            to_model_space(plan, local, out, own)
        elif i % 4 == 3:
            four_to_model_space(plan, scratch.locals, room, out, own - 3 * size, size)
