"""The state of a row, and its clock. A row is one placed copy of a rig, with two tracks that cross-fade."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.jit import helper, kernel

NO_CLIP = -1
NO_PAIR = (-(2**31), -(2**31))
"""What a row has requested when its clip was asked for by name."""

ONCE, FROZEN, REVERSED, NO_ROTATE = 1, 2, 4, 8
"""The flags of a track."""

SLACK = 1e-9
"""Seconds. Steps that should add up to a key, a cycle or a fade must not fall just short of it."""

_START_MARGIN = 0.001
"""Seconds. The engine never starts a clip nearer to its end."""

ROW = np.dtype(
    [
        ("base", np.float32, (16,)),  # the root's matrix, under the parent's joint if there is one
        ("position", np.float64),  # clip seconds since the start of the first cycle
        ("previous", np.float64),  # the position before the last step
        ("old_position", np.float64),  # that of the track that fades out
        ("fade", np.float64),  # how long the cross-fade lasts, in clip seconds
        ("faded", np.float64),  # how much of it has passed
        ("anim_speed", np.float64),
        ("link_speed", np.float64),
        ("speed", np.float64),  # the caller's own
        ("phase", np.float64),  # as requested; negative if no request can repeat the running one
        ("snapped", np.uint64),  # a bit for each fast-transition joint that has left the old track
        ("shown", np.uint64),  # a bit for each visibility group that is forced on
        ("hidden", np.uint64),  # or off
        ("clip", np.int32),
        ("old_clip", np.int32),
        ("state", np.int32),  # the pair as requested
        ("action", np.int32),
        ("parent", np.int32),  # the row that it hangs on, among those of the parent's rig
        ("visibility", np.int32),  # the chosen visibility animation, or NO_CLIP for the clip's own
        ("flags", np.uint8),
        ("old_flags", np.uint8),
    ],
    align=True,
)

Request = tuple[int, int, int, int, float, float, float]
"""Clip, flags, state, action; the clip's duration, its `AnimSpeed`, and the fade."""


@kernel
def start(rows: Array, which: Array, phases: Doubles, restart: Array, request: Request) -> Array:
    """Start a clip on some rows, except those that loop this very request already and need no `restart`.

    `which`, `phases` and `restart` are all (n,), as is the result, which says who started.
    """
    clip, flags, state, action, duration, anim_speed, fade = request
    started = np.zeros(len(which), np.bool_)
    for i in range(len(which)):
        row = rows[which[i]]
        same_track = row.clip == clip and row.flags == flags and row.state == state and row.action == action
        if same_track and row.phase == phases[i] and row.fade == fade and not (flags & ONCE or restart[i]):
            continue
        row.old_clip, row.old_flags, row.old_position = row.clip, row.flags, row.position
        row.clip, row.flags, row.state, row.action = clip, flags, state, action
        row.position = row.previous = max(min(phases[i] * duration, duration - _START_MARGIN), 0.0)
        row.phase, row.anim_speed, row.fade, row.faded, row.snapped = phases[i], anim_speed, fade, 0.0, 0
        started[i] = True
    return started


@kernel
def advance(rows: Array, seconds: float) -> None:
    """Run the clocks. The old track's rate falls linearly from 1 to 0, which is integrated exactly."""
    for i in range(len(rows)):
        row = rows[i]
        step = seconds * row.anim_speed * row.link_speed * row.speed
        row.previous = row.position
        if not row.flags & FROZEN:
            row.position += step
        if row.faded < row.fade:
            faded = min(row.faded + step, row.fade)
            if not row.old_flags & FROZEN:
                row.old_position += (faded - row.faded) * (1 - (faded + row.faded) / (2 * row.fade))
            row.faded = faded


@kernel
def passing(rows: Array, durations: Doubles, at: float, state: int, action: int, clip: int) -> Array:
    """The rows whose last step passed the phase `at`. A state or action of 0 matches any, as `NO_CLIP` does.

    That is `previous < (k + at) · D ≤ position`, where k is the cycle of either end of the step.
    """
    found, count = np.empty(len(rows), np.int64), 0
    for i in range(len(rows)):
        row = rows[i]
        wanted = (not state or state == row.state) and (not action or action == row.action)
        if wanted and row.clip != NO_CLIP and (clip < 0 or clip == row.clip):
            duration, previous, position = durations[row.clip], row.previous + SLACK, row.position + SLACK
            per_second = 1 / duration if duration > 0 and not row.flags & ONCE else 0.0
            first = (np.floor(previous * per_second) + at) * duration
            last = (np.floor(position * per_second) + at) * duration
            if previous < first <= position or previous < last <= position:
                found[count], count = i, count + 1
    return found[:count]


@helper
def clip_time(position: float, duration: float, flags: int) -> float:
    """Where in its clip a track is: from 0 to the duration, whatever the position."""
    if not flags & ONCE and duration > 0:
        position -= duration * np.floor((position + SLACK) / duration)
    time = min(position, duration) if position > 0 else 0.0
    return duration - time if flags & REVERSED else time


@helper
def incoming_weight(row: Any) -> float:
    """How far the cross-fade has come, from 0 to 1."""
    return row.faded / row.fade if row.faded + SLACK < row.fade and row.old_clip != NO_CLIP else 1.0
