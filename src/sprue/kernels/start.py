"""Starts clips and blends on the tracks of rows, or adjusts those that run already."""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.blend_space import NO_CELL, hand_over, move_to, take_lead
from sprue.kernels.clock import (
    ADDITIVE,
    EVERY_JOINT,
    FROZEN,
    NO_CLIP,
    NO_PAIR,
    ONCE,
    REVERSED,
    UNUSED,
    drop_covered,
    has_arrived,
    has_track,
    is_stop,
    newest,
)
from sprue.kernels.jit import helper, kernel

MOST_PLAYHEADS = 32
"""A track that has so many drops its oldest for a new one. By then that has next to no weight."""
_START_MARGIN = 0.001
"""The engine never starts a clip nearer to its end than this many seconds."""

OPTIONS = np.dtype([(name, np.float64) for name in ("phase", "fade", "weight", "speed", "x", "y")])
"""The part of a request that may differ from row to row. `x` and `y` are a blend's point."""


class ClipRequest(NamedTuple):
    """What to start on a track, in the fields of a `PLAYHEAD`. With no clip and no space, the track stops."""

    track: int
    clip: int = NO_CLIP
    space: int = NO_CELL
    """The first cell of a blend space."""
    flags: int = 0
    state: int = NO_PAIR[0]
    action: int = NO_PAIR[1]
    anim_speed: float = 1.0
    mask: int = EVERY_JOINT
    reference: int = 0


@kernel
def is_full(playheads: Array, which: Array, track: int) -> bool:
    """Whether any of some rows has no place for another playhead on a track."""
    for i in which:
        if playheads[i, -1].track != UNUSED:
            own = playheads[i]
            if not has_track(own, newest(own, track) + MOST_PLAYHEADS - 1, track):
                return True
    return False


@kernel
def start(
    playheads: Array,
    which: Array,
    options: Array,
    restart: Array,
    fields: tuple[Any, ...],
    tables: Array,
    cells: Array,
) -> Array:
    """Start a request on some rows. One that loops this very request goes on, unless it must `restart`.

    `which`, `options` and `restart` are all (k,), as is the result, which says who started. `fields` are
    those of a `ClipRequest`. No row may be `is_full`.
    """
    request, started = ClipRequest(*fields), np.zeros(len(which), np.bool_)
    for i in range(len(which)):
        started[i] = _start_row(playheads, which[i], options[i], restart[i], request, tables, cells)
    return started


@helper
def _start_row(
    playheads: Array, row: int, given: Any, restart: bool, request: ClipRequest, tables: Array, cells: Array
) -> bool:
    """Do `start` for one row, and return whether it started."""
    own = playheads[row]
    k = newest(own, request.track)
    if not has_track(own, k, request.track):
        if request.clip == NO_CLIP and request.space == NO_CELL:
            return False
    elif not restart and _repeats(own[k], request, given, cells):
        own[k].weight, own[k].speed = given.weight, given.speed
        if request.space != NO_CELL:
            move_to(own[k], given.x, given.y, request.space, cells)
            hand_over(own[k], cells)
        return False
    _make_place(own, k, request.track)
    _begin(own, k, request, given, tables, cells)
    drop_covered(own)
    return True


@helper
def _repeats(head: Any, request: ClipRequest, given: Any, cells: Array) -> bool:
    """Whether a request asks for what a playhead does already."""
    if request.clip == NO_CLIP and request.space == NO_CELL:
        return is_stop(head) and (given.fade > 0 or has_arrived(head))
    if (head.flags, head.mask, head.reference) != (request.flags, request.mask, request.reference):
        return False
    if head.cell != NO_CELL:
        return bool(cells[head.cell].first == request.space)
    same = (head.clip, head.state, head.action) == (request.clip, request.state, request.action)
    return bool(same and head.phase == given.phase and head.fade == given.fade and not head.flags & ONCE)


@helper
def _make_place(playheads: Array, k: int, track: int) -> None:
    """Free place `k` of one row. A playhead there that has not begun to fade in is simply replaced."""
    if has_track(playheads, k, track) and playheads[k].faded == 0 and not has_arrived(playheads[k]):
        return
    last = k + MOST_PLAYHEADS - 1
    if has_track(playheads, last, track):
        playheads[last - 1].held = -1
    else:
        last = len(playheads) - 1
    for place in range(last, k, -1):
        playheads[place] = playheads[place - 1]


@helper
def _begin(playheads: Array, k: int, request: ClipRequest, given: Any, tables: Array, cells: Array) -> None:
    """Fill the free place `k` of one row."""
    head = playheads[k]
    head.track, head.clip, head.flags, head.cell = request.track, request.clip, request.flags, NO_CELL
    head.state, head.action, head.anim_speed = request.state, request.action, request.anim_speed
    head.mask, head.reference = request.mask, request.reference
    head.weight, head.speed, head.phase, head.fade = given.weight, given.speed, given.phase, given.fade
    head.faded, head.snapped, head.held, head.offset = 0, 0, -1, 0
    duration = tables[request.clip].duration
    head.position = max(min(given.phase * duration, duration - _START_MARGIN), 0.0)
    if request.space != NO_CELL:
        move_to(head, given.x, given.y, request.space, cells)
        take_lead(head, cells)
        head.position = given.phase - head.offset
    if has_track(playheads, k + 1, request.track):
        _follow(head, playheads[k + 1], tables, cells)
    head.previous = head.position


@helper
def _follow(head: Any, old: Any, tables: Array, cells: Array) -> None:
    """Decide how a new playhead takes over from the one before it."""
    if is_stop(old) and old.phase < 0:  # a model that has never played has no pose to leave
        head.faded = head.fade
    elif not has_arrived(old):
        old.held = min(old.held, old.faded / old.fade)
    elif head.track == 0 and _is_plain(head) and _is_plain(old):
        head.held = 1
    if head.cell != NO_CELL and old.clip != NO_CLIP and not old.flags & (ONCE | FROZEN | REVERSED):
        _fall_in_step(head, old, tables[old.clip].duration, cells)


@helper
def _is_plain(head: Any) -> bool:
    """Whether a playhead is one clip on all joints, as all of the engine's are."""
    whole = head.weight == 1 and head.mask == EVERY_JOINT and not head.flags & ADDITIVE
    return bool(whole and head.clip != NO_CLIP and head.cell == NO_CELL)


@helper
def _fall_in_step(head: Any, old: Any, duration: float, cells: Array) -> None:
    """If a new blend has the clip that was playing, let that clip go on from where it is."""
    for number in range(cells[head.cell].first, cells[head.cell].end):
        for corner in range(3):
            if cells[number].clips[corner] == old.clip and duration > 0:
                cycles = old.position / duration if old.cell == NO_CELL else old.position + old.offset
                head.position = cycles + head.phase - cells[number].offsets[corner]


@kernel
def adjust(playheads: Array, which: Array, track: int, weights: Array, speeds: Array) -> None:
    """Set the (k,) weights and speeds of what one track of some rows plays. NaN keeps a value."""
    for i in range(len(which)):
        own = playheads[which[i]]
        k = newest(own, track)
        if has_track(own, k, track):
            own[k].weight = own[k].weight if np.isnan(weights[i]) else weights[i]
            own[k].speed = own[k].speed if np.isnan(speeds[i]) else speeds[i]
