"""The records that a mixer keeps, and the clocks that run in them.

A *row* is one placed copy of a rig. It has any number of *tracks*, and each track a stack of *playheads*: the
newest fades in over the older ones, which are dropped once it has arrived. So a request in the middle of a
fade only adds a playhead of no weight, and the pose does not jump.

A row's playheads lie side by side, by track and then newest first. The first is what track 0 plays now.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.blend_space import NO_CELL, cycle_seconds, hand_over
from sprue.kernels.jit import helper, kernel

NO_CLIP = -1
NO_PAIR = (-(2**31), -(2**31))
"""The state and action of a playhead whose clip was asked for by name."""
ONCE, FROZEN, REVERSED, NO_ROTATE, RELEASES, ADDITIVE = 1, 2, 4, 8, 16, 32
"""The flags of a playhead. One that `RELEASES` fades out by itself when its clip has ended."""
EVERY_JOINT = 0
"""The number of the mask that gives every joint a weight of 1."""
OWN_FIRST_FRAME = -2
"""The `reference` of an additive clip that is measured against itself."""
LEGS, UNUSED = 1, 2**15 - 1
"""Values of a playhead's `track` that are no caller's. See `track_code`."""
SLACK = 1e-9
"""The seconds by which steps that should add up to a key, a cycle or a fade may fall short of it."""

ROW = np.dtype(
    [
        ("base", np.float32, (16,)),  # the root's matrix, under the parent's joint if there is one
        ("link_speed", np.float64),
        ("speed", np.float64),  # the caller's own
        ("shown", np.uint64),  # a bit for each visibility group that is forced on
        ("hidden", np.uint64),  # a bit for each that is forced off
        ("visibility", np.int32),  # the chosen visibility animation, or NO_CLIP for the clip's own
        ("root_motion", np.bool_),
    ],
    align=True,
)
PLAYHEAD = np.dtype(
    [
        ("position", np.float64),  # since the first cycle began: clip seconds, or a blend's cycles
        ("previous", np.float64),  # the position before the last step
        ("fade", np.float64),  # how long it takes to fade in, in clip seconds
        ("faded", np.float64),  # how much of that has passed
        ("anim_speed", np.float64),
        ("phase", np.float64),  # as requested; negative if no request can repeat it
        ("snapped", np.uint64),  # a bit for each fast-transition joint that skips the fade
        ("state", np.int32),  # the pair as requested
        ("action", np.int32),
        ("clip", np.int32),  # of a blend, the clip that leads; NO_CLIP stops the track
        ("mask", np.int32),  # where its weights for each lane lie among the keys
        ("reference", np.int32),  # if ADDITIVE: the clip whose first frame is subtracted; NO_CLIP is the rest
        ("cell", np.int32),  # of a blend, the cell that its point lies in; else NO_CELL
        ("shares", np.float32, (3,)),  # of a blend, the weight of each corner of that cell
        ("offset", np.float32),  # of a blend, the cycles by which the leading clip is ahead of it
        ("speed", np.float32),  # the caller's own, which does not hurry the fade
        ("weight", np.float32),  # from 0 to 1
        ("held", np.float32),  # see `kernels.layering.engine_fade`; negative if all joints fade alike
        ("flags", np.int16),
        ("track", np.int16),
    ],
    align=True,
)


def track_code(number: int) -> int:
    """Return a playhead's `track` for a caller's number. Doubling it leaves room for `LEGS` above track 0."""
    return 2 * number


def track_of(code: int) -> int:
    """Return the caller's number for a playhead's `track`."""
    return code // 2


def _blank(kind: np.dtype[Any], **values: Any) -> Array:
    record = np.zeros(1, kind)
    for name, value in values.items():
        record[name] = value
    return record


NEW_ROW = _blank(ROW, base=np.eye(4).ravel(), link_speed=1, speed=1, visibility=NO_CLIP)
"""A row on which nothing has been set."""
NO_PLAYHEAD = _blank(
    PLAYHEAD, anim_speed=1, phase=-1, state=NO_PAIR[0], action=NO_PAIR[1], clip=NO_CLIP, cell=NO_CELL,
    speed=1, weight=1, held=-1, track=UNUSED,
)  # fmt: skip
"""What fills the places that a row does not use."""


@kernel
def advance_rows(rows: Array, playheads: Array, seconds: float, cells: Array) -> None:
    """Run the clocks of (n,) `rows` with their (n, p) `playheads`."""
    for i in range(len(rows) if seconds > 0 else 0):
        take_step(playheads, i, rows[i], seconds, cells)


@helper
def take_step(playheads: Array, i: Any, row: Any, seconds: float, cells: Array) -> None:
    """Run the clocks of row `i`, and drop the playheads that no longer count."""
    begin_step(playheads[i], cells)
    if advance(playheads[i], row, seconds, cells):
        drop_covered(playheads[i])


@helper
def advance(playheads: Array, row: Any, seconds: float, cells: Array) -> bool:
    """Run the clocks of one row's playheads, and return whether one of them has finished fading in.

    While a playhead fades in, the rate of the one before it falls linearly to 0. That is integrated exactly.
    """
    track, slowed, arrived = -1, 0.0, False
    for head in playheads:
        if head.track == UNUSED:
            break
        step = seconds * head.anim_speed * row.link_speed * row.speed
        run = (slowed if head.track == track else step) * head.speed
        if head.cell != NO_CELL:
            cycle = cycle_seconds(head, cells)
            head.position += run / cycle if cycle > 0 else 0.0
        elif not head.flags & FROZEN:
            head.position += run
        track, slowed = head.track, 0.0
        if head.faded < head.fade:
            faded = min(head.faded + step, head.fade)
            slowed = (faded - head.faded) * (1 - (faded + head.faded) / (2 * head.fade))
            head.faded = faded
            arrived |= has_arrived(head)
    return arrived


@helper
def begin_step(playheads: Array, cells: Array) -> None:
    """Note where one row's playheads are, and which clip leads each blend, for the markers of a step."""
    for head in playheads:
        head.previous = head.position
        if head.cell != NO_CELL:
            hand_over(head, cells)


@helper
def has_arrived(head: Any) -> bool:
    """Whether a playhead has finished fading in."""
    return bool(head.faded + SLACK >= head.fade)


@helper
def is_stop(head: Any) -> bool:
    """Whether a playhead plays nothing."""
    return bool(head.clip == NO_CLIP and head.cell == NO_CELL)


@helper
def drop_covered(playheads: Array) -> None:
    """Remove from one row the playheads under any that has arrived, and the tracks that have stopped."""
    kept, track, covered = 0, -1, False
    for k in range(len(playheads)):
        head = playheads[k]
        if head.track != track or not covered:
            track, covered = head.track, has_arrived(head)
            if track != UNUSED and not (track and covered and is_stop(head)):
                playheads[kept] = head
                kept += 1
    for k in range(kept, len(playheads)):
        playheads[k].track = UNUSED


@helper
def newest(playheads: Array, track: int) -> int:
    """Where the newest playhead of a track lies in one row, or where it would lie."""
    k = 0
    while k < len(playheads) and playheads[k].track < track:
        k += 1
    return k


@helper
def has_track(playheads: Array, k: int, track: int) -> bool:
    """Whether place `k` of one row exists, and has a playhead of a track."""
    return bool(k < len(playheads) and playheads[k].track == track)


@helper
def clip_time(head: Any, position: float, offset: float, duration: float) -> tuple[float, float]:
    """Return the whole cycles that a clip has run at a playhead's position, and the seconds into the clip.

    `offset` is by how many cycles a clip of a blend is ahead. A reversed clip counts its cycles down.
    """
    cycles = 0.0
    if head.cell != NO_CELL:
        position = (position + offset) * duration
    if not head.flags & ONCE and duration > 0:
        cycles = np.floor((position + SLACK) / duration)
        position -= duration * cycles
    time = min(position, duration) if position > 0 else 0.0
    return (-cycles, duration - time) if head.flags & REVERSED else (cycles, time)


@helper
def cycle_phase(head: Any, position: float, duration: float) -> float:
    """How far through a cycle a playhead's position is, from 0 to 1."""
    cycles = position if head.cell != NO_CELL else position / duration if duration > 0 else 0.0
    return min(cycles, 1.0) if head.flags & ONCE else (cycles + SLACK) % 1


TIME, DURATION, PHASE, FINISHED = range(4)
"""The columns of `progress`."""


@kernel
def progress(playheads: Array, which: Array, track: int, tables: Array, cells: Array) -> Doubles:
    """Return (k, 4): how far one track of some rows has come. An empty track gives zeros."""
    out = np.zeros((len(which), 4))
    for i in range(len(which)):
        own = playheads[which[i]]
        k = newest(own, track)
        if has_track(own, k, track):
            head = own[k]
            duration = tables[head.clip].duration
            out[i, TIME] = clip_time(head, head.position, head.offset, duration)[1]
            out[i, DURATION] = duration if head.cell == NO_CELL else cycle_seconds(head, cells)
            out[i, PHASE] = cycle_phase(head, head.position, duration)
            out[i, FINISHED] = head.flags & ONCE != 0 and head.position + SLACK >= duration
    return out
