"""The records that a mixer keeps, and the clocks that run in them.

A *row* is one placed copy of a rig. It has any number of *tracks*. A track has two *playheads*: the clip that
it plays, and the one that fades out.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.jit import helper, kernel

NO_CLIP = -1
NO_PAIR = (-(2**31), -(2**31))
"""The state and action of a track whose clip was asked for by name."""
ONCE, FROZEN, REVERSED, NO_ROTATE = 1, 2, 4, 8
"""The flags of a playhead."""
SLACK = 1e-9
"""The seconds by which steps that should add up to a key, a cycle or a fade may fall short of it."""
_START_MARGIN = 0.001
"""The engine never starts a clip nearer to its end than this many seconds."""

ROW = np.dtype(
    [
        ("base", np.float32, (16,)),  # the root's matrix, under the parent's joint if there is one
        ("link_speed", np.float64),
        ("speed", np.float64),  # the caller's own
        ("shown", np.uint64),  # a bit for each visibility group that is forced on
        ("hidden", np.uint64),  # a bit for each that is forced off
        ("parent", np.int32),  # the row that it hangs on, in the parent's mixer
        ("visibility", np.int32),  # the chosen visibility animation, or NO_CLIP for the clip's own
    ],
    align=True,
)
PLAYHEAD = np.dtype(
    [
        ("position", np.float64),  # clip seconds since the start of the first cycle
        ("clip", np.int32),
        ("flags", np.int32),
    ],
    align=True,
)
TRACK = np.dtype(
    [
        ("current", PLAYHEAD),
        ("outgoing", PLAYHEAD),
        ("previous", np.float64),  # the current position before the last step
        ("fade", np.float64),  # how long the cross-fade lasts, in clip seconds
        ("faded", np.float64),  # how much of it has passed
        ("anim_speed", np.float64),
        ("speed", np.float64),  # the caller's own
        ("phase", np.float64),  # as requested; negative if no request can repeat the running one
        ("snapped", np.uint64),  # a bit for each fast-transition joint that has left the outgoing clip
        ("state", np.int32),  # the pair as requested
        ("action", np.int32),
        ("weight", np.float32),  # from 0 to 1: how far it replaces the tracks below; unused on track 0
        ("mask", np.int32),  # where its weights for each lane lie among the keys; unused on track 0
    ],
    align=True,
)
NEW_ROW, NEW_TRACK = np.zeros(1, ROW), np.zeros((1, 1), TRACK)
"""A row and a track on which nothing has been played or set."""
NEW_ROW["base"], NEW_ROW["visibility"] = np.eye(4).ravel(), NO_CLIP
NEW_ROW["link_speed"] = NEW_ROW["speed"] = NEW_TRACK["anim_speed"] = NEW_TRACK["speed"] = 1
NEW_TRACK["current"]["clip"] = NEW_TRACK["outgoing"]["clip"] = NO_CLIP
NEW_TRACK["weight"], NEW_TRACK["phase"], (NEW_TRACK["state"], NEW_TRACK["action"]) = 1, -1, NO_PAIR


class ClipRequest(NamedTuple):
    """What to start on a track."""

    clip: int
    flags: int
    state: int
    action: int
    duration: float
    anim_speed: float
    fade: float


@kernel
def start(
    tracks: Array, which: Array, number: int, phases: Doubles, restart: Array, request: tuple[Any, ...]
) -> Array:
    """Start a clip on one track of some rows, unless that loops this very request and needs no `restart`.

    `which`, `phases` and `restart` are all (n,), as is the result, which says who started. `request` has the
    fields of a `ClipRequest`.
    """
    clip, flags, state, action, duration, anim_speed, fade = request
    started = np.zeros(len(which), np.bool_)
    for i in range(len(which)):
        track = tracks[which[i], number]
        new, old = track.current, track.outgoing
        same = new.clip == clip and new.flags == flags and track.state == state and track.action == action
        if same and track.phase == phases[i] and track.fade == fade and not (flags & ONCE or restart[i]):
            continue
        old.clip, old.flags, old.position = new.clip, new.flags, new.position
        new.clip, new.flags, track.state, track.action = clip, flags, state, action
        new.position = track.previous = max(min(phases[i] * duration, duration - _START_MARGIN), 0.0)
        track.phase, track.anim_speed = phases[i], anim_speed
        track.fade, track.faded, track.snapped = fade, 0.0, 0
        started[i] = True
    return started


@helper
def advance(track: Any, row: Any, seconds: float) -> None:
    """Run a track's clock. The outgoing clip's rate falls linearly from 1 to 0, and is integrated exactly."""
    step = seconds * track.anim_speed * row.link_speed * row.speed * track.speed
    new, old = track.current, track.outgoing
    track.previous = new.position
    if not new.flags & FROZEN:
        new.position += step
    if track.faded < track.fade:
        faded = min(track.faded + step, track.fade)
        if not old.flags & FROZEN:
            old.position += (faded - track.faded) * (1 - (faded + track.faded) / (2 * track.fade))
        track.faded = faded


@helper
def fade_weight(track: Any, number: int, interpolate: bool) -> float:
    """How far a cross-fade has come, from 0 to 1. Without interpolation, it switches half way."""
    if track.faded + SLACK >= track.fade or (number == 0 and track.outgoing.clip == NO_CLIP):
        return 1.0
    weight: float = track.faded / track.fade
    return weight if interpolate else np.float64(weight + SLACK >= 0.5)


@kernel
def passing(tracks: Array, durations: Doubles, at: float, state: int, action: int, clip: int) -> Array:
    """The rows whose track 0 passed the phase `at` in the last step. A state or action of 0 matches any.

    That is `previous < (k + at) · D ≤ position`, where k is the cycle of either end of the step. `NO_CLIP`
    matches any clip.
    """
    found, count = np.empty(len(tracks), np.int64), 0
    for i in range(len(tracks)):
        track = tracks[i, 0]
        new = track.current
        wanted = (not state or state == track.state) and (not action or action == track.action)
        if wanted and new.clip != NO_CLIP and (clip < 0 or clip == new.clip):
            duration, previous, position = durations[new.clip], track.previous + SLACK, new.position + SLACK
            per_second = 1 / duration if duration > 0 and not new.flags & ONCE else 0.0
            first = (np.floor(previous * per_second) + at) * duration
            last = (np.floor(position * per_second) + at) * duration
            if previous < first <= position or previous < last <= position:
                found[count], count = i, count + 1
    return found[:count]


@kernel
def clip_times(tracks: Array, which: Array, durations: Doubles) -> Doubles:
    """(k,): where in its clip track 0 of each of some rows is, in seconds."""
    out = np.empty(len(which))
    for i in range(len(which)):
        playhead = tracks[which[i], 0].current
        out[i] = clip_time(playhead, durations[playhead.clip])
    return out


@helper
def clip_time(playhead: Any, duration: float) -> float:
    """Where in its clip a playhead is: from 0 to the duration, whatever its position."""
    position = playhead.position
    if not playhead.flags & ONCE and duration > 0:
        position -= duration * np.floor((position + SLACK) / duration)
    time = min(position, duration) if position > 0 else 0.0
    return duration - time if playhead.flags & REVERSED else time
