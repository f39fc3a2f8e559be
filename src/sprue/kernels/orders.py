"""Packs what rows play into the few words from which a GPU poses them.

An *order* is one row: the top three rows of its root's matrix, and the fields below. Its terms are those of
`kernels.terms`, each with its frame found and with the rule by which `kernels.layering` would lay it:

0. its clip, and in the upper half the clip whose first frame an additive one is measured against
1. its flags, and above their byte its frame
2. how far it lies past that frame, and in the upper half its `lateness`, both out of 65,535
3. its weight, as a float: its part of the blend so far if it `COVERS`, and else its own
4. where its mask lies among the keys
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.clock import ADDITIVE, OWN_FIRST_FRAME, clip_time, has_arrived
from sprue.kernels.jit import helper, kernel
from sprue.kernels.layering import Rig, covering_terms, lateness
from sprue.kernels.sample import Clips, frame_at
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD, list_terms

ROW, PARENT, FIRST, COUNT, ORDER_WORDS = range(12, 17)
"""An order's row, its parent's row, its first term and the number of its terms."""
TERM_WORDS = 5
GIVEN = 0xFFFFFFFF
"""The `COUNT` of a row that the CPU must pose. Its `FIRST` is then its place among such rows."""
COVERS, OPENS_TRACK, ABOVE, ADDS, ENGINE_FADE, IN_PLACE = 1, 2, 4, 8, 16, 32
"""The flags of a term. One that is `ABOVE` is on another track than 0."""


@kernel
def pack_orders(
    rows: Array, playheads: Array, parent_rows: Ints, which: Array, given: Array, rig: tuple[Any, ...],
    clips: tuple[Any, ...], orders: Array, terms: Array,
) -> int:  # fmt: skip
    """Write the (k, `ORDER_WORDS`) orders of some rows and their (any, `TERM_WORDS`) terms, and count those.

    `given` is (k,) bool: the rows that the CPU must pose. Those that play source keys or snap a joint are
    added.
    """
    listed = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM)
    words = orders, orders.view(np.float32), terms, terms.view(np.float32)
    return _pack(rows, playheads, parent_rows, which, given, Rig(*rig), Clips(*clips), words, listed)


@helper
def _pack(
    rows: Array, playheads: Array, parent_rows: Ints, which: Array, given: Array, rig: Rig, clips: Clips,
    words: tuple[Array, Floats, Array, Floats], listed: Array,
) -> int:  # fmt: skip
    orders, roots, terms, weights = words
    first = givens = 0
    for i in range(len(which)):
        row, own = rows[np.uint64(which[i])], playheads[np.uint64(which[i])]
        for k in range(12):
            roots[i, k] = row.base[k]
        count, total = list_terms(own, clips.tables, clips.cells, rig.interpolate, listed), 0.0
        covering = covering_terms(own, listed, count) if count else 0
        for k in range(count):
            term, at = listed[k], np.uint64(first + k)
            head, total = own[term.playhead], total + term.weight
            table = clips.tables[clips.tables[term.clip].in_place if row.root_motion else term.clip]
            time = clip_time(head, head.position, term.offset, table.duration)[1]
            frame, fraction = frame_at(time, table, clips.times)
            is_uneven = k > 0 and head.held >= 0 and not has_arrived(head)
            is_uneven = is_uneven and clips.tables[listed[k - 1].clip].animated != table.animated
            flags = COVERS * (k < covering) | OPENS_TRACK * (k == 0 or listed[k - 1].track != term.track)
            flags |= ABOVE * (term.track > 0) | ADDS * (head.flags & ADDITIVE != 0)
            flags |= ENGINE_FADE * is_uneven | IN_PLACE * row.root_motion
            against = term.clip if head.reference == OWN_FIRST_FRAME else head.reference
            terms[at, 0] = _table_number(term.clip, clips) | _table_number(against, clips) << 16
            terms[at, 1] = flags | frame << 8
            terms[at, 2] = _halfword(fraction) | _halfword(lateness(head) if is_uneven else 0.0) << 16
            weights[at, 3] = (term.weight / max(total, 1e-300) if k else 1.0) if k < covering else term.weight
            terms[at, 4] = head.mask
            given[i] |= table.channels != 0 or (k > 0 and head.snapped != 0)
        orders[i, ROW], orders[i, PARENT] = which[i], parent_rows[np.uint64(which[i])]
        orders[i, FIRST], orders[i, COUNT] = givens if given[i] else first, GIVEN if given[i] else count
        first, givens = first + (0 if given[i] else count), givens + given[i]
    return first


@helper
def _table_number(clip: int, clips: Clips) -> int:
    """A clip's place among the tables, where `NO_CLIP` has the last."""
    return clip if clip >= 0 else len(clips.tables) + clip


@helper
def _halfword(part: Any) -> int:
    return int(part * 65535 + 0.5)
