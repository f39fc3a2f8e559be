"""Finds the rows whose last step passed a phase of what they play."""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import LEGS, NO_CLIP, ONCE, REVERSED, SLACK, UNUSED
from sprue.kernels.jit import helper, kernel

ANY_TRACK = -1


class Moment(NamedTuple):
    """A phase of the playheads that match. A state or action of 0 matches any, and so does `NO_CLIP`."""

    phase: float
    state: int
    action: int
    clip: int
    track: int
    is_event: bool
    """An event belongs to the clip: it comes early if that is reversed, and at its very start it fires."""


@kernel
def passing(playheads: Array, tables: Array, fields: tuple[Any, ...]) -> Array:
    """The rows on which the newest playhead of some track passed a `Moment`, whose `fields` are given."""
    moment, found, count = Moment(*fields), np.empty(len(playheads), np.int64), 0
    for i in range(len(playheads)):
        track = -1
        for head in playheads[i]:
            if head.track != track and _matches(head, moment) and _passed(head, moment, tables):
                found[count], count = i, count + 1
                break
            track = head.track
    return found[:count]


@helper
def _matches(head: Any, moment: Moment) -> bool:
    if head.track in (LEGS, UNUSED) or head.clip == NO_CLIP or head.weight == 0:
        return False
    is_state = moment.state == 0 or moment.state == head.state
    is_action = moment.action == 0 or moment.action == head.action
    is_clip = moment.clip == NO_CLIP or moment.clip == head.clip
    return is_state and is_action and is_clip and (moment.track == ANY_TRACK or moment.track == head.track)


@helper
def _passed(head: Any, moment: Moment, tables: Array) -> bool:
    """Test `previous < (k + phase) · D ≤ position`, where k is the cycle of either end of the step."""
    duration, ahead = tables[head.clip].duration, 0.0
    if head.cell != NO_CELL:
        duration, ahead = 1.0, 0.0 if moment.clip == NO_CLIP else head.offset
    phase = 1 - moment.phase if moment.is_event and head.flags & REVERSED else moment.phase
    if moment.is_event and phase == 0 and head.previous + ahead == 0 and head.position > head.previous:
        return True
    previous, position = head.previous + ahead + SLACK, head.position + ahead + SLACK
    per_second = 1 / duration if duration > 0 and not head.flags & ONCE else 0.0
    first = (np.floor(previous * per_second) + phase) * duration
    last = (np.floor(position * per_second) + phase) * duration
    return bool(previous < first <= position or previous < last <= position)
