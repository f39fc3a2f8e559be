"""Turns the playheads of a row into a flat list of *terms*: clips, each with its weight within its track.

Fades, blend spaces and the ends of one-shots all come down to these weights. Poses, morph weights and root
motion are then worked out from the same list.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import RELEASES, SLACK, UNUSED, has_arrived, has_track, is_stop
from sprue.kernels.jit import helper

TERM = np.dtype(
    [
        ("weight", np.float64),  # those of a track add up to at most 1, and the rest goes to the tracks below
        ("offset", np.float64),  # the cycles by which a clip of a blend is ahead of it
        ("playhead", np.int32),
        ("clip", np.int32),
        ("track", np.int32),
    ],
    align=True,
)
TERMS_PER_PLAYHEAD = 3


@helper
def list_terms(playheads: Array, tables: Array, cells: Array, interpolate: bool, terms: Array) -> int:
    """Write the terms of one row, by track and then oldest first, and return their number.

    Without interpolation, a fade switches half way.
    """
    count = first = 0
    while first < len(playheads) and playheads[first].track != UNUSED:
        track, end = playheads[first].track, first + 1
        while has_track(playheads, end, track):
            end += 1
        for k in range(end - 1, first - 1, -1):
            head = playheads[k]
            if is_stop(head) and (track or end - first == 1):
                continue
            weight = head.weight * _left_after_end(head, tables)
            if track or k < end - 1:  # nothing lies under the oldest playhead of track 0
                weight *= _arrival(head, interpolate)
            for newer in range(first, k):
                weight *= 1 - _arrival(playheads[newer], interpolate)
            if head.cell == NO_CELL:
                _write(terms[count], weight, 0.0, k, head.clip, track)
                count += weight > 0 or head.held >= 0 or head.snapped != 0  # some joints skip its fade
            else:
                cell = cells[head.cell]
                for corner in range(3):
                    share, offset = weight * head.shares[corner], cell.offsets[corner]
                    _write(terms[count], share, offset, k, cell.clips[corner], track)
                    count += share > 0
        first = end
    return count


@helper
def track_end(terms: Array, first: int, count: int) -> int:
    """Where the terms end that are on the same track as the term at `first`."""
    end = first + 1
    while end < count and terms[end].track == terms[first].track:
        end += 1
    return end


@helper
def _write(term: Any, weight: float, offset: float, playhead: int, clip: int, track: int) -> None:
    term.weight, term.offset, term.playhead, term.clip, term.track = weight, offset, playhead, clip, track


@helper
def _arrival(head: Any, interpolate: bool) -> float:
    """How far a playhead has faded in, from 0 to 1."""
    if has_arrived(head):
        return 1.0
    part: float = head.faded / head.fade
    return part if interpolate else np.float64(part + SLACK >= 0.5)


@helper
def _left_after_end(head: Any, tables: Array) -> float:
    """What remains of a one-shot that releases its track: 1 up to its end, and 0 one fade later."""
    past: float = head.position - tables[head.clip].duration if head.flags & RELEASES else 0.0
    return 1.0 if past <= SLACK else 0.0 if past + SLACK >= head.fade else 1 - past / head.fade
