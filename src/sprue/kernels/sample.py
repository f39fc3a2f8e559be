"""Samples resampled clips, sixteen joints at a time.

A clip's table has a run of frames for each of translation, rotation and scale, laid out
`[frame][lane / 16][channel][16]`, so that every load is contiguous. A part that never changes has one frame.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats
from sprue.kernels.clock import SLACK
from sprue.kernels.jit import helper
from sprue.kernels.simd import LANES, Vector, load, multiply_add, splat

TABLE = np.dtype(
    [
        ("duration", np.float64),
        ("frames", np.int64),  # at least two
        ("times", np.int64),  # where the frames' times start
        ("animated", np.int64),  # where the keys hold, for each lane, 1 if the clip animates it and else 0
        ("starts", np.int64, (3,)),  # where the keys of translation, rotation and scale start
        ("strides", np.int64, (3,)),  # floats from one of their frames to the next
        ("first_channel", np.int32),  # where its `CHANNEL`s start
        ("channels", np.int32),  # 0, unless it plays from its source keys
        ("in_place", np.int32),  # the table to play with root motion: its own, unless the clip travels
        ("carrier", np.int32),  # the lane of the joint that decides whose travel counts, or -1
        ("path", np.int64),  # where its path lies among the times: see `kernels.travel`
        ("pivot", np.complex128),  # the place on the ground about which that path turns
        ("waypoints", np.int32),  # 0, unless it travels
        ("turns", np.int32),  # whether its path turns
    ]
)


class Clips(NamedTuple):
    """The resampled clips of one model."""

    tables: Array
    """A `TABLE` for each clip, then one for each clip in place, and last the rest pose, for `NO_CLIP`."""
    times: Doubles
    """The frames' times and the paths of all clips, end to end."""
    keys: Floats
    """The frames of all clips, and the masks."""
    channels: Array
    """The `CHANNEL`s of all clips that play from their source keys. Those lie in `times` and `keys` too."""
    cells: Array
    """The `CELL`s of all blend spaces."""


Cursor = tuple[int, int, int, int, int, int, np.float32]
"""The frames before and after a time, for each of the three parts, and how far between them it lies."""

Pose = tuple[Vector, ...]
"""The ten numbers of a TRS, for sixteen joints."""


@helper
def interval_at(time: float, duration: float, times: Doubles, first: np.uint64, last: int) -> int:
    """Find the interval, from 0 to `last`, that holds a time: by division if all are even, else by bisection.

    The intervals' times start at `first`.
    """
    frame = min(int(time / duration * (last + 1)), last) if time > 0 else 0
    at = first + np.uint64(frame)
    if times[at] > time + SLACK or (frame < last and times[at + np.uint64(1)] <= time + SLACK):
        frame, span = 0, last + 1
        while span > 1:
            half = span >> 1
            frame += half if times[first + np.uint64(frame + half)] <= time + SLACK else 0
            span -= half
    return frame


@helper
def frame_at(time: float, table: Any, times: Doubles) -> tuple[int, np.float32]:
    """Return the frame before a time of a clip, and how far the time lies towards the next."""
    first = np.uint64(table.times)
    frame = interval_at(time, table.duration, times, first, table.frames - 2)
    at = first + np.uint64(frame)
    fraction = (time - times[at]) / (times[at + np.uint64(1)] - times[at])
    return frame, np.float32(min(fraction, 1.0) if fraction > 0 else 0.0)


@helper
def locate(time: float, table: Any, times: Doubles) -> Cursor:
    """Find the frames around a time of a clip."""
    frame, fraction = frame_at(time, table, times)
    t, r, s = table.strides[0], table.strides[1], table.strides[2]
    t0, r0, s0 = table.starts[0] + frame * t, table.starts[1] + frame * r, table.starts[2] + frame * s
    return t0, t0 + t, r0, r0 + r, s0, s0 + s, fraction


@helper
def first_frame(table: Any) -> Cursor:
    """The cursor of a clip's first frame."""
    t, r, s = table.starts[0], table.starts[1], table.starts[2]
    return t, t, r, r, s, s, np.float32(0)


@helper
def _between(keys: Floats, before: int, after: int, offset: int, fraction: Vector) -> Vector:
    a = load(keys, before + offset)
    return multiply_add(a - load(keys, after + offset), 0.0 - fraction, a)  # so the subtraction can load too


@helper
def sample(keys: Floats, cursor: Cursor, block: int) -> Pose:
    """Interpolate one block of sixteen joints. The rotations come out a little short of unit length."""
    t0, t1, r0, r1, s0, s1, fraction = cursor
    f, three, four = splat(fraction), block * 3 * LANES, block * 4 * LANES
    return (
        _between(keys, t0, t1, three, f),
        _between(keys, t0, t1, three + LANES, f),
        _between(keys, t0, t1, three + 2 * LANES, f),
        _between(keys, r0, r1, four, f),
        _between(keys, r0, r1, four + LANES, f),
        _between(keys, r0, r1, four + 2 * LANES, f),
        _between(keys, r0, r1, four + 3 * LANES, f),
        _between(keys, s0, s1, three, f),
        _between(keys, s0, s1, three + LANES, f),
        _between(keys, s0, s1, three + 2 * LANES, f),
    )
